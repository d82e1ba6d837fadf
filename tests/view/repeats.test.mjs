// An action is carried out once and reported truly, however often it is asked for, and can be undone later.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { button, heading, inTab, link, main, press, shows } from './support/browser.mjs';
import { FIXABLE, MEMORY, UNFINISHED, indexed, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const ARCHIVE = `/change?do=archive&note=${MEMORY}/import.md&reason=Over`;
const TOKEN = ['gh', 'p_', 'aB3cD4eF5gH6iJ7kL8', 'mN9oP1qR2sTuVwYzZ0'].join('');
const formOf = ({ body }) => Object.fromEntries([...body.matchAll(/name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]));

test('with no script, a form that is sent twice gets one answer', async (t) => {
  const site = new Site(t, indexed(UNFINISHED));
  const before = site.files();
  const server = await site.serve();
  const sendTwice = async (address, form) => {
    const replies = await Promise.all([server.ask(address, form), server.ask(address, form)]);
    replies.push(await server.ask(address, form));
    assert.deepEqual(replies.map(({ status }) => status), [303, 303, 303]);
    assert.equal(new Set(replies.map(({ headers }) => headers.location)).size, 1);
    return server.ask(replies[0].headers.location.slice(server.root.length));
  };
  // The second round sends the very same form, which must then count as new.
  for (let round = 0; round < 2; round++) {
    const done = await sendTwice('/change', formOf(await server.ask(ARCHIVE)));
    assert.notDeepEqual(site.files(), before);
    assert.match((await sendTwice('/undo', formOf(done))).body, /The files are as they were/);
    assert.deepEqual(site.files(), before);
  }
});

test('Apply shows that it is busy, and Back leads to what was done', async (t) => {
  await inTab(await new Site(t, indexed(UNFINISHED)).serve(), async (page) => {
    await page.goto(`.${ARCHIVE}`);
    // A page that is being left answers no query, so the state is read within the click.
    const busy = await button(page, 'Apply').evaluate((apply) => {
      apply.click();
      apply.click();
      return [apply.ariaDisabled, document.querySelector('#busy')?.textContent];
    });
    assert.deepEqual(busy, ['true', 'Writing…']);
    await heading(page, /^Done$/).waitFor();
    assert.match(await link(page, 'Back to the note').getAttribute('href'), /archive\/import\.md$/);

    await page.goBack();
    await heading(page, /^Done$/).waitFor();
    await press(page, 'Undo', /^Undone$/);
    await page.goBack();
    await button(page, 'Apply').waitFor();
    await page.goto('./done?n=1');
    await shows(main(page), 'undone since');
    assert.equal(await button(page, 'Undo').count(), 0);
  });
});

test('the undo of a redaction says that the secret is not back', async (t) => {
  const site = new Site(t, indexed({ 'key.md': note('key', `Log in with ${TOKEN} first.`) }));
  await inTab(await site.serve(), async (page) => {
    await page.goto(`./change?do=fix&rule=secret&note=${MEMORY}/key.md`);
    await press(page, 'Apply', /^Done$/);
    await press(page, 'Undo', /^Not undone$/);
    await shows(main(page), 'no file has changed', 'history keeps no secrets');
    assert.doesNotMatch(await main(page).innerText(), /as they were/);
    await page.goto('./done');
    await shows(main(page), 'could not be undone');
  });
});

test('an undo that has to leave a file says so', async (t) => {
  const site = new Site(t);
  const stranded = site.strand();
  stranded.write({ 'chart.png': Buffer.from([0xff, 0]) });
  await inTab(await site.serve(), async (page) => {
    await page.goto(`./change?${new URLSearchParams({ do: 'adopt', folder: stranded.root })}`);
    await press(page, 'Apply', /^Done$/);
    fs.rmSync(stranded.path('chart.png'));
    await press(page, 'Undo', /^Partly undone$/);
    await shows(page.locator('.outcome'), 'except as follows', 'chart.png');
    assert.deepEqual(fs.readdirSync(site.store().root), ['chart.png']);
  });
});

test('a refused undo leads to the note where it is now', async (t) => {
  const site = new Site(t, indexed(UNFINISHED));
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${ARCHIVE}`);
    await press(page, 'Apply', /^Done$/);
    site.memory.write({ 'archive/import.md': note('import', 'All new words.') });
    await press(page, 'Undo', 'Nothing was written');
    assert.match(await link(page, 'Back to the note').getAttribute('href'), /archive\/import\.md$/);
  }, { expected: /status of 409/ });
});

test('any recent change can be undone, also after a restart', async (t) => {
  const site = new Site(t, indexed({ ...UNFINISHED, ...FIXABLE }));
  const before = site.files();
  const first = await site.serve();
  await first.ask('/change', formOf(await first.ask(ARCHIVE)));
  await first.stop();
  site.run(['check', '--fix', '--fail-on', 'never']);
  await inTab(await site.serve(), async (page) => {
    await page.setViewportSize({ width: 360, height: 740 });
    await link(page.getByRole('navigation', { name: 'Pages' }), 'Recent changes').click();
    await page.locator('[aria-current=page]', { hasText: 'Recent changes' }).waitFor();
    for (const text of ['archive/import.md', 'by memls check']) {
      const change = page.locator('.change').filter({ hasText: text });
      await link(change, 'Undo…').click();
      await press(page, 'Apply', /^Undone$/);
      await shows(change, 'undone');
    }
    assert.deepEqual(site.files(), before);
  });
});

test('an archived note comes back, with its index line', async (t) => {
  const site = new Site(t, indexed(UNFINISHED));
  site.run(['archive', `${MEMORY}/import.md`, '--reason', 'Over']);
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${noteAt('archive/import.md')}`);
    await link(page, 'Bring it back…').click();
    await press(page, 'Apply', /^Done$/);
    await link(page, 'Back to the note').click();
    await page.waitForURL(`.${noteAt('import.md')}`);
    assert.equal(site.memory.read('import.md'), UNFINISHED['import.md']);
    assert.match(site.memory.read('MEMORY.md'), /\(import\.md\)/);
  });
});

