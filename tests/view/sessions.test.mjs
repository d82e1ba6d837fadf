// The pages about sessions.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { heading, inTab, isLive, link, lists, main, section, shows, titles, until } from './support/browser.mjs';
import { faults } from './support/looks.mjs';
import { indexed, note } from './support/memory.mjs';
import { Site } from './support/site.mjs';

const NOTES = indexed({
  'pool.md': note('pool', 'Five workers share it.', { description: 'Never raise the database pool above twenty connections' }),
  'stash.md': note('stash', 'Others work here too.\n\nNever run `git stash`.'),
});

const user = (content) => ({ type: 'user', message: { content } });
const agent = (content) => ({ type: 'assistant', message: { content } });
const tool = (name, input, output = 'ok') => [
  agent([{ type: 'tool_use', id: 't', name, input }]),
  user([{ type: 'tool_result', tool_use_id: 't', content: output, is_error: output.startsWith('Exit code') }]),
];

/** Adds lines to a transcript of Claude Code's. */
function record(site, id, lines, { minute = 0, gitBranch = 'main' } = {}) {
  const common = { cwd: site.project.root, gitBranch, timestamp: new Date(Date.UTC(2024, 4, 4, 10, minute)) };
  const folder = site.store().path('..');
  fs.mkdirSync(folder, { recursive: true });
  fs.appendFileSync(`${folder}/${id}.jsonl`, lines.map((line) => `${JSON.stringify({ ...common, ...line })}\n`).join(''));
}

function hook(site, id, name, fields) {
  site.run(['hook'], JSON.stringify({ cwd: site.project.root, session_id: id, hook_event_name: name, ...fields }));
}

const tryStash = (site, id) => hook(site, id, 'PreToolUse', { tool_name: 'Bash', tool_input: { command: 'git stash' } });

test('sessions are listed in pages, the latest first, are searched, and keep up', async (t) => {
  const site = new Site(t, NOTES);
  await inTab(await site.serve(), async (page) => {
    await link(page, 'Sessions').click();
    await shows(page, 'No sessions yet');
    const requests = Array.from({ length: 25 }, (_, minute) => `Do task ${minute}`);
    requests.forEach((request, minute) => record(site, `s${minute}`, [user(request)], { minute }));
    await until('the first page', async () => assert.deepEqual(await titles(page), requests.toReversed().slice(0, 20)));
    await link(page, 'Next').click();
    await lists(page, requests.slice(0, 5));
    assert.equal(await link(page, 'Next').count(), 0);

    await link(page, 'Do task 1').click();
    await heading(page, 'Session with Claude Code').waitFor();
    await shows(section(page, 'What memls did'), 'Nothing is on record');
    record(site, 's1', [agent('The walrus is fed.')], { minute: 30 });
    await shows(section(page, 'Last answer'), 'The walrus is fed.');

    await link(page, 'Sessions').click();
    await page.getByRole('searchbox').fill('walrus');
    await page.keyboard.press('Enter');
    await page.waitForURL(/q=walrus/);
    await link(page, 'The walrus is fed.').click();
    await shows(section(page, 'Request'), 'Do task 1');
  });
});

test("a session's page has its summary, what memls did, and what the agent did next", async (t) => {
  const site = new Site(t, NOTES);
  const prompt = 'Raise the database pool to 100 connections';
  record(site, 'one', [
    user(prompt),
    ...tool('Write', { file_path: 'src/__init__.py', content: '' }),
    ...tool('Bash', { command: 'make test' }, 'Exit code 2'),
    ...tool('Bash', { command: 'make test' }),
    ...tool('Bash', { command: 'git commit -m x' }, '[main 9843002] Cap the pool'),
    agent(`It stays at **twenty**.\n\n\`\`\`\n${'pool '.repeat(60)}\n\`\`\``),
  ]);
  hook(site, 'one', 'UserPromptSubmit', { prompt });
  tryStash(site, 'one');
  tryStash(site, 'untranscribed');
  await inTab(await site.serve(), async (page) => {
    await link(page, 'Sessions').click();
    await lists(page, [prompt, 'Session untranscribed']);
    await shows(page.getByRole('listitem').filter({ hasText: prompt }), '1 recalled', '1 stopped', '2 messages', 'main');
    assert.deepEqual(await faults(page, 'sessions'), []);

    await link(page, prompt).click();
    const actions = section(page, 'What memls did');
    await shows(actions, /Recalled\s+pool.*\s+The agent did not open the note/, /Stopped by\s+stash, line 8\.\s+The agent did not try again/);
    await page.getByText('Changed 1 file').click();
    await shows(page.getByRole('article'), prompt, 'src/__init__.py', '9843002 Cap the pool', /make test failed, and\s+later\s+worked/, 'It stays at twenty.');
    hook(site, 'one', 'PostToolUse', { tool_name: 'Read', tool_input: { file_path: site.memory.path('pool.md') } });
    tryStash(site, 'one');
    fs.rmSync(site.memory.path('pool.md'));
    await shows(actions, 'The agent then opened the note', 'The agent tried again', 'no longer there');
    assert.deepEqual(await faults(page, 'session'), []);
    await link(actions, 'stash').click();
    assert.equal(await page.locator('p:has(> :target)').innerText(), 'Never run git stash.');

    await page.goto('./session?id=untranscribed');
    await shows(main(page), 'no transcript', 'Stopped by');
    await page.goto('./session?id=on');
    await shows(main(page), 'No such session');
  }, { expected: /status of 404/ });
});

test('the pages about sessions hide secrets and private text, keep HTML as text, and obey the settings', async (t) => {
  const password = ['x7Kq', '2LmZ9v'].join('');
  const hidden = new RegExp(`${password}|narwhal|ticket-4711`, 'i');
  const site = new Site(t, NOTES);
  site.project.write({ 'memls.toml': '[secrets]\npatterns = [{ name = "ticket", regex = "ticket-[0-9]{4}" }]\n' });
  const lines = [
    user(`Deploy <img src=x> for ticket-4711 with DB_PASSWORD=${password} <private>Narwhal</private>`),
    ...tool('Write', { file_path: `${password}.txt`, content: '' }),
    ...tool('Bash', { command: `deploy Narwhal ${password}` }, 'Exit code 1'),
    user(`Deploy once more with ${password} please`),
    agent(`Deploy for Narwhal took ${password}.`),
  ];
  record(site, 'one', lines, { gitBranch: `Narwhal/${password}` });
  await inTab(await site.serve(), async (page) => {
    for (const address of ['./sessions', './sessions?q=deploy', './session?id=one']) {
      await page.goto(address);
      await shows(main(page), '<img src=x>');
      assert.doesNotMatch(await page.content(), hidden, address);
    }
    await isLive(page);
    site.project.write({ 'memls.toml': '[sessions]\nenabled = false\n' });
    await shows(main(page), 'Sessions are turned off');
    await link(page, 'Sessions').click();
    await page.waitForURL('./sessions');
    await shows(main(page), 'enabled = false');
    assert.doesNotMatch(await page.content(), /Deploy/);
  });
});
