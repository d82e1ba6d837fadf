// A button of the review does what it says to the notes that it names, and what is dismissed can be put back.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { heading, inTab, link, main, press, shows, until } from './support/browser.mjs';
import { faults } from './support/looks.mjs';
import { COPIES, MEMORY, RIVALS, UNFINISHED, indexed, manyNotes, note } from './support/memory.mjs';
import { projectWithModel } from './support/model.mjs';
import { Site } from './support/site.mjs';

const REFUSED = { expected: /status of 409/ };
const choices = (page) => page.locator('.item .button');
const items = (site) => JSON.parse(site.run(['review', '--format', 'json'])).items;

/** Waits until the server's worklist has caught up with the files, without leaving the open page. */
const reviewHas = (server, pattern) => until(`a review with ${pattern}`, async () => pattern.test((await server.ask('/review')).body));

test('a refused choice is retried on the same notes, though their order has changed', async (t) => {
  const site = new Site(t, indexed(RIVALS));
  const server = await site.serve();
  const check = async (page) => {
    await page.goto('./review');
    await choices(page).first().click();
    await shows(main(page), 'until you apply it');
    site.memory.write({ 'spaces.md': RIVALS['spaces.md'].replace('2024-02-01', '2024-04-01') });
    await reviewHas(server, /2024-04-01/);
    await press(page, 'Apply', 'Nothing was written');
    await link(page, 'See the change as it would be now').click();
    await press(page, 'Apply', /^Done$/);
    assert.match(site.memory.read('spaces.md'), /superseded_by/);
    assert.doesNotMatch(site.memory.read('tabs.md'), /superseded_by/);
  };
  await inTab(server, check, REFUSED);
});

test('a button and its preview name the action and the notes', async (t) => {
  await inTab(await new Site(t, indexed(RIVALS)).serve(), async (page) => {
    await page.goto('./review');
    await choices(page).first().waitFor();
    assert.deepEqual(await choices(page).allInnerTexts(), [
      'Keep tabs.md and supersede spaces.md…',
      'Keep spaces.md and supersede tabs.md…',
      'Merge spaces.md into tabs.md…',
      'Dismiss this item…',
    ]);
    await choices(page).nth(2).click();
    await page.getByRole('heading', { level: 1, name: 'Merge spaces.md into tabs.md' }).waitFor();
  });
});

test('a note that was edited after the preview is not dismissed unseen', async (t) => {
  // With this many notes, a request does not wait for the next worklist.
  const site = new Site(t, { ...UNFINISHED, ...manyNotes(300) });
  const server = await site.serve();
  const check = async (page) => {
    await page.goto('./review');
    // At first the server's worklist may be from before the edit. The second time it has caught up.
    for (const [name, isAwaited] of [['first-edit', false], ['second-edit', true]]) {
      await choices(page).last().click();
      await shows(main(page), 'until you apply it');
      site.memory.write({ 'import.md': UNFINISHED['import.md'].replace('name: import', `name: ${name}`) });
      if (isAwaited) await reviewHas(server, new RegExp(name));
      await press(page, 'Apply', /^(Done|Nothing was written)$/);
      assert.match(await main(page).innerText(), /Nothing was written[^]*changed since/);
      assert.deepEqual(Object.keys(site.files()).filter((file) => file.endsWith('.memls-dismissed')), []);
      await link(page, 'Back to the review').click();
      await heading(page, name).waitFor();
    }
    await choices(page).last().click();
    await press(page, 'Apply', /^Done$/);
    assert.deepEqual(items(site), []);
  };
  await inTab(server, check, REFUSED);
});

test("a group's fix changes its own notes, and no dismissed one", async (t) => {
  const unquoted = (names) => Object.fromEntries(names.map((name) => [`${name}.md`, note(name, `Of ${name}.`, { description: 'Workers: twenty' })]));
  const dismissed = unquoted(['kept-a', 'kept-b']);
  const site = new Site(t, dismissed);
  site.run(['review', '--dismiss', items(site)[0].id]);
  site.memory.write(unquoted(Array.from({ length: 54 }, (_, number) => `fact-${number}`)));
  await inTab(await site.serve(), async (page) => {
    await page.goto('./review?kind=error');
    await choices(page).first().click();
    await press(page, 'Apply', /^Done$/);
    site.memory.holds(dismissed);
    await shows(page.locator('.outcome'), '(54 notes)', '54 files');
    assert.match(site.memory.read('fact-53.md'), /"Workers: twenty"/);
  });
});

