// Every page is usable by keyboard and screen reader, in both themes and in a narrow window.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import axe from 'axe-core';

import { picture } from '../editors/support/sandbox.mjs';
import { WIDE, button, heading, inTab, isLive, link, main, shows } from './support/browser.mjs';
import { EVERYTHING, FIXABLE, MEMORY, indexed, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const LOOKS = [
  ['light', 'light', WIDE],
  ['dark', 'dark', WIDE],
  ['narrow', 'light', { width: 360, height: 740 }],
];

/** Returns what is wrong with the page that is open, in each look. */
async function faults(page, name) {
  const found = [];
  const backgrounds = {};
  await isLive(page);
  await page.evaluate(axe.source);
  for (const [look, colorScheme, viewport] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const path = picture(`${name}-${look}.png`);
    // Hiding the caret takes an inline style, which the policy forbids.
    if (path) await page.screenshot({ path, fullPage: true, caret: 'initial' });
    // The markup is the same in each look, so only the first needs every rule.
    const runOnly = { dark: ['color-contrast', 'link-in-text-block'], narrow: ['scrollable-region-focusable', 'link-name'] }[look];
    const options = { runOnly, preload: false, resultTypes: ['violations'] };
    const violations = await page.evaluate(async (it) => (await window.axe.run(it)).violations, options);
    for (const { id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))) {
      found.push(`${look}: ${id}, ${nodes.length} times, as at ${nodes[0].target}: ${nodes[0].failureSummary}`);
    }
    const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    if (excess > 0) found.push(`${look}: scrolls sideways by ${excess} pixels`);
    backgrounds[look] = await page.evaluate(() => [document.documentElement, document.body].map((it) => getComputedStyle(it).backgroundColor).join());
  }
  if (backgrounds.light === backgrounds.dark) found.push('the dark theme has the light background');
  return found.map((fault) => `${name}, ${fault}`);
}

test('no page has a serious fault for axe, or scrolls sideways', async (t) => {
  const site = new Site(t, EVERYTHING);
  site.project.write({ 'CLAUDE.md': `@${MEMORY}/MEMORY.md\n` });
  site.store().write({ 'MEMORY.md': EVERYTHING['MEMORY.md'].replace(/^- \[.*\n/gm, '- A fact.\n') });
  site.strand();
  site.writeAsAgent('cache.md', note('cache', '## Keys\n\nA key lives for a day.'));
  const pages = [
    ['timeline', '/', 'Blank tiles'],
    ['search', '/search?q=database&status=all', 'found'],
    ['note', noteAt('deploy.md'), 'Neighbours'],
    ['superseded-note', noteAt('daily.md'), 'Versions'],
    ['history', noteAt('cache.md', 'history'), 'for a day'],
    ['loads', '/loads', 'cut here'],
    ['review', '/review', 'Near copies'],
    ['projects', '/projects', 'Adopt'],
    ['error', noteAt('nowhere.md'), 'No such note'],
    ['preview', `/change?do=archive&note=${MEMORY}/import.md&reason=Over`, 'Apply'],
  ];
  const check = async (page) => {
    const found = [];
    for (const [name, address, text] of pages) {
      await page.goto(`.${address}`);
      await shows(main(page), text);
      found.push(...(await faults(page, name)));
    }
    await button(page, 'Apply').click();
    await heading(page, /^Done$/).waitFor();
    found.push(...(await faults(page, 'done')));
    assert.equal(found.length, 0, found.join('\n'));
  };
  await inTab(await site.serve(), check, { expected: /status of 404/ });
});

/** Presses Tab until the element has the focus, which must then be drawn. */
async function tabTo(page, element) {
  await element.waitFor();
  for (let presses = 0; !(await element.evaluate((it) => it === document.activeElement)); presses++) {
    assert.ok(presses < 40, `Tab does not reach ${element}`);
    await page.keyboard.press('Tab');
  }
  assert.notEqual(await element.evaluate((it) => getComputedStyle(it).outlineStyle), 'none');
}

test('the keyboard alone finds a note, fixes it and undoes that', async (t) => {
  await inTab(await new Site(t, indexed(FIXABLE)).serve(), async (page) => {
    const choose = async (element) => {
      await tabTo(page, element);
      await page.keyboard.press('Enter');
    };
    await isLive(page);
    await page.keyboard.press('Tab');
    assert.match(await page.locator(':focus').textContent(), /Skip to/);
    await page.keyboard.press('Enter');
    await page.locator('main:focus').waitFor();

    await page.keyboard.press('/');
    await page.getByRole('searchbox').and(page.locator(':focus')).waitFor();
    await isLive(page);
    await page.keyboard.type('starved a/b');
    await page.waitForURL('./search?q=starved+a%2Fb');
    await tabTo(page, link(page, 'workers'));
    await page.keyboard.press('/');
    assert.equal(await page.locator(':focus').inputValue(), 'starved a/b');

    await choose(link(page, 'workers'));
    await choose(page.getByRole('note').getByRole('link').first());
    await choose(button(page, 'Apply'));
    await choose(button(page, 'Undo'));
    await heading(page, /^Undone$/).waitFor();
  });
});
