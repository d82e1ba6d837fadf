// A private home and project in which one agent runs.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

import { Folder } from '../../editors/support/sandbox.mjs';
import { PATIENCE_MS } from '../../editors/support/wait.mjs';
import { claude } from './claude.mjs';
import { codex } from './codex.mjs';
import { copilot } from './copilot.mjs';
import { gemini } from './gemini.mjs';
import { startModel, stringsOf } from './model.mjs';
import { opencode } from './opencode.mjs';

assert.ok(process.env.MEMLS_HOSTS, 'start the tests with tests/hosts/run');
const addresses = Object.values(os.networkInterfaces()).flat();
assert.ok(addresses.every((it) => it.internal), 'there is a network, and no agent is run with one');

const KNOWN_HOSTS = { claude, codex, copilot, gemini, opencode };
/** The agents that were asked for. */
export const HOSTS = process.env.MEMLS_HOSTS.split(' ').map(
  (name) => KNOWN_HOSTS[name] ?? assert.fail(`Unknown agent '${name}': choose from ${Object.keys(KNOWN_HOSTS).join(', ')}.`),
);

export class Session {
  /** Makes a project of `files`, and sets it up with `memls init`. It goes when the test ends. */
  constructor(context, host, files) {
    this.host = host;
    this.top = new Folder(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'memls-'))));
    context.after(() => fs.rmSync(this.top.root, { recursive: true, force: true, maxRetries: 5 }));
    this.home = new Folder(this.top.root, 'home');
    this.project = new Folder(this.top.root, 'shop');
    this.env = {
      HOME: this.home.root,
      CLAUDE_CONFIG_DIR: this.home.path('.claude'),
      PATH: `${this.top.path('bin')}:/usr/bin:/bin`,
      TMPDIR: this.top.path('tmp'),
      LANG: 'C.UTF-8',
      SHELL: '/bin/sh',
    };
    for (const name of ['home', 'shop', 'bin', 'tmp']) fs.mkdirSync(this.top.path(name));
    // A copy, so that a rebuild during the test cannot change it.
    fs.copyFileSync(process.env.MEMLS_BIN, this.top.path('bin/memls'));
    this.project.write(files);
    this.run('git', ['init', '--quiet']);
    this.run('memls', ['init', '--agent', host.name, '--yes']);
  }

  run(command, args, folder = '.') {
    return execFileSync(command, args, { cwd: this.project.path(folder), env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /**
   * Starts the agent, whose model makes `calls` in turn. Returns its `requests`, and as `told` the text that
   * is new in each: `told[0]` is the start, and `told[1]` follows the first call.
   */
  async converse(calls, { folder = '.', prompt = 'Carry on.', flags = [] } = {}) {
    const model = await startModel(this, calls);
    try {
      const { args, env } = this.host.prepare(this, model.url, prompt);
      const program = path.join(import.meta.dirname, '../node_modules', this.host.binary ?? this.host.program ?? `.bin/${this.host.name}`);
      const options = { cwd: this.project.path(folder), env: { ...this.env, ...env }, timeout: PATIENCE_MS };
      const [file, ...script] = this.host.binary ? [program] : [process.execPath, program];
      const running = promisify(execFile)(file, [...script, ...flags, ...args], options);
      running.child.stdin.end();
      const { stderr } = await running;
      assert.ok(model.requests.length > calls.length, `the agent stopped early:\n${stderr}`);
    } finally {
      model.close();
    }
    const strings = model.requests.map(stringsOf);
    const told = strings.map((all, turn) => all.filter((it) => !strings[turn - 1]?.includes(it)).join('\n'));
    return { requests: model.requests, told };
  }
}
