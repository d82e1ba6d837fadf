import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { note, REPAIRED } from './support/memory.mjs';
import { EDITORS, picture, provided, Sandbox, steps } from './support/sandbox.mjs';
import { until } from './support/wait.mjs';

test('Helix', async (context) => {
  const box = new Sandbox();
  const { memory } = box;
  const socket = ['-u', '-S', box.top.path('tmux')];
  const tmux = (...args) => box.run('tmux', [...socket, ...args]);
  const press = (...keys) => tmux('send-keys', ...keys);
  const screen = () => tmux('capture-pane', '-p');
  const sees = (pattern) => until(String(pattern), () => assert.match(screen(), pattern));
  const loses = (pattern) => until(`the end of ${pattern}`, () => assert.doesNotMatch(screen(), pattern));
  const command = (line) => press(`:${line}`, 'Enter');
  context.after(() => box.close());
  const step = steps(context, (name) => {
    const file = picture(`helix-${name}.txt`);
    if (file) fs.writeFileSync(file, screen());
  });

  /** Goes to the first diagnostic, and takes the first code action, which must be `title`. */
  async function fix(title) {
    press('[', 'D', 'Space', 'a');
    await sees(new RegExp(title));
    press('Enter');
    await loses(/●/);
  }

  async function save(file) {
    command('write-all');
    await until(`the right bytes in ${file}`, () => memory.holds(REPAIRED, [file]));
  }

  await step('shows a finding once', async () => {
    const shipped = fs.readFileSync(path.join(EDITORS, 'helix/languages.toml'), 'utf8');
    memory.write({ 'long.md': note('long', '"A long note"', [], 'Too long. '.repeat(1000)) });
    box.home.write({
      // With its example setting switched on.
      '.config/helix/languages.toml': shipped.replace('# config.', 'config.'),
      '.config/helix/config.toml': '[editor]\ngutters = ["diagnostics", "line-numbers", "spacer"]\nstatusline.right = []\n',
    });
    // In the foreground, the tmux server is a child that the sandbox can end, and Helix ends with it.
    box.start('tmux', [...socket, '-f', '/dev/null', '-D']);
    await until('tmux', () => tmux('-N', 'list-sessions'));
    tmux('new-session', '-d', '-x', '140', '-y', '40', provided('MEMLS_TOOLS', 'helix/bin/hx'), memory.path('staging.md'));
    await sees(/● +7 /);
    press('[', 'D');
    await sees(/postgres-conn/);
    assert.equal(screen().match(/postgres-conn/g).length, 1);
  });

  await step('lists the findings of closed files, but none of a rule that its settings turn off', async () => {
    press('Space', 'D');
    await sees(/unquoted-description/);
    assert.doesNotMatch(screen(), /body-over-budget/);
    press('Escape');
    await loses(/unquoted-description/);
  });

  await step('redacts a secret', async () => {
    await fix('Redact the secret');
    await save('staging.md');
  });

  await step('adds superseded_by to the other note', async () => {
    command(`open ${memory.path('weekly.md')}`);
    await sees(/● +5 supersedes/);
    await fix('Add superseded_by to daily.md');
    await save('daily.md');
  });

  await step('accepts a completion', async () => {
    command(`open ${memory.path('patterns.md')}`);
    await sees(/@category: pattern/);
    press('4G', 'f', ':', 'l', 'l', 'e', 'c', 'bu');
    // The finding's message has the word too, and may come first. Only the menu gives the item's kind.
    await sees(/bugfix +enum_member/);
    press('Tab', 'Enter');
    await sees(/@category: bugfix -->/);
    // A key right after Escape would be read as Alt with that key.
    press('Escape');
    await sees(/ NOR /);
    await save('patterns.md');
  });

  await step('searches in the symbol picker when no name matches', async () => {
    press('Space', 'S', 'starving exports');
    await sees(/pool +Ten starved/);
  });
});
