// Only the owner gets in, and only what may be shown gets out.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';

import { button, inTab, isLive, link, main, shows, until } from './support/browser.mjs';
import { COPIES, FIXABLE, MEMORY, indexed, note, recap } from './support/memory.mjs';
import { Site, listen, noteAt } from './support/site.mjs';

const PAGES = ['/', '/search', '/loads', '/review', '/projects', noteAt('workers.md'), noteAt('workers.md', 'history')];

const serveOneNote = (t) => new Site(t, indexed(FIXABLE)).serve();
const unescaped = (html) => html.replace(/&#38;|&amp;/g, '&');

test('it listens on loopback alone', async (t) => {
  const server = await serveOneNote(t);
  const sockets = execFileSync('ss', ['--no-header', '--listening', '--numeric', '--tcp', '--udp', '--processes'], { encoding: 'utf8' });
  const own = sockets.split('\n').filter((line) => line.includes(`pid=${server.child.pid},`));
  assert.deepEqual(own.map((line) => line.split(/\s+/)[4]), [`127.0.0.1:${server.port}`]);
});

test('nothing is served without the key', async (t) => {
  const [server, other] = [await serveOneNote(t), await serveOneNote(t)];
  for (const address of [...PAGES, '/events', '/change', '/done?n=1', '/main.js', '/nowhere']) {
    const own = server.root + address;
    const withKey = (key) => `${own}${own.includes('?') ? '&' : '?'}key=${key}`;
    const replies = await Promise.all([
      server.begin(address),
      server.begin(own),
      ...['', server.key.slice(0, -1), other.key].map((key) => server.begin(withKey(key))),
      ...['memls=', other.cookie].map((cookie) => server.begin(own, { headers: { cookie } })),
      ...['', other.root].map((root) => server.begin(root + address, { headers: { cookie: server.cookie } })),
    ]);
    for (const reply of replies) {
      assert.deepEqual([reply.status, reply.headers['set-cookie']], [403, undefined], address);
      assert.ok(!JSON.stringify(reply).includes(server.root), address);
    }
  }
  assert.match((await server.send('/')).body, /memls view/);
});

test('the key is traded for a strict cookie that no script reads, and leaves the address', async (t) => {
  const server = await serveOneNote(t);
  await inTab(server, async (page) => {
    assert.match(server.root, /^\/[0-9a-f]{32}$/);
    assert.equal(page.url(), `${server.origin}${server.root}/`);
    const cookies = (await page.context().cookies()).map(({ httpOnly, sameSite, path }) => ({ httpOnly, sameSite, path }));
    assert.deepEqual(cookies, [{ httpOnly: true, sameSite: 'Strict', path: `${server.root}/` }]);
    assert.equal(await page.evaluate(() => document.cookie), '');
    assert.ok(!(await page.content()).includes(server.key));
    for (const root of ['', server.root]) {
      await page.goto(`${root}/search?key=${server.key}&q=export`);
      assert.equal(page.url(), `${server.origin}${server.root}/search?q=export`);
    }
  });
});

test('a server on another port is sent neither the cookie nor the path', async (t) => {
  const received = [];
  const port = await listen(t, http.createServer(({ url, headers }, response) => {
    received.push({ url, cookie: headers.cookie, referer: headers.referer });
    response.setHeader('content-type', 'text/html').end('<link rel="icon" href="data:,">The shop');
  }));
  const server = await new Site(t, indexed({ 'dev.md': note('dev', `Open [the shop](http://127.0.0.1:${port}/).`) })).serve();
  await inTab(server, async (page) => {
    await page.goto(`.${noteAt('dev.md')}`);
    await link(page.getByRole('article'), 'the shop').click();
    await page.waitForURL(`http://127.0.0.1:${port}/`);
    assert.deepEqual(await page.evaluate(() => [document.referrer, document.cookie]), ['', '']);
    await page.goto(`http://127.0.0.1:${port}/search`);
  });
  assert.deepEqual(received, ['/', '/search'].map((url) => ({ url, cookie: undefined, referer: undefined })));
});

test('a request for another host is refused, even with the key or the cookie', async (t) => {
  const server = await serveOneNote(t);
  const cookie = server.cookie;
  for (const host of [`other.test:${server.port}`, `127.0.0.1.other.test:${server.port}`, '127.0.0.1', 'localhost:1']) {
    for (const address of [`${server.root}/`, `/?key=${server.key}`, `${server.root}/events`]) {
      assert.equal((await server.begin(address, { headers: { host, cookie } })).status, 403, `${host}${address}`);
    }
  }
  assert.equal((await server.send(`${server.root}/`, { headers: { host: `localhost:${server.port}`, cookie } })).status, 200);
});

test("a write needs the page's own origin, and the cookie", async (t) => {
  const site = new Site(t, indexed(FIXABLE));
  const server = await site.serve();
  const cookie = server.cookie;
  const hiddenFields = ({ body }) =>
    Object.fromEntries([...body.matchAll(/name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]));
  const writesOnlyForOwner = async (address, form) => {
    const before = site.files();
    const foreign = ['null', 'http://other.test', 'http://127.0.0.1:1', `${server.origin}.other.test`];
    for (const headers of [{ cookie }, { origin: server.origin }, ...foreign.map((origin) => ({ cookie, origin }))]) {
      assert.equal((await server.send(server.root + address, { form, headers })).status, 403, JSON.stringify(headers));
    }
    await server.ask(`${address}?${new URLSearchParams(form)}`);
    assert.deepEqual(site.files(), before);
    const done = await server.ask(address, form);
    assert.notDeepEqual(site.files(), before);
    return server.send(done.headers.location, { headers: { cookie } });
  };
  const preview = await server.ask(`/change?${new URLSearchParams({ do: 'archive', note: `${MEMORY}/workers.md`, reason: 'Over' })}`);
  const done = await writesOnlyForOwner('/change', hiddenFields(preview));
  await writesOnlyForOwner('/undo', hiddenFields(done));
});

test('every reply has a strict content security policy', async (t) => {
  const server = await serveOneNote(t);
  const replies = [await server.send('/'), ...(await Promise.all([...PAGES, '/nowhere', '/icon.svg'].map((it) => server.ask(it))))];
  for (const { headers } of replies) {
    const parts = headers['content-security-policy'].split(';').map((part) => part.trim().split(/\s+/));
    const policy = Object.fromEntries(parts.map(([name, ...sources]) => [name, sources.join(' ')]));
    for (const name of ['default-src', 'base-uri', 'frame-ancestors']) assert.equal(policy[name], "'none'");
    assert.equal(policy['form-action'], "'self'");
    assert.deepEqual(new Set(Object.values(policy)), new Set(["'none'", "'self'"]));
    assert.equal(headers['x-content-type-options'], 'nosniff');
    assert.equal(headers['cache-control'], 'no-store');
  }
});

test("a note's HTML stays text, its script links are dead, and its images are not fetched", async (t) => {
  const fetched = [];
  const mock = `http://127.0.0.1:${await listen(t, http.createServer((request, response) => {
    fetched.push(request.url);
    response.end();
  }))}`;
  const html = `"><img data-from-note src=${mock}/a.png onerror=window.ran=1><script>window.ran=1</script>`;
  const body = [
    '<script>window.ran = 1</script>',
    `Inline ${html}`,
    `<iframe data-from-note src="${mock}/frame"></iframe>`,
    `![A chart](${mock}/b.png) ![Another][far]`,
    '[press one](javascript:window.ran=1) [press two](JaVaScRiPt:window.ran=1) [press three](data:text/html,hello)',
    '<javascript:window.ran=1> [press four](java&#115;cript:window.ran=1)',
    `[far]: ${mock}/c.png`,
  ].join('\n\n');
  const fields = { description: `'${html}'`, tags: `['${html}']` };
  const site = new Site(t, {
    ...indexed({ 'odd.md': note('odd', 'Plain.'), 'twin.md': note(`'${html}'`, `${body}\n\n[[odd]]`, fields) }, html),
    ...recap({ Request: html, Learned: body }),
  });
  site.writeAsAgent('odd.md', note('odd', body, fields));
  site.project.write({ 'CLAUDE.md': body });
  const server = await site.serve();
  await inTab(server, async (page) => {
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    const search = `/search?${new URLSearchParams({ q: html, tag: html })}`;
    for (const address of ['/', '/search?q=inline', search, '/loads', '/review', noteAt('odd.md', 'history'), noteAt('odd.md')]) {
      await page.goto(`.${address}`);
      await isLive(page);
      if (address !== search) await shows(main(page), '<script>');
      assert.equal(await main(page).locator('[data-from-note], script, iframe, img').count(), 0, address);
      const schemes = await page.locator('a').evaluateAll((all) => all.map((it) => new URL(it.getAttribute('href'), location.href).protocol));
      assert.deepEqual(schemes.filter((scheme) => !['http:', 'vscode:', 'cursor:', 'zed:'].includes(scheme)), [], address);
      assert.equal(await page.evaluate(() => window.ran), undefined, address);
    }
    await shows(page.getByRole('article'), 'A chart');
    assert.equal(await page.getByRole('link', { name: /press/ }).count(), 0);
    await page.getByRole('article').getByText('press one', { exact: true }).click();
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.deepEqual(requested.filter((address) => !address.startsWith(`${server.origin}/`)), []);
    assert.deepEqual(fetched, []);
  });
});

/** Follows every link of the site from `starts`, and returns each page by its address. */
async function crawl(server, starts) {
  for (const address of ['/review', '/projects']) {
    await until(address, async () => !/working it out|Reading your projects/.test((await server.ask(address)).body));
  }
  const pages = new Map(starts.map((address) => [address, '']));
  for (const address of pages.keys()) {
    const { body } = await server.ask(address);
    pages.set(address, body);
    for (const [, found] of unescaped(body).matchAll(/(?:href|src)="(\/[^"#]*)/g)) {
      assert.ok(found.startsWith(`${server.root}/`), `${address} links to ${found}`);
      const page = found.slice(server.root.length);
      if (!pages.has(page)) pages.set(page, '');
    }
  }
  return pages;
}

function assertHidden(pages, words) {
  const leaks = [...pages].flatMap(([address, text]) => text.split('\n').filter((line) => words.test(line)).map((line) => `${address}: ${line}`));
  assert.deepEqual(leaks, []);
}

test('it serves no file but memory', async (t) => {
  const site = new Site(t, indexed({ 'plain.md': note('plain', 'See [this](../../docs/plan.md) and [that](linked.md).') }));
  const outside = note('Quokka', 'The quokka is not memory.');
  site.top.write({ 'outside.md': outside, 'papers/MEMORY.md': '- [Quokka](a.md)\n', 'papers/a.md': outside });
  site.project.write({ '.env': 'ANIMAL=quokka\n', 'docs/plan.md': '# The quokka plan\n', 'CLAUDE.md': 'Read these.\n\n@.env\n' });
  fs.symlinkSync(site.top.path('outside.md'), site.memory.path('linked.md'));
  fs.symlinkSync(site.project.path('.env'), site.memory.path('settings.md'));
  fs.symlinkSync(site.top.path('papers'), site.memory.path('papers'));
  const before = site.files();
  const server = await site.serve();

  const names = ['.env', 'docs/plan.md', '../outside.md', `${MEMORY}/../../.env`, `${MEMORY}/../../../outside.md`];
  names.push(site.top.path('outside.md'), site.project.path('.env'));
  names.push(`${MEMORY}/linked.md`, `${MEMORY}/settings.md`, `${MEMORY}/papers/a.md`);
  const refused = names.flatMap((name) => [
    ...[name, encodeURIComponent(name)].flatMap((it) => [`/${it}`, `/note/${it}`, `/history/${it}`]),
    ...['archive', 'fix', 'restore'].map((action) => `/change?${new URLSearchParams({ do: action, note: name, reason: 'Over', at: 1 })}`),
  ]);
  refused.push(...[site.top.path('papers'), '../papers', 'docs'].map((folder) => `/change?${new URLSearchParams({ do: 'adopt', folder })}`));
  const served = [];
  for (const address of refused) if (![404, 409].includes((await server.ask(address)).status)) served.push(address);
  assert.deepEqual(served, []);

  const loads = names.map((file) => `/loads?${new URLSearchParams({ agent: 'claude', file })}`);
  const pages = await crawl(server, ['/', '/search?q=memory+animal&status=all', ...loads, ...refused]);
  assertHidden(pages, /quokka/i);
  assert.ok([...pages.values()].some((page) => page.includes('This file is not memory')));
  assert.deepEqual(site.files(), before);
});

test('secrets and private text are in no page, diff or event', async (t) => {
  const tail = ['R7mQ2xVb9L', 'k4TzW8nHc3', 'Yd6FpJ1sGa', '5EuN0o'].join('');
  const token = ['gh', 'p_', tail].join('');
  const hidden = new RegExp(`${tail.slice(8, 24)}|zelda`, 'i');
  const both = `Deploy with ${token} today. <private>Zelda pays.</private>`;
  const site = new Site(t, {
    ...indexed({
      'key.md': note('key', `${both}\n\n<private>\n## Zelda\n\n[Zelda](zelda-gone.md)\n</private>\n\nOld line.`, { description: `Use ${token}` }),
      'token.md': note('token', `Deploy with ${token} today.`),
      'diary.md': note('diary', 'Zelda was late. See [[key]].', { private: true, description: 'About Zelda', tags: '[zelda]' }),
      'pool.md': `${COPIES['pool.md']}<private>Zelda</private>\n`,
      'cap.md': `${COPIES['cap.md']}<private>Zelda</private>\n`,
    }, `- ${both}\n`),
    ...recap({ Request: 'Ship it', Learned: both }),
  });
  site.project.write({ 'CLAUDE.md': `${both}\n` });
  site.strand(both);
  site.writeAsAgent('key.md', site.memory.read('key.md').replace('Old line', 'New line').replace('pays', 'paid').replace('today', 'now'));
  site.writeAsAgent('token.md', site.memory.read('token.md').replace('today', 'now'));
  site.writeAsAgent('diary.md', site.memory.read('diary.md').replace('late', 'early'));
  const server = await site.serve();
  const events = await server.begin(`${server.root}/events`, { headers: { cookie: server.cookie } });
  const countEvents = () => events.body.split('data:').length - 1;
  await until('the first event', () => countEvents() > 0);

  const archive = (name) => `/change?do=archive&note=${MEMORY}/${name}&reason=Over`;
  const searches = ['deploy', 'paid', 'early', 'use'].map((word) => `/search?q=${word}&status=all`);
  const pages = await crawl(server, ['/', ...searches, archive('key.md'), archive('diary.md')]);
  assertHidden(pages, hidden);
  assert.match(pages.get(noteAt('key.md', 'history')), /no lines are shown/);
  for (const kind of [/^\/history\/.*token/, /do=restore.*token/, /do=fix/, /^\/note\/.*key/]) {
    assert.ok([...pages].some(([address, page]) => kind.test(address) && page.includes('Deploy with')), `no ${kind} was seen`);
  }

  await inTab(server, async (page) => {
    await page.goto('./search?q=zelda&status=all');
    await shows(page, 'Nothing matches');
    await page.goto(`.${noteAt('diary.md')}`);
    await shows(page, 'This note is private');
    await link(page, 'Timeline').click();
    await isLive(page);
    const seen = countEvents();
    site.memory.write({ 'fresh.md': note('fresh', both, { description: both }) });
    await link(page, 'fresh').waitFor();
    await until('an event', () => countEvents() > seen);
    const shown = new Map([['live', await page.content()]]);
    await page.goto(`.${archive('key.md')}`);
    for (const name of ['Apply', 'Undo']) {
      await button(page, name).click();
      await shows(page, name === 'Apply' ? /^Done$/ : /^Undone$/);
      shown.set(name, await page.content());
    }
    assertHidden([...shown, ['/events', events.body], ['output', server.stdout + server.stderr]], hidden);
  });
});
