// An open page follows the files.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';

import { button, connection, inTab, isLive, link, lists, main, shows, titles, until } from './support/browser.mjs';
import { MEMORY, UNFINISHED, indexed, manyNotes, note } from './support/memory.mjs';
import { Site, listen, noteAt } from './support/site.mjs';

const ONE = indexed({ 'first.md': note('first', 'The first lesson.') });
const SECOND = { 'second.md': note('second', 'Another thing entirely.') };

/** Returns a check that the tab has loaded no page since. */
async function markPage(page) {
  await isLive(page);
  await page.evaluate(() => (window.isMarked = true));
  return async () => assert.ok(await page.evaluate(() => window.isMarked), 'the page was reloaded');
}

const isFocused = (element) => element.evaluate((it) => it === document.activeElement);

test("a write appears with no reload, and the reader's place and focus stay", async (t) => {
  const notes = manyNotes(30);
  const site = new Site(t, indexed(notes));
  Object.keys(notes).forEach((name) => site.date(name, '2024-05-01'));
  await inTab(await site.serve(), async (page) => {
    const assertNotReloaded = await markPage(page);
    const read = link(page, 'fact-15');
    await read.focus();
    await read.evaluate((it) => it.scrollIntoView({ block: 'center' }));
    assert.ok((await page.evaluate(() => scrollY)) > 0);
    const { y } = await read.boundingBox();
    const changes = [
      [() => site.memory.write(SECOND), (now) => now[0] === 'second'],
      [() => site.memory.write({ 'fact-25.md': note('fact-25', 'Changed.') }), (now) => now.indexOf('fact-25') < 2],
      [() => fs.rmSync(site.memory.path('fact-03.md')), (now) => !now.includes('fact-03')],
    ];
    for (const [change, isShown] of changes) {
      change();
      await until('the change', async () => isShown(await titles(page)));
      const moved = (await read.boundingBox()).y - y;
      assert.ok(Math.abs(moved) <= 2, `the row moved by ${moved} pixels`);
      assert.ok(await isFocused(read));
    }
    await shows(page.getByRole('listitem').filter({ hasText: 'second.md' }), /^new$/);
    await shows(page.getByRole('listitem').filter({ hasText: 'fact-25.md' }), /^changed$/);
    await assertNotReloaded();
  });
});

test('a note, a search and the review update too, and keep what is being typed', async (t) => {
  const site = new Site(t, ONE);
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${noteAt('first.md')}`);
    const assertNotReloaded = await markPage(page);
    const reason = page.getByLabel('Archive, because');
    await reason.fill('Half a thou');
    site.memory.write({ 'first.md': note('first', 'A better lesson.') });
    await shows(page, 'A better lesson.');
    assert.equal(await reason.inputValue(), 'Half a thou');
    assert.ok(await isFocused(reason));
    await assertNotReloaded();

    await page.goto('./search');
    await page.getByRole('searchbox').fill('entirely');
    await shows(page, 'Nothing matches');
    site.memory.write(indexed({ ...SECOND, 'first.md': ONE['first.md'] }));
    await lists(page, ['second']);
    assert.ok(await isFocused(page.getByRole('searchbox')));

    await page.goto('./review');
    await shows(page, 'Nothing needs a decision');
    site.memory.write(UNFINISHED);
    await shows(page, 'still says');
  });
});

/** Stands between the browser and the server, and can be cut. */
async function relay(t, server) {
  const sockets = new Set();
  const state = { isCut: false };
  const port = await listen(t, net.createServer((near) => {
    if (state.isCut) return near.destroy();
    const far = net.connect(server.port, '127.0.0.1');
    for (const [socket, other] of [[near, far], [far, near]]) {
      sockets.add(socket);
      socket.on('error', () => other.destroy()).on('close', () => other.destroy()).pipe(other);
    }
  }));
  return {
    proxy: { server: `http://127.0.0.1:${port}` },
    cut() {
      state.isCut = true;
      sockets.forEach((socket) => socket.destroy());
    },
    mend: () => (state.isCut = false),
  };
}

/** Stops the page's timers, so that it tries to connect again only as `passTimeUntil` lets it. */
async function stopClock(page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60 * 60 * 1000);
}

function passTimeUntil(page, text) {
  return until(`${text}`, async () => {
    if (text.test(await connection(page).textContent())) return true;
    await page.clock.runFor(1000);
    return false;
  });
}

