// How a note's own text reads on its page, and what the page says about the note.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { heading, inTab, link, main, section, shows, until } from './support/browser.mjs';
import { faults } from './support/looks.mjs';
import { MEMORY, indexed, note, recap } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const NARROW = { width: 360, height: 740 };

const TABLE = `| Release | Date | Requests | Owner | Remark | Setting |
|---|---|--:|---|---|---|
| v12.4.1 | 2024-05-04 | 1,048,576 | infrastructure | ${'Reconciliation ran overnight without interruption. '.repeat(4)} | \`MAX_RECONCILIATION_WORKERS\` |
`;
const DIAGRAM = `${'+----------+    '.repeat(9)}\n${'|  worker  | -> '.repeat(9)}\n`;
const WIDE_NOTE = `${TABLE}\n\`\`\`\n${DIAGRAM}\`\`\`\n`;
const ASIDES = '> [!WARNING]\n> The export locks the table.\n\nTen is the limit.[^Main]\n\n[^main]: The supplier says so.\n';

/** Runs in the page. Returns the words and numbers of the element that lie on more than one line. */
function brokenWords(element) {
  const broken = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      if (range.getClientRects().length > 1) broken.push(word);
    }
  }
  return broken;
}

/** Runs in the page. Returns how many lines the element's text takes on the screen. */
function countLines(element) {
  const range = new Range();
  range.selectNodeContents(element);
  return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size;
}

test('a wide table and a diagram keep their shape, and the keyboard scrolls them', async (t) => {
  await inTab(await new Site(t, indexed({ 'wide.md': note('wide', `${WIDE_NOTE}\n${ASIDES}`) })).serve(), async (page) => {
    await link(page, 'wide').click();
    const text = page.getByRole('article');
    assert.deepEqual(await text.getByRole('table').evaluate(brokenWords), []);
    await page.setViewportSize(NARROW);
    assert.deepEqual(await text.getByRole('table').evaluate(brokenWords), []);
    assert.equal(await text.locator('pre code').evaluate(countLines), 2);
    assert.equal(await text.getByText('1,048,576').evaluate((it) => getComputedStyle(it).textAlign), 'right');

    await link(page, 'History').focus();
    for (const wide of [text.getByRole('group', { name: 'Table' }), text.locator('pre')]) {
      await page.keyboard.press('Tab');
      await page.keyboard.press('ArrowRight');
      await until('it scrolls', () => wide.evaluate((it) => it.scrollLeft > 0));
    }
    assert.deepEqual(await faults(page, 'wide-note'), []);
  });
});

test('a link works however it is written', async (t) => {
  const links = [
    '[escaped](my\\_pool\\(2\\).md)',
    '[encoded](my_pool%282%29.md?plain=1)',
    '[serena](mem:cache), mem:cache and `mem:cache`',
    '| A |\n|---|\n| [[cache\\|in a table]] |',
    'See (https://example.com/a_b_c?d=1&e=2), www.example.com or <ada@example.com>.',
  ];
  const site = new Site(t, { 'MEMORY.md': '# Memory\n', 'my_pool(2).md': note('pool', 'Ten.'), 'cache.md': note('cache', 'An hour.'), 'links.md': note('links', links.join('\n\n')) });
  const server = await site.serve();
  await inTab(server, async (page) => {
    await link(page, 'links').click();
    await heading(page, 'links').waitFor();
    const found = await page.getByRole('article').locator('p a, td a').evaluateAll((all) => all.map((it) => decodeURIComponent(it.getAttribute('href'))));
    const notes = [...Array(2).fill('my_pool(2).md'), ...Array(4).fill('cache.md')].map((name) => server.root + noteAt(name));
    assert.deepEqual(found, [...notes, 'https://example.com/a_b_c?d=1&e=2', 'https://www.example.com', 'mailto:ada@example.com']);
  });
});

