// The timeline lists what was written under the day on which it was written.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { heading, inTab, isLive, lists, main, shows, until } from './support/browser.mjs';
import { indexed, manyNotes, note } from './support/memory.mjs';
import { Site } from './support/site.mjs';

function commitAll(site, day) {
  site.git(['add', '--all']);
  site.git(['commit', '--message', 'Notes'], day);
}

function hasDays(page, expected) {
  const days = () => main(page).getByRole('heading', { level: 2 }).allTextContents();
  return until('the days', async () => assert.deepEqual(await days(), expected));
}

test('the notes that a pull or a branch switch brings keep their days', async (t) => {
  const site = new Site(t, manyNotes(1000));
  site.git(['switch', '--create', 'mine']);
  commitAll(site, '2024-01-01');
  site.git(['switch', '--create', 'theirs']);
  site.memory.write({ 'pulled.md': note('pulled', 'From a teammate.'), 'fact-07.md': note('fact-07', 'Reworded.') });
  commitAll(site, '2024-03-05');
  site.git(['switch', 'mine']);
  await inTab(await site.serve(), async (page) => {
    await isLive(page);
    await hasDays(page, ['1 January 2024']);
    // Git writes the files before it moves HEAD. This merge stops in between, as one does while its message is edited.
    site.git(['merge', '--no-ff', '--no-commit', 'theirs']);
    await hasDays(page, ['Today', '1 January 2024']);
    site.git(['commit', '--no-edit'], '2024-06-01');
    await hasDays(page, ['5 March 2024', '1 January 2024']);
    site.git(['switch', '--detach', 'HEAD~']);
    await hasDays(page, ['1 January 2024']);
    site.git(['switch', 'theirs']);
    await hasDays(page, ['5 March 2024', '1 January 2024']);
  });
});

test('search too gives a pulled note its day, once the merge is finished', async (t) => {
  const site = new Site(t, manyNotes(1));
  site.git(['switch', '--create', 'mine']);
  commitAll(site, '2024-01-01');
  site.git(['switch', '--create', 'theirs']);
  site.memory.write({ 'pulled.md': note('pulled', 'From a teammate.') });
  commitAll(site, '2024-03-05');
  site.git(['switch', 'mine']);
  site.git(['merge', '--no-ff', '--no-commit', 'theirs']);
  await inTab(await site.serve(), async (page) => {
    await page.goto('./search?until=2024-03-05');
    await lists(page, ['fact-00']);
    site.git(['commit', '--no-edit'], '2024-06-01');
    await lists(page, ['fact-00', 'pulled']);
  });
});

test('an adopted note keeps its day', async (t) => {
  const site = new Site(t);
  const stranded = site.strand();
  const written = new Date('2024-02-03T12:00:00');
  fs.utimesSync(stranded.path('tiles.md'), written, written);
  site.run(['adopt', stranded.root]);
  await inTab(await site.serve(), async (page) => {
    await lists(page, ['tiles']);
    await hasDays(page, ['3 February 2024']);
  });
});

test('at midnight an open page turns Today into Yesterday', async (t) => {
  const site = new Site(t);
  let wasOpenAtMidnight = false;
  // A slow machine needs more time to open the page.
  for (let lead = 3000; !wasOpenAtMidnight; lead *= 2) {
    const midnight = new Date(Date.now() + lead);
    // A time zone is named by how far it is behind UTC.
    site.env.TZ = `AAA${midnight.toISOString().slice(11, 19)}`;
    site.memory.write(manyNotes(1));
    await inTab(await site.serve(), async (page) => {
      await isLive(page);
      wasOpenAtMidnight = midnight - Date.now() > 1500;
      if (!wasOpenAtMidnight) return;
      await heading(page, 'Today').waitFor();
      await heading(page, 'Yesterday').waitFor();
    });
  }
});

test('a fact that is written into MEMORY.md is listed, and its entries are not', async (t) => {
  const notes = manyNotes(1);
  const site = new Site(t, indexed(notes));
  const writeIndex = (facts) => site.memory.write({ 'MEMORY.md': indexed(notes, facts)['MEMORY.md'] });
  const server = await site.serve();
  await inTab(server, async (page) => {
    await lists(page, ['fact-00']);
    writeIndex('- Staging is reset on Mondays. <private>Ask Zelda.</private>\n');
    await lists(page, ['MEMORY.md', 'fact-00']);
    await shows(main(page), 'Added', /^changed$/, 'Staging is reset on Mondays.');
    assert.doesNotMatch(await page.content(), /Zelda/);
  });
  await server.stop();
  await inTab(await site.serve(), async (page) => {
    await shows(main(page), 'Ends with', 'Staging is reset on Mondays.');
    writeIndex('- Deploys need two approvals.\n- Staging is reset on Mondays. <private>Ask Zelda.</private>\n');
    await shows(main(page), 'Added', 'Deploys need two approvals.');
    assert.doesNotMatch(await main(page).innerText(), /Mondays/);
    writeIndex('  - Never migrate the replica.\n\n#412 is blocked.\n');
    await shows(main(page), 'Never migrate the replica.', '#412 is blocked.');
  });
});
