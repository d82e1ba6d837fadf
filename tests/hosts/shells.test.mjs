// The hook commands that a project commits, in each shell that a colleague's agent may run them with.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { stringsOf } from './support/model.mjs';
import { Session } from './support/session.mjs';

const TOKEN = ['ghp', 'R7kq2LmX9vTb4NcW8yHd3FgJ6sPz1AeU5oKi'].join('_');
const SHELLS = {
  sh: ['/bin/sh', '-c'],
  bash: ['/bin/bash', '-c'],
  PowerShell: [process.env.MEMLS_POWERSHELL, '-NoProfile', '-NonInteractive', '-Command'],
};
const PLUGIN = JSON.parse(fs.readFileSync(new URL('../../editors/claude-code/hooks/hooks.json', import.meta.url), 'utf8'));

const commandIn = (items) => stringsOf(items).find((text) => text.includes('memls hook'));

for (const [name, [program, ...options]] of Object.entries(SHELLS)) {
  test(`the committed commands run in ${name}`, async (context) => {
    const session = new Session(context, { name: 'claude,gemini' }, { 'memory/MEMORY.md': `Log in with ${TOKEN}.\n` });
    const hooksIn = (file) => JSON.parse(session.project.read(file)).hooks;
    const claude = commandIn(hooksIn('.claude/settings.json').PreToolUse);
    const gemini = commandIn(hooksIn('.gemini/settings.json').BeforeTool);
    const pluginStart = commandIn(PLUGIN.hooks.SessionStart);

    function run(command, event, tool) {
      const input = JSON.stringify({ hook_event_name: event, tool_name: tool, tool_input: { file_path: 'memory/é.md', content: TOKEN } });
      const env = { ...session.env, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1', POWERSHELL_TELEMETRY_OPTOUT: '1' };
      const result = spawnSync(program, [...options, command], { cwd: session.project.root, env, input, encoding: 'utf8' });
      assert.equal(result.status, 0, result.stderr);
      return result;
    }

    await context.test('with memls, the reply is all that is printed', () => {
      assert.equal(commandIn(PLUGIN.hooks.PreToolUse), claude);
      assert.equal(JSON.parse(run(claude, 'PreToolUse', 'Write').stdout).hookSpecificOutput.permissionDecision, 'deny');
      assert.match(JSON.parse(run(gemini, 'BeforeTool', 'write_file').stdout).reason, /memory\/é\.md:1 \[secret\]/);
      assert.match(JSON.parse(run(pluginStart, 'SessionStart').stdout).hookSpecificOutput.additionalContext, /\[secret\]/);
      if (name === 'PowerShell') {
        // On Windows, Cursor pipes the payload to the command within a script block.
        assert.match(run(`[Console]::In.ReadToEnd() | & { $input | ${claude} }`, 'PreToolUse', 'Write').stdout, /"deny"/);
      }
    });
    await context.test('without memls they succeed, and only the plugin says so', () => {
      fs.rmSync(session.top.path('bin/memls'));
      assert.equal(run(claude, 'PreToolUse', 'Write').stdout, '');
      // Gemini CLI shows its user the standard error of a hook.
      assert.equal(run(gemini, 'BeforeTool', 'write_file').output.join(''), '');
      assert.match(JSON.parse(run(pluginStart, 'SessionStart').stdout).systemMessage, /memls is not on PATH/);
    });
  });
}
