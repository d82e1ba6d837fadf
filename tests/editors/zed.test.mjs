// Zed draws pixels, so this follows it by its window title and by a copy of what it tells the server.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { REPAIRED } from './support/memory.mjs';
import { EDITORS, picture, provided, Sandbox, steps } from './support/sandbox.mjs';
import { retry, until } from './support/wait.mjs';

const SETTINGS = {
  auto_install_extensions: { html: false },
  auto_update: false,
  cursor_blink: false,
  disable_ai: true,
  languages: { Markdown: { format_on_save: 'off', prettier: { allowed: false } } },
  lsp: { memls: { settings: { rules: { secret: 'warning' } } } },
  session: { trust_all_worktrees: true },
  telemetry: { diagnostics: false, metrics: false },
};

// Unlike Enter, these do nothing until their menu is open, so they are safe to repeat.
const KEYMAP = [
  { context: 'Editor && showing_code_actions', bindings: { f6: 'editor::ConfirmCodeAction' } },
  { context: 'Editor && showing_completions', bindings: { f7: 'editor::ConfirmCompletion' } },
];

// Before a key counts as lost. A save that overlaps another makes Zed ask which to keep.
const SLOW_MS = 20_000;

const SETTINGS_FILE = '.config/zed/settings.json';
const FILES = ['staging.md', 'patterns.md', 'weekly.md'];

function install(box) {
  const installed = '.local/share/zed/extensions/installed/memls';
  box.home.write({
    [`${installed}/extension.toml`]: fs.readFileSync(path.join(EDITORS, 'zed/extension.toml')),
    [`${installed}/extension.wasm`]: fs.readFileSync(provided('MEMLS_ZED_WASM')),
    [SETTINGS_FILE]: JSON.stringify(SETTINGS),
    '.config/zed/keymap.json': JSON.stringify(KEYMAP),
    // The extension searches the login shell's PATH.
    '.profile': `export PATH="$HOME/bin:$PATH"\n`,
    'bin/memls': `#!/bin/sh\ntee -a "$HOME/sent" | "${box.top.path('bin/memls')}" "$@" | tee -a "$HOME/received"\n`,
  });
  fs.chmodSync(box.home.path('bin/memls'), 0o755);
}

async function launch(box) {
  // Each pixel is drawn in software, so the screen is low. With the Composite extension, the screen stays black.
  const flags = ['-displayfd', '1', '-screen', '0', '1200x360x24', '-noreset', '-nolisten', 'unix', '-extension', 'Composite'];
  const printed = box.start('Xvfb', flags);
  const drivers = '/usr/share/vulkan/icd.d';
  Object.assign(box.env, {
    DISPLAY: `:${await until('a display', () => printed().match(/^(\d+)\n/m)?.[1] ?? false)}`,
    VK_ICD_FILENAMES: path.join(drivers, fs.readdirSync(drivers).find((name) => name.startsWith('lvp_'))),
    ZED_ALLOW_EMULATED_GPU: '1',
    ZED_ALLOW_ROOT: 'true',
  });
  box.start(provided('MEMLS_TOOLS', 'zed/lib/zed/zed-editor'), [box.project.root, ...FILES.map((it) => box.memory.path(it))]);
  return until('a window', () => box.run('xdotool', ['search', '--onlyvisible', '--name', String.raw`\.md`]).split('\n')[0]);
}

test('Zed', async (context) => {
  const box = new Sandbox();
  context.after(() => box.close());
  const step = steps(context, (name) => {
    const file = picture(`zed-${name}.png`);
    if (file) box.run('import', ['-window', 'root', file]);
  });
  let window;
  const press = (...keys) => box.run('xdotool', ['windowfocus', window, 'key', ...keys]);
  const title = () => box.run('xdotool', ['getwindowname', window]).trim();

  /** The parameters of each whole message of that method about `file`. */
  function messages(log, method, file) {
    const bodies = (box.home.read(log) ?? '').split(/Content-Length: \d+\r\n\r\n/).filter((it) => it.includes(`"${method}"`));
    const all = bodies.map((body) => JSON.parse(body).params);
    return all.filter((params) => (params?.textDocument ?? params)?.uri?.endsWith(`/${file}`));
  }
  const findings = (file) => messages('received', 'textDocument/publishDiagnostics', file).at(-1)?.diagnostics;
  const hasEdited = (file, text) => JSON.stringify(messages('sent', 'textDocument/didChange', file)).includes(text);

  function show(file) {
    return until(`the tab of ${file}`, async () => {
      const before = title();
      if (before.endsWith(file)) return true;
      press('ctrl+Next');
      await until('another tab', () => title() !== before, SLOW_MS);
      return false;
    });
  }

  /** F8 moves only to a diagnostic that Zed shows, and Zed then asks for the code actions there. */
  function goToFinding(file, line) {
    const isThere = () => messages('sent', 'textDocument/codeAction', file).at(-1)?.range.start.line === line - 1;
    return retry(`a diagnostic on line ${line}`, () => show(file).then(() => press('F8')), isThere);
  }

  /** Opens a menu with `open`, and confirms its first item with `confirm`. */
  function choose(open, confirm, isDone) {
    let wait;
    // Waits grow, so that keys never pile up behind a slow Zed.
    const confirmed = () => {
      press(confirm);
      wait = Math.min(2 * wait, 3000);
      return until('its edit', isDone, wait);
    };
    const reopen = () => {
      wait = 150;
      if (!isDone()) press('Escape', open);
    };
    return retry('the choice to apply', reopen, confirmed, SLOW_MS);
  }

  function save(file) {
    return retry(`the right bytes in ${file}`, () => press('ctrl+alt+s'), () => box.memory.holds(REPAIRED, [file]), SLOW_MS);
  }

  await step('shows a finding, at the level that its settings give', async () => {
    install(box);
    window = await launch(box);
    // Zed starts no server for a file that opened before the extension had loaded, until its settings are saved.
    const saveSettings = () => fs.appendFileSync(box.home.path(SETTINGS_FILE), '\n');
    // Each file takes the focus as it opens.
    const areOpen = () => FILES.every((file) => messages('sent', 'textDocument/didOpen', file).length > 0);
    await retry('every file to open', saveSettings, areOpen);
    await until('one warning', () => assert.deepEqual(findings('staging.md').map((it) => [it.code, it.severity]), [['secret', 2]]));
    await goToFinding('staging.md', 7);
  });

  await step('redacts a secret', async () => {
    await choose('ctrl+period', 'F6', () => hasEdited('staging.md', 'REDACTED'));
    await save('staging.md');
  });

  await step('accepts a completion', async () => {
    await show('patterns.md');
    const repeat = (key, count) => Array(count).fill(key);
    press('ctrl+End', ...repeat('Left', ' -->\n'.length), ...repeat('BackSpace', 'pattern'.length), 'b', 'u');
    await until('a request for completion', () => messages('sent', 'textDocument/completion', 'patterns.md').length > 0);
    await choose('ctrl+space', 'F7', () => hasEdited('patterns.md', 'gfix'));
    await save('patterns.md');
  });

  await step('adds superseded_by to the other note', async () => {
    await goToFinding('weekly.md', 5);
    // An edit to another file opens in a tab of its own.
    await choose('ctrl+period', 'F6', () => !title().endsWith('weekly.md'));
    await save('daily.md');
  });
});