test('adopted memory is offered again only once it has something new', async (t) => {
  const site = new Site(t);
  const stranded = site.strand(`Log in with ${TOKEN} first.`);
  await inTab(await site.serve(), async (page) => {
    await page.goto('./projects');
    await main(page).getByRole('link', { name: /Adopt/ }).click();
    await press(page, 'Apply', /^Done$/);
    await shows(main(page), 'adopted into shop');
  });
  site.run(['check', '--home', '--fix', '--unsafe-fixes', '--select', 'secret', '--fail-on', 'never']);
  site.run(['archive', site.store().path('tiles.md'), '--reason', 'Over']);
  await inTab(await site.serve(), async (page) => {
    await page.goto('./projects');
    await shows(main(page), 'adopted into shop');
    assert.equal(await main(page).getByRole('link', { name: /Adopt/ }).count(), 0);
    await page.goto(`./change?${new URLSearchParams({ do: 'adopt', folder: stranded.root })}`);
    await shows(main(page), 'There is nothing to change');
  });
  stranded.write({ 'zoom.md': note('zoom', 'Zoom ends at 18.') });
  await inTab(await site.serve(), async (page) => {
    await page.goto('./projects');
    await main(page).getByRole('link', { name: /Adopt/ }).click();
    await shows(main(page), 'Zoom ends at 18.');
    assert.doesNotMatch(await main(page).innerText(), /tiles\.md/);
  });
});

test('memory that was adopted without a record is not offered again', async (t) => {
  const site = new Site(t);
  fs.cpSync(site.strand(`Log in with ${TOKEN} first.`).root, site.store().root, { recursive: true });
  site.run(['check', '--home', '--fix', '--unsafe-fixes', '--select', 'secret', '--fail-on', 'never']);
  site.run(['archive', site.store().path('tiles.md'), '--reason', 'Over']);
  await inTab(await site.serve(), async (page) => {
    await page.goto('./projects');
    await shows(main(page), 'adopted into shop');
    assert.equal(await main(page).getByRole('link', { name: /Adopt/ }).count(), 0);
  });
});

test('an unknown action is called that, and a form cannot lead off its list', async (t) => {
  const server = await new Site(t, indexed(UNFINISHED)).serve();
  for (const reply of [await server.ask('/change?do=paint'), await server.ask('/change'), await server.ask('/change', { do: 'paint' })]) {
    assert.equal(reply.status, 400);
    assert.match(reply.body, /No such action/);
  }
  for (const back of ['/elsewhere', '/done?a\nb']) {
    const { body } = await server.ask(`/change?${new URLSearchParams({ do: 'undo', change: 9, back })}`);
    assert.ok(body.includes(`href="${server.root}/done#here"`));
  }
});

test('a form is not answered as done once its note has been moved back', async (t) => {
  const site = new Site(t, indexed(UNFINISHED));
  const server = await site.serve();
  const form = formOf(await server.ask(ARCHIVE));
  assert.equal((await server.ask('/change', form)).status, 303);
  site.run(['unarchive', `${MEMORY}/archive/import.md`]);
  site.memory.write({ 'import.md': note('import', 'It goes on after all.') });
  assert.equal((await server.ask('/change', form)).status, 409);
});
