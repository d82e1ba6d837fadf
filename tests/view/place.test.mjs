// In a large memory, the reader keeps the place in a list, and can read all of a large change.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { button, heading, inTab, isLive, link, main, shows, until } from './support/browser.mjs';
import { MEMORY, indexed, manyNotes, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const range = (count) => Array.from({ length: count }, (_, number) => number);
const TASKS = Object.fromEntries(
  range(50).map((number) => [`task-${number}.md`, note(`task-${number}`, '**Status:** in progress\n\nSee [the hub](hub.md).', { date: '2020-01-02' })]),
);
const steps = (verb) => range(250).map((number) => `${verb} the service number ${number}.`).join('\n');

/** Waits until the element has the focus and is in view. */
function hasFocus(element) {
  const isFocused = (it) => {
    const { top } = it.getBoundingClientRect();
    return it === document.activeElement && top >= 0 && top < innerHeight;
  };
  return until(`the focus on ${element}`, () => element.evaluate(isFocused));
}

test('in a memory of 1,000 notes', async (t) => {
  const site = new Site(t, indexed({ ...manyNotes(948), ...TASKS, 'hub.md': note('hub', 'The hub.'), 'steps.md': note('steps', steps('Start')) }));
  site.writeAsAgent('steps.md', note('steps', steps('Stop')));
  const server = await site.serve();

  await t.test('an action in the review returns to the next item, below its outcome and Undo', () =>
    inTab(server, async (page) => {
      await page.goto('./review?kind=unfinished&page=2');
      const keyAt = (position) => page.locator('.item').nth(position).getAttribute('data-key');
      const item = (key) => page.locator(`.item[data-key="${key}"]`);
      const [settled, next] = [item(await keyAt(7)), item(await keyAt(8))];
      const start = () => settled.getByRole('link', { name: /Archive/ }).click();
      await start();
      await link(page, 'Back to the review').click();
      await hasFocus(settled);

      await start();
      await button(page, 'Apply').click();
      await heading(page, /^Done$/).waitFor();
      assert.equal(await settled.count(), 0);
      await hasFocus(next);
      await shows(main(page), 'Page 2');
      assert.match(await page.locator('.kinds [aria-current]').innerText(), /Left in progress 49/);

      await page.keyboard.press('Shift+Tab');
      await page.keyboard.press('Shift+Tab');
      await hasFocus(button(page, 'Undo'));
      await page.keyboard.press('Enter');
      await heading(page, /^Undone$/).waitFor();
      await hasFocus(settled);
      assert.match(await link(page, 'Next').getAttribute('href'), /review\?kind=unfinished&page=3$/);
    }));

  await t.test('Back from a note returns to its row in each list', () =>
    inTab(server, async (page) => {
      for (const [address, position] of [['./search?q=remember', 15], ['./', 15], ['./review?kind=unfinished', 8]]) {
        await page.goto(address);
        await isLive(page);
        const key = await page.locator('[data-anchor]').nth(position).getAttribute('data-key');
        const title = page.locator(`[data-anchor][data-key="${key}"]`).getByRole('link').first();
        await title.scrollIntoViewIfNeeded();
        const { y } = await title.boundingBox();
        await title.click();
        await page.waitForURL(/\/note\//);
        await page.goBack();
        await hasFocus(title);
        assert.ok(Math.abs((await title.boundingBox()).y - y) < 2, address);
      }
    }));

  await t.test('a preview has the diff of every file, with the changed words marked', () =>
    inTab(server, async (page) => {
      await page.goto(`./change?do=archive&note=${MEMORY}/hub.md&reason=Over`);
      await shows(main(page), 'This changes 52 files');
      assert.equal(await page.locator('.diff').count(), 52);
      const last = page.locator('details').filter({ hasText: 'task-9.md' }).last();
      await last.locator('summary').click();
      assert.equal(await last.locator('.added mark').innerText(), 'archive/');
    }));

  await t.test('the rest of a long diff opens', () =>
    inTab(server, async (page) => {
      await page.goto(`.${noteAt('steps.md', 'history')}`);
      await page.getByText(/^\d+ more lines$/).first().click();
      await shows(main(page), '+Stop the service number 249.');
    }));
});
