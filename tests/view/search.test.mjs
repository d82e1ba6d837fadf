// Search says how far it can be trusted, and agrees with the timeline.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { PATIENCE_MS } from '../editors/support/wait.mjs';
import { inTab, isLive, lists, main, shows } from './support/browser.mjs';
import { indexed, manyNotes, note, numbered, recap } from './support/memory.mjs';
import { projectWithModel } from './support/model.mjs';
import { Site } from './support/site.mjs';

const typeMenu = (page) => page.getByRole('search').getByLabel(/^\s*Type\b/);

/** Notes of ten long passages each, so that the model needs far more time for them than the disk does. */
function longNotes(count) {
  const body = (name) => Array.from({ length: 10 }, (_, part) => `## Part ${part}\n\n${`Remember ${name}, part ${part}. `.repeat(20)}`).join('\n\n');
  const names = Array.from({ length: count }, (_, number) => numbered(number));
  return Object.fromEntries(names.map((name) => [`${name}.md`, note(name, body(name))]));
}

test('while notes are being indexed it says so, and updates when that is done', async (t) => {
  const deadline = Date.now() + PATIENCE_MS;
  let wasPartial = false;
  // A fast machine needs more notes. They are all there before the server starts, or it could index them as they come.
  for (let count = 250; !wasPartial; count *= 2) {
    assert.ok(Date.now() < deadline, 'no search was said to be partial');
    const site = new Site(t, longNotes(count));
    site.project.write(projectWithModel());
    await inTab(await site.serve(), async (page) => {
      // A page fetches itself once when it connects. After that, only the end of the indexing can update it.
      const fetched = page.waitForResponse((reply) => reply.request().resourceType() === 'fetch' && reply.url().includes('/search'));
      await page.goto('./search?q=remember');
      const html = await (await fetched).text();
      wasPartial = html.includes('still being indexed');
      assert.equal(html.includes('the best first'), !wasPartial);
      await shows(main(page), 'the best first');
    });
  }
});

test('it answers as you type after a mistake in the settings is mended', async (t) => {
  const site = new Site(t, indexed(manyNotes(2)));
  const check = async (page) => {
    await page.goto('./search');
    await isLive(page);
    site.project.write({ 'memls.toml': '[search\n' });
    await shows(main(page), 'could not be read');
    site.project.write({ 'memls.toml': '' });
    await page.getByRole('searchbox').fill('zeppelin');
    await shows(main(page), 'Nothing matches');
  };
  await inTab(await site.serve(), check, { expected: /status of 500/ });
});

test('the types are those of the timeline, and a new one joins the menu', async (t) => {
  const site = new Site(t, {
    ...indexed({ 'loud.md': note('loud', 'One.', { type: 'Feedback' }), 'soft.md': note('soft', 'Two.', { type: 'feedback' }) }),
    ...recap(),
  });
  site.project.write({ 'docs/adr/0001-use-postgres.md': '# Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nPostgres.\n' });
  const byType = { decision: ['Use Postgres'], feedback: ['loud', 'soft'], recap: ['Blank tiles'] };
  await inTab(await site.serve(), async (page) => {
    for (const [type, notes] of Object.entries(byType)) {
      const rows = page.getByRole('listitem').filter({ has: page.getByText(type, { exact: true }) });
      assert.deepEqual((await rows.locator('.title').allTextContents()).sort(), notes);
    }
    await page.goto('./search');
    assert.deepEqual(await typeMenu(page).getByRole('option').allTextContents(), ['Any', ...Object.keys(byType)]);
    for (const [type, notes] of Object.entries(byType)) {
      await typeMenu(page).selectOption(type);
      await lists(page, notes);
    }
    site.memory.write({ 'guide.md': note('guide', 'Three.', { type: 'howto' }) });
    await typeMenu(page).getByRole('option', { name: 'howto' }).waitFor({ state: 'attached' });
    assert.equal(await typeMenu(page).inputValue(), 'recap');
  });
});

test("the dates are the timeline's, for a note that gives none too", async (t) => {
  const site = new Site(t, indexed({ ...manyNotes(2), 'dated.md': note('dated', 'One.', { date: '2024-05-02' }) }));
  site.date('fact-00.md', '2024-05-01');
  site.date('fact-01.md', '2024-05-02');
  await inTab(await site.serve(), async (page) => {
    const day = page.locator('section').filter({ hasText: '2 May 2024' });
    assert.deepEqual((await day.locator('.title').allTextContents()).sort(), ['dated', 'fact-01']);
    await page.goto('./search?since=2024-05-02&until=2024-05-02');
    await lists(page, ['dated', 'fact-01']);
  });
});
