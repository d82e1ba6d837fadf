// What loads agrees with `memls context`, and says what to do about a cut.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { heading, inTab, link, main, press, shows } from './support/browser.mjs';
import { filler, note } from './support/memory.mjs';
import { Site } from './support/site.mjs';

const context = (site, ...flags) => JSON.parse(site.run(['context', '--format', 'json', ...flags]));
const withCommas = (number) => number.toLocaleString('en');

/** An index whose last twelve lines are past the limit, with a blank line after each of the first five. */
const CUT_INDEX = `## Old\n${filler(100)}## New\n${filler(98)}${'- Lost.\n\n'.repeat(5)}- Lost too.\n- Lost last.\n`;

test('every line past the cut is drawn as lost, and the totals are those of memls context', async (t) => {
  const site = new Site(t);
  site.store().write({ 'MEMORY.md': CUT_INDEX });
  site.project.write({
    'CLAUDE.md': '<!-- The agent never sees this comment. -->\nRun the tests.\n',
    '.claude/agent-memory/tester/MEMORY.md': filler(230),
  });
  await inTab(await site.serve(), async (page) => {
    await page.goto('./loads');
    const lost = await page.locator('.text .lost span:first-child').allTextContents();
    assert.deepEqual(lost.map(Number), Array.from({ length: 12 }, (_, at) => 201 + at));
    for (const [name, ...flags] of [['Claude Code', '--agent', 'claude'], ['tester', '--subagent', 'tester']]) {
      const [{ bytes, files }] = context(site, ...flags).agents;
      const gauge = page.getByRole('navigation', { name: 'Agents' }).getByRole('link', { name });
      await shows(gauge, `about ${withCommas(Math.floor(bytes / 4))} tokens`);
      await gauge.click();
      await heading(page, `${name} loads ${files.length} files, ${withCommas(bytes)} bytes`).waitFor();
    }
  });
});

test('a cut has its fix beside it, which leads back here, or else advice', async (t) => {
  const site = new Site(t);
  site.store().write({ 'MEMORY.md': CUT_INDEX, 'pool.md': note('pool', 'Twenty.') });
  site.project.write({ 'AGENTS.md': filler(9), '.codex/config.toml': 'project_doc_max_bytes = 40\n' });
  await inTab(await site.serve(), async (page) => {
    await page.goto('./loads?agent=codex');
    await shows(page.locator('#cut'), 'Shorten the file');
    await page.goto('./loads?agent=claude');
    await link(page.locator('#cut'), 'Fold the index into sub-indexes…').click();
    await link(page, 'Back to What loads').waitFor();
    await press(page, 'Apply', /^Done$/);
    site.store().holdsFolded(CUT_INDEX);
    await heading(page, /^Claude Code loads/).waitFor();
    assert.doesNotMatch(await main(page).innerText(), /never sees|cut here/);
    await press(page, 'Undo', /^Undone$/);
    await shows(main(page), 'cut here');
  });
});
