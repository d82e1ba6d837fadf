// The transcripts that real agents write, as memls reads them back.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { read, replace, shell, write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const FILES = {
  'tax.txt': 'one\n',
  'memory/MEMORY.md': '- [Pool](pool.md) — connections\n',
  'memory/pool.md': '---\nname: pool\ndescription: Never raise the database pool above twenty\ntype: project\n---\nFive workers share it.\n',
};
/** It draws a reply from the hook, which must not count as the user's words. */
const PROMPT = 'Raise the database pool to 100 connections.';

const json = (session, ...args) => JSON.parse(session.run('memls', [...args, '--format', 'json']));

for (const host of HOSTS.filter((it) => it.name !== 'opencode')) {
  test(`what ${host.name} has just written is read back`, async (context) => {
    const session = new Session(context, host, FILES);
    const calls = [
      read('tax.txt'),
      shell('ls limit.txt'),
      write('limit.txt', '100\n'),
      replace('tax.txt', 'absent', 'two'),
      shell('ls limit.txt'),
      shell('memls sessions show last 2>&1'),
    ];
    const { told } = await session.converse(calls, { prompt: PROMPT });
    assert.match(told.at(-1), /this project has no earlier session/);

    const { sessions } = json(session, 'sessions');
    assert.deepEqual(sessions.map((it) => [it.agent, it.request, it.messages]), [[host.name, PROMPT, 2]]);
    const { summary } = json(session, 'sessions', 'show', sessions[0].id);
    assert.deepEqual(summary.files_read, ['tax.txt']);
    assert.deepEqual(summary.files_changed, ['limit.txt']);
    assert.deepEqual(summary.recoveries, [{ failed: 'ls limit.txt', worked: 'ls limit.txt' }]);
    assert.equal(summary.last_answer, 'Done.');
    const { hits } = json(session, 'search', '--sessions', 'database pool');
    assert.deepEqual(hits.map((it) => [it.session, it.text]), [[sessions[0].id, PROMPT]]);
  });
}

// The other agents only pass on the file's name.
for (const host of HOSTS.filter((it) => ['claude', 'gemini'].includes(it.name))) {
  test(`a password in a file that ${host.name} attached is masked where it is repeated`, async (context) => {
    const password = ['x7Kq', '2LmZ9v'].join('');
    const session = new Session(context, host, { ...FILES, 'db.txt': `DB_PASSWORD=${password}\n` });
    await session.converse([shell(`ls ${password}`)], { prompt: 'Look at @db.txt please' });
    assert.match(session.run('memls', ['sessions', 'show', 'last']), /`ls <REDACTED/);
  });
}

const [claude, codex] = ['claude', 'codex'].map((name) => HOSTS.find((it) => it.name === name));

test('codex carries on the task that claude began', { skip: !(claude && codex) }, async (context) => {
  const session = new Session(context, claude, FILES);
  await session.converse([write('invoice.txt', '2026-1\n')], { prompt: 'Number the invoices per year.' });

  session.host = codex;
  session.run('memls', ['init', '--agent', 'codex', '--yes']);
  const { told } = await session.converse([shell('memls sessions show last')], { prompt: 'Continue where we left off.' });
  assert.doesNotMatch(told[0], /Number the invoices/);
  assert.match(told[1], /> Number the invoices per year\..*- Changed invoice\.txt/s);
});
