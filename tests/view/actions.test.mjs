// Each action shows its diff, writes only when it is applied, and can be undone.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { button, inTab, link, main, press, shows } from './support/browser.mjs';
import { COPIES, FIXABLE, RIVALS, UNFINISHED, indexed, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const follow = (address, name) => async (page) => {
  await page.goto(`.${address}`);
  await main(page).getByRole('link', { name }).first().click();
};

/** `diff` is a line that the preview shows, and `written` is the file that has it afterwards. */
const ACTIONS = {
  'fix, from a note': {
    notes: FIXABLE,
    async start(page) {
      await page.goto(`.${noteAt('workers.md')}`);
      await page.getByRole('note').getByRole('link').first().click();
    },
    diff: 'description: "Workers: twenty at most"',
    written: /memory\/workers\.md$/,
  },
  'fix, from the review': {
    notes: FIXABLE,
    start: follow('/review', /Quote/),
    diff: 'description: "Workers: twenty at most"',
    written: /memory\/workers\.md$/,
  },
  merge: { notes: COPIES, start: follow('/review', /^Merge/), diff: 'Ask Ada.', written: /memory\/cap\.md$/ },
  supersede: {
    notes: RIVALS,
    start: follow('/review', /^Keep tabs/),
    diff: 'superseded_by',
    written: /spaces\.md$/,
  },
  'archive, from a note': {
    notes: UNFINISHED,
    async start(page) {
      await page.goto(`.${noteAt('import.md')}`);
      await page.getByLabel('Archive, because').fill('We import no more');
      await button(page, /Archive/).click();
    },
    diff: 'We import no more',
    written: /archive.*import\.md$/,
  },
  'archive, from the review': {
    notes: UNFINISHED,
    start: follow('/review', /^Archive/),
    diff: 'The work is over',
    written: /archive.*import\.md$/,
  },
  restore: {
    notes: { 'size.md': note('size', 'Ten workers.') },
    prepare: (site) => site.writeAsAgent('size.md', note('size', 'Twenty workers.')),
    start: follow(noteAt('size.md', 'history'), /Restore/),
    diff: 'Ten workers.',
    written: /memory\/size\.md$/,
  },
  dismiss: { notes: UNFINISHED, start: follow('/review', /Dismiss this/), diff: 'were dismissed', written: /\.memls-dismissed$/ },
  adopt: {
    notes: {},
    prepare: (site) => site.strand(),
    start: follow('/projects', /Adopt/),
    diff: 'Tiles are cached for a day.',
    written: /(?<!-old-shop\/)memory\/tiles\.md$/,
  },
};

for (const [name, { notes, prepare, start, diff, written }] of Object.entries(ACTIONS)) {
  test(`${name}: the diff, the write and the undo`, async (t) => {
    const site = new Site(t, indexed(notes));
    prepare?.(site);
    const before = site.files();
    const isWritten = () => Object.entries(site.files()).some(([file, text]) => written.test(file) && text.includes(diff));
    assert.ok(!isWritten());
    await inTab(await site.serve(), async (page) => {
      await start(page);
      await shows(main(page), 'Nothing is written until you apply it', diff);
      assert.deepEqual(site.files(), before);

      await press(page, 'Apply', /^Done$/);
      assert.ok(isWritten(), JSON.stringify(site.files(), null, 2));
      const after = site.files();
      await page.reload();
      assert.deepEqual(site.files(), after);

      await press(page, 'Undo', /^Undone$/);
      assert.deepEqual(site.files(), before);
    });
  });
}

const REFUSED = { expected: /status of 409/ };

test('if a file changes after the preview, nothing is written and the page says so', async (t) => {
  const site = new Site(t, indexed(FIXABLE));
  const check = async (page) => {
    await ACTIONS['fix, from a note'].start(page);
    await button(page, 'Apply').waitFor();
    site.memory.write({ 'workers.md': `${FIXABLE['workers.md']}An agent added this.\n` });
    const changed = site.files();
    await press(page, 'Apply', 'Nothing was written');
    await shows(main(page), /changed/);
    assert.deepEqual(site.files(), changed);

    await link(page, 'See the change as it would be now').click();
    await press(page, 'Apply', /^Done$/);
    assert.match(site.memory.read('workers.md'), /"Workers: twenty at most"[^]*An agent added this/);
  };
  await inTab(await site.serve(), check, REFUSED);
});

test('a merge is not applied to a note that has changed, nor undone over later words', async (t) => {
  const site = new Site(t, indexed(COPIES));
  const check = async (page) => {
    await ACTIONS.merge.start(page);
    await button(page, 'Apply').waitFor();
    site.memory.write({ 'pool.md': COPIES['pool.md'].replace('Ada', 'Bob') });
    const changed = site.files();
    await press(page, 'Apply', 'Nothing was written');
    assert.deepEqual(site.files(), changed);

    await ACTIONS.merge.start(page);
    await press(page, 'Apply', /^Done$/);
    site.memory.write({ 'cap.md': note('cap', 'All new words.') });
    const rewritten = site.files();
    await press(page, 'Undo', 'Nothing was written');
    assert.deepEqual(site.files(), rewritten);
  };
  await inTab(await site.serve(), check, REFUSED);
});

test('a dismissed item leaves the review', async (t) => {
  await inTab(await new Site(t, indexed(UNFINISHED)).serve(), async (page) => {
    await ACTIONS.dismiss.start(page);
    await press(page, 'Apply', /^Done$/);
    await shows(page, 'Nothing needs a decision', '1 item dismissed');
  });
});