test("two subagents' notes are not offered for a merge, and the item says why", async (t) => {
  const site = new Site(t);
  site.project.write({ '.claude/agent-memory/tester/pool.md': COPIES['pool.md'], '.claude/agent-memory/writer/cap.md': COPIES['cap.md'] });
  await inTab(await site.serve(), async (page) => {
    await page.goto('./review?kind=near-copy');
    await choices(page).first().waitFor();
    assert.deepEqual(await choices(page).allInnerTexts(), ['Edit pool.md…', 'Edit cap.md…', 'Dismiss this item…']);
    await shows(main(page), 'Different agents load them');
  });
});

test('each note of a pair stands under the claim that memls review quotes from it', async (t) => {
  const claim = (count) => `The pool allows ${count} connections for each worker.`;
  const site = new Site(t, indexed({ 'pool.md': note('pool', claim(20)), 'limit.md': note('limit', claim(50)) }));
  site.project.write(projectWithModel());
  const [{ notes, evidence }] = items(site).filter(({ kind }) => kind === 'same-subject');
  await inTab(await site.serve(), async (page) => {
    await page.goto('./review');
    for (const [position, { path }] of notes.entries()) {
      const { message, line } = evidence.find((piece) => piece.note === position);
      const quote = page.getByRole('article').filter({ hasText: path }).getByRole('blockquote');
      assert.equal(await quote.innerText(), `${message} line ${line}`);
    }
    assert.deepEqual(await faults(page, 'claims'), []);
  });
});

test('the page opens with the lead lines of memls review', async (t) => {
  const files = ['a', 'b', 'c', 'd', 'e'].map((name) => `src/${name}.js`);
  const site = new Site(t, indexed({ 'code.md': note('code', files.map((file) => `- Read \`${file}\` first.`).join('\n')) }));
  site.project.write(Object.fromEntries([...files, 'src/main.js'].map((file) => [file, `// ${file}\n`])));
  site.git(['add', '.']);
  site.git(['commit', '--message', 'Start']);
  site.git(['rm', ...files]);
  site.git(['commit', '--message', 'Remove']);
  const [lead] = site.run(['review']).split('\n\n');
  assert.match(lead, /^No agent loads[^]*Memory names 5 paths/);
  await inTab(await site.serve(), async (page) => {
    await page.goto('./review');
    await shows(main(page), 'Memory names 5 paths');
    assert.equal((await page.locator('.notice').allInnerTexts()).join(' '), lead.replaceAll('\n', ' ').replaceAll('`', ''));
  });
});

test('dismissed items and folders are listed, and can be put back', async (t) => {
  const site = new Site(t, indexed({ ...UNFINISHED, 'old/export.md': note('export', '**Status:** in progress', { date: '2020-01-02' }) }));
  const open = () => items(site).map(({ notes }) => notes[0].title).sort();
  site.run(['review', '--dismiss', items(site).find(({ notes }) => notes[0].title === 'import').id]);
  await inTab(await site.serve(), async (page) => {
    const card = (name) => page.locator('.item').filter({ has: page.getByRole('heading', { name }) });
    await page.goto('./review');
    await link(page, '1 item dismissed').click();
    await page.getByLabel('Folder', { exact: true }).selectOption(`${MEMORY}/old`);
    await page.getByLabel('Kind of item').selectOption('Left in progress');
    await press(page, 'Dismiss the folder…', /^Dismiss every unfinished item in .*old$/);
    await press(page, 'Apply', /^Done$/);
    await shows(card('export'), 'It lies in a dismissed folder');
    assert.deepEqual(open(), []);
    assert.deepEqual(await faults(page, 'dismissed'), []);

    for (const [name, expected] of [['import', ['import']], ['The folder', ['export', 'import']]]) {
      await link(card(name), 'Put it back…').click();
      await press(page, 'Apply', /^Done$/);
      assert.equal(await card(name).count(), 0);
      assert.deepEqual(open(), expected);
    }
    await heading(page, 'Nothing is dismissed').waitFor();
  });
});

test('only a folder that has an item can be dismissed', async (t) => {
  const site = new Site(t, indexed(UNFINISHED));
  const server = await site.serve();
  await reviewHas(server, /Left in progress/);
  const preview = (folder, kind = '') => server.ask(`/change?${new URLSearchParams({ do: 'dismiss-folder', folder, kind })}`);
  assert.equal((await preview(MEMORY)).status, 200);
  for (const folder of ['', '..', site.home.root]) assert.match((await preview(folder)).body, /No item of the review lies/);
  assert.match((await preview(MEMORY, 'paint')).body, /No kind of item/);
});
