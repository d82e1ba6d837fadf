// A note's history shows all that `memls restore` could bring back.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { heading, inTab, link, main, press, section, shows, until } from './support/browser.mjs';
import { MEMORY, indexed, note } from './support/memory.mjs';
import { Site, noteAt } from './support/site.mjs';

const SIZE = note('size', 'Ten workers.');

/** A site whose notes the history has seen, but with no change of theirs recorded. */
function seenSite(t, notes) {
  const site = new Site(t, indexed(notes));
  site.writeAsAgent('other.md', note('other', 'Something else.'));
  return site;
}

/** Restores the text from before the change that has this heading. */
async function restore(page, title) {
  await link(section(page, title).first(), 'Restore what was before…').click();
  await press(page, 'Apply', /^Done$/);
}

test('a change that nothing has recorded is shown, with the way back', async (t) => {
  const site = seenSite(t, { 'size.md': SIZE });
  site.memory.write({ 'size.md': note('size', 'Overwritten.') });
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${noteAt('size.md', 'history')}`);
    await shows(section(page, 'Changed since memls last saw it'), /^-Ten workers/, /^\+Overwritten/);
    assert.doesNotMatch(await main(page).innerText(), /No change is recorded/);
    await restore(page, /Changed since/);
    site.memory.holds({ 'size.md': SIZE });
    // A second `memls restore` would go further back.
    await page.goBack();
    await link(page, 'Back to the history').click();
    await heading(page, /edited by memls view/).waitFor();
    assert.doesNotMatch(await main(page).innerText(), /since memls last saw it/);
  });
});

test('a deleted note keeps its history, whether or not the deletion was recorded', async (t) => {
  const site = seenSite(t, { 'size.md': SIZE });
  const deletions = [
    [/Deleted since/, () => fs.rmSync(site.memory.path('size.md'))],
    [/deleted by/, () => {
      fs.rmSync(site.memory.path('size.md'));
      site.writeAsAgent('other.md', note('other', 'The hook sees the deletion.'));
    }],
    [/Deleted since/, () => fs.rmSync(site.memory.root, { recursive: true })],
  ];
  const check = async (page) => {
    for (const [title, remove] of deletions) {
      remove();
      await page.goto(`.${noteAt('size.md')}`);
      await link(page, 'See its history').click();
      await shows(main(page), 'no longer here');
      await shows(section(page, title).first(), /^-Ten workers/);
      await restore(page, title);
      site.memory.holds({ 'size.md': SIZE });
    }
  };
  await inTab(await site.serve(), check, { expected: /status of 404/ });
});

test('a note that was overwritten and then deleted comes back as it was before both', async (t) => {
  const site = seenSite(t, { 'size.md': SIZE });
  site.writeAsAgent('size.md', note('size', 'Overwritten.'));
  fs.rmSync(site.memory.path('size.md'));
  await inTab(await site.serve(), async (page) => {
    await page.goto(`.${noteAt('size.md', 'history')}`);
    await restore(page, /edited by/);
    site.memory.holds({ 'size.md': SIZE });
  });
});

test("the history of a deleted file shows no private text, no secret and no other project's note", async (t) => {
  const tail = ['R7mQ2xVb9L', 'k4TzW8nHc3', 'Yd6FpJ1sGa', '5EuN0o'].join('');
  const notes = {
    'diary.md': note('diary', 'Zelda was late.', { private: true }),
    'key.md': note('key', `Deploy with ${['gh', 'p_', tail].join('')} today.`),
  };
  const site = seenSite(t, notes);
  site.top.write({ 'blog/.keep': '' });
  const [shop, blog] = [await site.serve(), await site.serve([], { cwd: site.top.path('blog') })];
  for (const name of Object.keys(notes)) {
    fs.rmSync(site.memory.path(name));
    const page = await until('the deletion', async () => {
      const { body } = await shop.ask(noteAt(name, 'history'));
      return body.includes('no longer here') && body;
    });
    assert.doesNotMatch(page, new RegExp(`Zelda|${tail}`));
    assert.doesNotMatch((await shop.ask(`/change?do=restore&note=${MEMORY}/${name}`)).body, new RegExp(`Zelda|${tail}`));
    const fromBlog = encodeURIComponent(`../shop/${MEMORY}/${name}`);
    assert.equal((await blog.ask(`/history/${fromBlog}`)).status, 404);
    assert.equal((await blog.ask(`/change?do=restore&note=${fromBlog}`)).status, 409);
  }
  assert.equal((await shop.ask(noteAt('never.md', 'history'))).status, 404);
});
