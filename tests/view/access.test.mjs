// Every page is usable by keyboard and screen reader, in both themes and in a narrow window.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { button, heading, inTab, isLive, link, main, shows } from './support/browser.mjs';
import { faults } from './support/looks.mjs';
import { EVERYTHING, FIXABLE, MEMORY, indexed, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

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
    await link(page, 'Recent changes').click();
    await link(page, 'Undo…').waitFor();
    found.push(...(await faults(page, 'changes')));
    await link(page, 'Undo…').click();
    await button(page, 'Apply').click();
    await heading(page, /^Undone$/).waitFor();
    found.push(...(await faults(page, 'outcome')));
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
