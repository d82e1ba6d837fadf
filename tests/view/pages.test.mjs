// What each page shows.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { heading, inTab, link, lists, main, section, shows, titles, until } from './support/browser.mjs';
import * as memory from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const { indexed, note, numbered } = memory;

test('the timeline is by day, the newest first, with recaps, a chart and pages', async (t) => {
  const notes = memory.manyNotes(45);
  const site = new Site(t, { ...indexed(notes), ...memory.recap() });
  Object.keys(notes).forEach((name) => site.date(name, '2024-05-01'));
  site.date('fact-07.md', '2024-05-03');
  site.date('fact-02.md', '2024-04-20');
  site.date(Object.keys(memory.recap())[0], '2024-05-04');
  await inTab(await site.serve(), async (page) => {
    const days = await main(page).getByRole('heading', { level: 2 }).allTextContents();
    assert.deepEqual(days, ['4 May 2024', '3 May 2024', '1 May 2024']);
    const first = await titles(page);
    assert.deepEqual(first.slice(0, 2), ['Blank tiles', 'fact-07']);
    const trimmed = async (role) => (await page.getByRole(role).allTextContents()).map((text) => text.trim());
    assert.deepEqual(await trimmed('term'), Object.keys(memory.RECAP_SECTIONS));
    assert.deepEqual(await trimmed('definition'), Object.values(memory.RECAP_SECTIONS));
    assert.match(await page.getByRole('img', { name: /46 notes changed/ }).textContent(), /2024-05-01: 43/);

    await link(page, 'Next').click();
    await page.waitForURL('./?page=2');
    const second = await titles(page);
    assert.equal(second.at(-1), 'fact-02');
    assert.deepEqual([...first, ...second].sort(), ['Blank tiles', ...Array.from({ length: 45 }, (_, at) => numbered(at))]);
    assert.equal(await link(page, 'Next').count(), 0);
    await link(page, 'Previous').click();
    await link(page, 'fact-07').click();
    await shows(main(page), 'Remember fact-07.');
  });
});

test('search answers as you type, by each filter, and keeps its address', async (t) => {
  const site = new Site(t, indexed({
    'alpha.md': note('alpha', 'A walrus guards the queue.', { type: 'feedback', tags: '[ops]', date: '2024-01-10' }),
    'beta.md': note('beta', 'Feed the walrus before noon.', { tags: '[food]', date: '2024-02-10', supersedes: 'old.md' }),
    'old.md': note('old', 'No walrus eats at night.', { date: '2023-01-10', superseded_by: 'beta.md' }),
    'other.md': note('other', 'Penguins march.', { date: '2024-02-11' }),
  }));
  site.project.write({ '.claude/agent-memory/tester/gamma.md': note('gamma', 'Mock every walrus.', { date: '2024-03-10' }) });
  await inTab(await site.serve(), async (page) => {
    await link(page, 'Search').click();
    await lists(page, ['alpha', 'beta', 'gamma', 'other']);
    const all = ['alpha', 'beta', 'gamma'];
    await page.getByRole('searchbox').pressSequentially('walrus');
    await page.waitForURL('./search?q=walrus');
    await lists(page, all);
    await page.locator('mark', { hasText: 'walrus' }).first().waitFor();

    const filters = [
      ['Memory folder', 'selectOption', '.claude/agent-memory/tester', ['gamma']],
      ['Type', 'selectOption', 'feedback', ['alpha']],
      ['Tag', 'fill', 'food', ['beta']],
      ['Status', 'selectOption', 'superseded', ['old']],
      ['From', 'fill', '2024-02-10', ['beta', 'gamma']],
      ['To', 'fill', '2024-02-10', ['alpha', 'beta']],
    ];
    const filter = (label) => page.getByRole('search').getByLabel(new RegExp(`^\\s*${label}\\b`));
    for (const [label, enter, value, expected] of filters) {
      await filter(label)[enter](value);
      await lists(page, expected);
      await filter(label)[enter]('');
      await lists(page, all);
    }

    await filter('Type').selectOption('feedback');
    await page.waitForURL('./search?q=walrus&type=feedback');
    await lists(page, ['alpha']);
    await link(page, 'alpha').click();
    await heading(page, 'alpha').waitFor();
    for (const move of ['goBack', 'reload']) {
      await page[move]();
      await lists(page, ['alpha']);
      assert.equal(await page.getByRole('searchbox').inputValue(), 'walrus');
      assert.equal(await filter('Type').inputValue(), 'feedback');
    }
    await page.getByRole('searchbox').fill('zeppelin');
    await shows(page, /Nothing matches.*clear a filter/);
    await page.goBack();
    await heading(page, 'Timeline').waitFor();
  });
});