test('a lost connection is shown, mends itself, and brings what was missed', async (t) => {
  const site = new Site(t, ONE);
  const server = await site.serve();
  const { proxy, cut, mend } = await relay(t, server);
  const check = async (page) => {
    const assertNotReloaded = await markPage(page);
    await stopClock(page);
    cut();
    await shows(connection(page), /Connection lost/);
    site.memory.write(SECOND);
    await until('the server to see it', async () => (await server.ask('/')).body.includes('second.md'));
    assert.deepEqual(await titles(page), ['first']);
    mend();
    await passTimeUntil(page, /^Live$/);
    await lists(page, ['first', 'second']);
    await assertNotReloaded();
  };
  await inTab(server, check, { proxy, expected: /net::ERR_/ });
});

test('after a restart the tab asks for the new address, and that works in the same browser', async (t) => {
  const site = new Site(t, ONE);
  const server = await site.serve();
  const check = async (page) => {
    const assertNotReloaded = await markPage(page);
    await stopClock(page);
    await server.stop();
    await shows(connection(page), /Connection lost/);
    site.memory.write(SECOND);
    const restarted = await site.serve(['--port', server.port]);
    await passTimeUntil(page, /new address/);
    assert.deepEqual(await titles(page), ['first']);
    await assertNotReloaded();
    await page.goto(restarted.address);
    await isLive(page);
    await lists(page, ['first', 'second']);
  };
  await inTab(server, check, { expected: /net::ERR_|status of 403/ });
});

test('once the server has stopped, the tab stops trying and says what to do', async (t) => {
  const server = await new Site(t, ONE).serve();
  const { proxy, cut, mend } = await relay(t, server);
  const check = async (page) => {
    await isLive(page);
    await stopClock(page);
    cut();
    await passTimeUntil(page, /has stopped.*Run it again, and open the address/);
    // Another program could have the port by now.
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    await page.clock.runFor(60 * 1000);
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    mend();
    await button(page, 'Try again').click();
    await isLive(page);
    assert.equal(requested.filter((address) => address.endsWith('/events')).length, 1);
  };
  await inTab(server, check, { proxy, expected: /net::ERR_/ });
});

test('a memory folder that is moved and linked to stays live, with each note once', async (t) => {
  const site = new Site(t, ONE);
  const names = ['first.md'];
  const showsEachNoteOnce = (page, folder) => until(`the notes in ${folder}`, async () => {
    const paths = await main(page).locator('.path').allTextContents();
    assert.deepEqual(paths.sort(), names.map((name) => `${folder}/${name}`).sort());
  });
  // Each step moves the folder on and leaves a link. A folder that is memory by its own name is listed by that name.
  const moves = [['shop/docs/notes', MEMORY], ['shop/.agents/memory', '.agents/memory'], ['away', '.agents/memory'], ['far', '.agents/memory']];
  site.project.write({ 'docs/.keep': '', '.agents/.keep': '' });
  await inTab(await site.serve(), async (page) => {
    let from = site.memory.root;
    for (const [to, listedAs] of moves) {
      fs.renameSync(from, site.top.path(to));
      fs.symlinkSync(site.top.path(to), from);
      from = site.top.path(to);
      for (const round of [1, 2]) {
        const name = `${names.length}-${round}`;
        site.memory.write({ [`${name}.md`]: note(name, 'Written through the link.') });
        names.push(`${name}.md`);
        await showsEachNoteOnce(page, listedAs);
      }
    }
  });
});

test('a linked memory folder comes back when its target does', async (t) => {
  const site = new Site(t, ONE);
  fs.renameSync(site.memory.root, site.top.path('away'));
  fs.symlinkSync(site.top.path('away'), site.memory.root);
  await inTab(await site.serve(), async (page) => {
    fs.renameSync(site.top.path('away'), site.top.path('aside'));
    await shows(page, 'No notes yet');
    fs.renameSync(site.top.path('aside'), site.top.path('away'));
    await lists(page, ['first']);
  });
});

test("past the system's limit on watches, the page does not say that it is live", async (t) => {
  const site = new Site(t, ONE);
  // A user namespace has a limit of its own, which no other process shares.
  const script = 'echo 1 >/proc/sys/user/max_inotify_watches && exec "$0" view --no-open';
  const options = { cwd: site.project.root, env: site.env, stdio: ['ignore', 'pipe', 'ignore'] };
  const child = spawn('unshare', ['--map-root-user', 'sh', '-c', script, process.env.MEMLS_BIN], options);
  const ended = once(child, 'close');
  try {
    const [output] = await Promise.race([once(child.stdout, 'data'), ended.then(() => assert.fail('the server ended'))]);
    const address = output.toString().trim();
    await inTab({ address, origin: new URL(address).origin, root: '' }, async (page) => {
      await shows(connection(page), /^Not live/);
      await shows(main(page), 'max_user_watches');
    });
  } finally {
    child.kill();
    await ended;
  }
});