test('a repeated heading and a footnote can be reached, and an alert has its title', async (t) => {
  const body = `[Again](#steps-1)\n\n## Steps\n\nFirst.\n\n## Steps\n\nSecond.\n\n${ASIDES}`;
  await inTab(await new Site(t, indexed({ 'guide.md': note('guide', body) })).serve(), async (page) => {
    await link(page, 'guide').click();
    const text = page.getByRole('article');
    await link(text, 'Again').click();
    assert.equal(await page.locator(':target + p').textContent(), 'Second.');
    await link(text, '1').click();
    assert.match(await page.locator(':target').innerText(), /^1\s+The supplier says so\.$/);
    assert.match(await text.getByRole('blockquote').innerText(), /^Warning\s+The export locks the table\.$/);
  });
});

test('a title, a summary and a recap show no comment', async (t) => {
  const site = new Site(t, {
    ...indexed({ 'patterns.md': '# Patterns <!-- id: a -->\n\n- Money is stored in **cents**, always.\n<!-- @category: pattern -->\n- Retry by id.\n' }),
    ...recap({ Request: 'Cap the zoom <!-- @tag: maps -->' }),
  });
  await inTab(await site.serve(), async (page) => {
    await shows(main(page), 'Money is stored in', 'Cap the zoom');
    assert.doesNotMatch(await main(page).innerText(), /<!--|\*\*/);
  });
});

test('a superseded note opens with its latest successors, and an archived one with the way back', async (t) => {
  const site = new Site(t, {
    ...indexed({
      'daily.md': note('daily', 'At nine.', { superseded_by: 'weekly.md' }),
      'weekly.md': note('weekly', 'On Tuesdays.'),
      'web.md': note('web', 'On Mondays.', { supersedes: 'weekly.md' }),
      'mobile.md': note('mobile', 'On Fridays.', { supersedes: 'weekly.md' }),
    }),
    'archive/old & gone.md': note('old', 'By hand.'),
  });
  await inTab(await site.serve(), async (page) => {
    await page.setViewportSize(NARROW);
    await page.goto(`.${noteAt('daily.md')}`);
    assert.match(await main(page).innerText(), /This note is superseded\. Read (web and mobile|mobile and web) instead\.[^]*At nine/);
    await link(page, 'web').click();
    await shows(page, 'On Mondays.');
    assert.doesNotMatch(await main(page).innerText(), /This note is|Bring it back/);

    await page.goto(`.${noteAt('archive/old & gone.md')}`);
    const address = new URL(await page.getByRole('link', { name: 'Bring it back' }).getAttribute('href'), page.url());
    assert.match(address.pathname, /\/change$/);
    assert.deepEqual(Object.fromEntries(address.searchParams), { do: 'unarchive', note: `${MEMORY}/archive/old & gone.md` });
    assert.deepEqual(await faults(page, 'archived-note'), []);
  });
});

test("a note's triggers say what each stops, for whom, and where", async (t) => {
  const rules = 'Never run `git stash`.\n\nUse pnpm. <!-- memls-never: npm install -->\n\n<private>Never run `git zelda`.</private>';
  const site = new Site(t, indexed({ 'rules.md': note('rules', rules) }));
  site.project.write({ '.claude/agent-memory/tester/ci.md': note('ci', 'Never run `make deploy`.'), 'web/AGENTS.md': 'Never run `yarn add`.\n' });
  const otherProject = site.strand('Never run `git push`.');
  site.store().write(indexed({ 'home.md': note('home', 'Never run `git pull`.') }));
  await inTab(await site.serve(['--all-projects']), async (page) => {
    const triggers = section(page, 'Triggers');
    await link(page, 'rules').click();
    assert.deepEqual(await triggers.getByRole('heading').allTextContents(), ['Triggers']);
    assert.deepEqual(await triggers.getByRole('listitem').allInnerTexts(), ['Stops git stash once, by line 6', 'Refuses npm install, by line 8']);
    await shows(triggers, 'For every agent');
    await link(triggers, 'line 8').click();
    assert.match(await page.locator('p:has(> :target)').innerText(), /^Use pnpm/);
    assert.deepEqual(await faults(page, 'triggers'), []);

    for (const [path, audience] of [
      ['.claude/agent-memory/tester/ci.md', 'For the subagent tester.'],
      ['web/AGENTS.md', /For every agent.*, in web\./],
      [site.store().path('home.md'), 'For every agent'],
      [otherProject.path('tiles.md'), 'No agent of this project'],
    ]) {
      await page.goto(`./note/${encodeURIComponent(path)}`);
      await shows(triggers, audience);
    }
  });
});