test('the pages of a search keep its words, and repeat no note', async (t) => {
  await inTab(await new Site(t, indexed(memory.manyNotes(25))).serve(), async (page) => {
    await page.goto('./search?q=remember');
    const first = await titles(page);
    await link(page, 'Next').click();
    await page.waitForURL(/q=remember.*page=2/);
    assert.deepEqual([...first, ...(await titles(page))].sort(), Array.from({ length: 25 }, (_, at) => numbered(at)));
  });
});

test('a note has its text, fields, findings, links, neighbours and versions', async (t) => {
  const site = new Site(t, indexed(memory.LINKED));
  await inTab(await site.serve(), async (page) => {
    await link(page, 'deploy').click();
    const text = page.getByRole('article');
    await heading(text, 'Steps').waitFor();
    assert.equal(await text.getByRole('strong').textContent(), 'warm');
    await text.getByRole('cell', { name: 'canary' }).waitFor();
    await shows(section(page, 'Fields'), 'project', /release, ops/);

    const finding = text.getByRole('note').filter({ hasText: 'nowhere.md' });
    await shows(finding, 'line 11');
    assert.equal(await finding.evaluate((it) => it.previousElementSibling.textContent), 'Read the runbook.');
    assert.equal(await link(text, 'the runbook').count(), 0);

    for (const [editor, scheme] of [['VS Code', 'vscode'], ['Cursor', 'cursor'], ['Zed', 'zed']]) {
      assert.equal(await link(page, editor).getAttribute('href'), `${scheme}://file${site.memory.path('deploy.md')}:1`);
    }
    const neighbours = section(page, 'Neighbours');
    for (const name of [/From oncall/, /To cache/, /To weekly/]) await neighbours.getByRole('link', { name }).waitFor();

    await link(text, 'the cache').click();
    await page.waitForURL(/cache\.md#/);
    assert.equal(await page.locator(':target').textContent(), 'Keys');
    await link(section(page, 'Linked from'), 'deploy').click();
    await link(text, 'weekly').click();
    await shows(text, 'We ship on Tuesdays.');
    const versions = section(page, 'Versions');
    assert.match(await versions.innerText(), /daily\s+superseded\s+weekly\s+current/);
    await link(versions, 'daily').click();
    await heading(page, /daily\s+superseded/).waitFor();
  });
});

test('a note opens whatever characters its name has', async (t) => {
  const site = new Site(t, { 'MEMORY.md': '# Memory\n', '50% off? #1 & café.md': note('sale', 'Half price on Fridays.') });
  await inTab(await site.serve(), async (page) => {
    await link(page, 'sale').click();
    await shows(page.getByRole('article'), 'Half price on Fridays.');
  });
});

test("a note's history is diffs, the newest first", async (t) => {
  const site = new Site(t, indexed({ 'size.md': note('size', 'Ten workers.') }));
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${noteAt('size.md', 'history')}`);
    await shows(page, 'No change is recorded', 'memls init');
    site.writeAsAgent('size.md', note('size', 'Twenty workers.'));
    site.writeAsAgent('size.md', note('size', 'Thirty workers.'));
    await link(page, 'Note').click();
    await link(page, 'History').click();
    const changes = section(page, /edited by/);
    await shows(changes.nth(0), /^-?Twenty workers/, /^\+?Thirty workers/);
    await shows(changes.nth(1), /^-?Ten workers/, /^\+?Twenty workers/);
  });
});

test('what loads has a gauge for each agent, its files by size, and the cut', async (t) => {
  const site = new Site(t);
  site.store().write({ 'MEMORY.md': memory.filler(210) });
  site.project.write({ 'CLAUDE.md': 'Run the tests.\n', 'AGENTS.md': 'Keep commits small.\n' });
  await inTab(await site.serve(), async (page) => {
    await link(page, 'What loads').click();
    const agents = page.getByRole('navigation', { name: 'Agents' });
    await shows(agents.getByRole('link', { name: /Claude Code/ }), '105% of its limit');
    assert.deepEqual((await titles(page)).map((name) => name.split('/').at(-1)), ['MEMORY.md', 'CLAUDE.md']);
    await shows(page, 'never sees 10 lines');
    await link(page, 'from line 201 on').click();
    await page.waitForURL(/#cut$/);
    assert.match(await main(page).innerText(), /Fact number 200\.\s+[^\n]*cut here\s+Fold[^\n]*\s+201\s+- Fact number 201\./);
    await link(page, 'CLAUDE.md').click();
    await shows(page, 'Run the tests.');
    assert.equal(await page.getByText('cut here').count(), 0);
    await agents.getByRole('link', { name: /Codex/ }).click();
    await shows(page, 'Keep commits small.');
  });
});

test('the review puts notes that may disagree side by side, and narrows by kind', async (t) => {
  await inTab(await new Site(t, indexed({ ...memory.RIVALS, ...memory.UNFINISHED })).serve(), async (page) => {
    await link(page, 'Review').click();
    await shows(page, 'contradicts the other', 'still says');
    const side = (text) => page.getByRole('article').filter({ hasText: text }).boundingBox();
    const [left, right] = [await side('Indent with tabs.'), await side('Four spaces make one level.')];
    assert.equal(left.y, right.y);
    assert.ok(left.x + left.width <= right.x);
    await page.getByRole('link', { name: /^Left in progress/ }).click();
    await page.waitForURL(/kind=/);
    await until('one item', async () => (await main(page).getByRole('heading', { level: 2 }).count()) === 1);
    await page.getByRole('link', { name: /^Edit import/ }).click();
    assert.match(await page.locator('p:has(:target)').innerText(), /in progress/);
  });
});

test('projects lists all memory, and offers to adopt only what is stranded', async (t) => {
  const site = new Site(t);
  const stranded = site.strand();
  // An empty parent could be a disk that is not attached.
  site.top.write({ 'old/other.txt': '' });
  fs.mkdirSync(site.top.path('blog'));
  const healthy = site.store(site.top.path('blog'));
  healthy.write(indexed(memory.manyNotes(2)));
  await inTab(await site.serve(), async (page) => {
    await link(page.getByRole('navigation'), 'Projects').click();
    const row = (store) => page.getByRole('listitem').filter({ hasText: store.root.split('/').at(-2) });
    await shows(row(stranded), '1 note', 'may be this project’s', 'its folder is gone', /Adopt into shop/);
    await shows(row(healthy), '2 notes');
    assert.equal(await row(healthy).getByRole('link', { name: /Adopt/ }).count(), 0);
  });
});

test('an empty page and an error say what to do next', async (t) => {
  const site = new Site(t);
  const check = async (page) => {
    const pages = [
      ['/', 200, 'No notes yet', 'memls init'],
      ['/search', 200, 'Nothing matches'],
      ['/loads', 200, 'Nothing loads at start', 'memls init'],
      ['/review', 200, 'Nothing needs a decision'],
      ['/projects', 200, 'No agent keeps memory'],
      ['/nowhere', 404, 'No such page', 'Go to the timeline'],
      ['/done?n=7', 404, 'No such page'],
      ['/change?do=settle&item=00000000&choice=0', 409, 'no longer on the list', 'Back to the review'],
      [noteAt('late.md'), 404, 'No such note', 'Search all notes'],
    ];
    for (const [address, status, ...texts] of pages) {
      assert.equal((await page.goto(`.${address}`)).status(), status, address);
      await shows(main(page), ...texts);
    }
    site.memory.write(indexed({ 'late.md': note('late', 'Here at last.') }));
    await shows(page, 'Here at last.');
    await page.goto('./?page=9');
    await link(page, 'Go to its start').waitFor();
  };
  await inTab(await site.serve(), check, { expected: /status of (404|409)/ });
});

test('broken settings are named, and the page returns once they are mended', async (t) => {
  const site = new Site(t, indexed(memory.manyNotes(1)));
  site.project.write({ 'memls.toml': '[search\n' });
  const check = async (page) => {
    await shows(main(page), 'could not be read', 'memls.toml');
    site.project.write({ 'memls.toml': '' });
    await lists(page, ['fact-00']);
  };
  await inTab(await site.serve(), check, { expected: /status of 500/ });
});
