// The command's arguments and output.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { inTab, link, main, shows, until } from './support/browser.mjs';
import { indexed, note } from './support/memory.mjs';
import { Site } from './support/site.mjs';

const ONE = indexed({ 'own.md': note('own', 'Of this project.') });

/** Puts a stand-in for the browser's launcher on the path. Returns a way to read what it was given. */
function fakeBrowser(site) {
  site.top.write({ 'bin/xdg-open': `#!/bin/sh\necho "$@" >>'${site.top.path('opened')}'\n` });
  fs.chmodSync(site.top.path('bin/xdg-open'), 0o755);
  site.env.PATH = `${site.top.path('bin')}:${site.env.PATH}`;
  return () => site.top.read('opened') ?? '';
}

test('the browser is started with a key that works once, and not at all with --no-open', async (t) => {
  const site = new Site(t, ONE);
  const opened = fakeBrowser(site);
  assert.equal((await (await site.serve()).ask('/')).status, 200);
  const server = await site.serve([], { opensBrowser: true });
  assert.match(server.address, /^http:\/\/127\.0\.0\.1:\d+\/\?key=[0-9a-f]{32}$/);
  await until('the browser', () => opened().includes(server.origin) && opened().endsWith('\n'));
  assert.match(opened(), /^\S+\n$/);
  const { origin, search } = new URL(opened().trim());
  assert.equal(origin, server.origin);
  assert.ok(!opened().includes(server.key) && !opened().includes(server.root));

  const [cookie] = (await server.send(`/${search}`)).headers['set-cookie'][0].split(';');
  assert.equal((await server.send(`${server.root}/`, { headers: { cookie } })).status, 200);
  assert.equal((await server.send(`/${search}`)).status, 403);
  for (const use of [1, 2]) assert.equal((await server.send(`/?key=${server.key}`)).status, 303, `use ${use}`);
});

test('--port takes that port, or says that it is taken', async (t) => {
  const site = new Site(t, ONE);
  const first = await site.serve();
  await assert.rejects(site.serve(['--port', first.port]), new RegExp(`exited with 2: .*cannot listen on port ${first.port}`));
  await first.stop();
  const second = await site.serve(['--port', first.port]);
  assert.equal(second.port, first.port);
  assert.notEqual(second.key, first.key);
});

test('PATH names the project, and its actions work from another folder', async (t) => {
  const site = new Site(t, ONE);
  await assert.rejects(site.serve(['nowhere']), /exited with 2: .*nowhere/);
  await inTab(await site.serve(['shop'], { cwd: site.top.root }), async (page) => {
    await link(page, 'own').click();
    await shows(main(page), 'Of this project.');
    await page.getByLabel('Archive, because').fill('Over');
    const before = site.files();
    for (const name of [/Archive/, 'Apply', 'Undo']) await page.getByRole('button', { name }).click();
    await shows(main(page), /^Undone$/);
    assert.deepEqual(site.files(), before);
  });
});

test('--home and --all-projects widen what is shown', async (t) => {
  const site = new Site(t, ONE);
  site.home.write({ '.claude/agent-memory/reviewer/everywhere.md': note('everywhere', 'Of every project.') });
  fs.mkdirSync(site.top.path('blog'));
  site.store(site.top.path('blog')).write(indexed({ 'elsewhere.md': note('elsewhere', 'Of another project.') }));
  const shown = async (...flags) => {
    const server = await site.serve(flags);
    const names = [];
    for (const [, address, name] of (await server.ask('/')).body.matchAll(/href="\/\w+(\/note\/[^"]*)"[^>]*>([^<]*)/g)) {
      assert.match((await server.ask(address)).body, /Of \w+ project\./, address);
      names.push(name);
    }
    return names.sort();
  };
  assert.deepEqual(await shown(), ['own']);
  assert.deepEqual(await shown('--home'), ['everywhere', 'own']);
  assert.deepEqual(await shown('--home', '--all-projects'), ['elsewhere', 'everywhere', 'own']);
  assert.ok((await shown('--all-projects')).includes('elsewhere'));
});
