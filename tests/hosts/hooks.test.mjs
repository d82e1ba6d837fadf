// The hooks that `memls init` sets up, as real agents run them.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { replace, shell, write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const TOKEN = ['ghp', 'R7kq2LmX9vTb4NcW8yHd3FgJ6sPz1AeU5oKi'].join('_');
const note = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\ntype: project\n---\n${body}\n`;
const MEMORY = {
  'memory/MEMORY.md': '- [Pool](pool.md) — connections\n',
  'memory/pool.md': note('pool', 'Connections', 'Twenty.'),
};

for (const host of HOSTS) {
  test(`${host.name} runs the hooks`, async (context) => {
    const session = new Session(context, host, {
      ...MEMORY,
      'memory/old.md': note('old', 'Then: daily', 'Text.'),
      'memls.toml': '[hook]\nrecap = true\n',
    });
    const faulty = note('deploy', 'Now: weekly', 'On Mondays.');
    const { told } = await session.converse([
      write('memory/login.md', note('login', 'How to log in', `Use ${TOKEN}.`)),
      // Gemini CLI looks for a file that is named without its folder.
      replace(host.name === 'gemini' ? 'pool.md' : 'memory/pool.md', 'Twenty.', `Twenty, with ${TOKEN}.`),
      write('memory/deploy.md', faulty),
      // Three new files count as real work, after which a recap is due.
      shell('echo a > a.txt && echo b > b.txt && echo c > c.txt && memls search twenty'),
    ]);

    await context.test('the session starts with the errors in memory', () => {
      assert.match(told[0], /memory\/old\.md:3 error \[unquoted-description\]/);
    });
    await context.test('a secret in a new note is stopped, and the model is told why', () => {
      assert.equal(session.project.read('memory/login.md'), undefined);
      assert.match(told[1], /memls stopped this write.*\n- memory\/login\.md:6 \[secret\]/);
    });
    await context.test('a secret in an edit is stopped', () => {
      session.project.holds(MEMORY);
      assert.match(told[2], /memls stopped this write.*\n- memory\/pool\.md:6 \[secret\]/);
    });
    await context.test('a faulty note is saved, and its repair reaches the model', () => {
      session.project.holds({ 'memory/deploy.md': faulty });
      assert.match(told[3], /Repair: in memory\/deploy\.md, make line 3: description: "Now: weekly"/);
    });
    await context.test('the agent can run memls itself', () => {
      assert.match(told[4], /memory\/pool\.md/);
    });
    await context.test('a recap is asked for, once', { skip: host.lacksStopHook }, () => {
      assert.match(told[5], /memls new recap/);
      assert.equal(told.length, 6);
    });
  });

  test(`${host.name} hears what it lost, and restores it`, async (context) => {
    const steps = Array.from({ length: 30 }, (_, at) => `Step ${at} of the deployment is done by hand.`).join('\n');
    const files = {
      ...MEMORY,
      'memory/MEMORY.md': `${MEMORY['memory/MEMORY.md']}- [Deploy](deploy.md) — by hand\n`,
      'memory/deploy.md': note('deploy', 'By hand', steps),
    };
    const session = new Session(context, host, files);
    const { told } = await session.converse([
      write('memory/deploy.md', note('deploy', 'By hand', 'Fixed it.')),
      shell('memls restore memory/deploy.md'),
      shell('mv memory/pool.md pool.txt'),
      shell('memls restore memory/pool.md'),
      shell("echo '[Runbook](gone.md)' > memory/new.md"),
    ]);

    await context.test('an overwrite is reported with the command that restores it', () => {
      assert.match(told[1], /memory\/deploy\.md lost 30 of its 30 lines.*`memls restore memory\/deploy\.md --at \d+`/);
    });
    await context.test('so is a note that a command took away', () => {
      assert.match(told[3], /memory\/pool\.md was deleted.*`memls restore memory\/pool\.md --at \d+`/);
    });
    await context.test('both come back, and that is no news', () => {
      session.project.holds(files);
      assert.doesNotMatch(told[2] + told[4], /gone from memory|memls found/);
    });
    await context.test('a note that a command wrote is checked', () => {
      assert.match(told[5], /memory\/new\.md:1 warning \[broken-link\]/);
    });
    await context.test('the turn ends with nothing told again', () => {
      assert.equal(told.length, 6);
    });
  });

  test(`${host.name} still writes for a colleague who has no memls`, async (context) => {
    const session = new Session(context, host, MEMORY);
    fs.rmSync(session.top.path('bin/memls'));
    await session.converse([write('memory/tabs.md', 'Use tabs.\n')]);
    session.project.holds({ 'memory/tabs.md': 'Use tabs.\n' });
  });
}
