// A private home and project for one test, and the servers that it starts there.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';

import { Folder } from '../../editors/support/sandbox.mjs';
import { until } from '../../editors/support/wait.mjs';
import { MEMORY, note } from './memory.mjs';

const MEMLS = process.env.MEMLS_BIN;
assert.ok(MEMLS, 'MEMLS_BIN is not set: start the tests with tests/view/run');

/** The address of a note of the project's memory folder. */
export const noteAt = (name, page = 'note') => `/${page}/${MEMORY}/${name}`;

export class Site {
  #servers = [];

  /** `files` go into the project's memory folder. All is removed when the test `t` ends. */
  constructor(t, files = {}) {
    this.top = new Folder(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'memls-'))));
    this.home = new Folder(this.top.root, 'home');
    this.project = new Folder(this.top.root, 'shop');
    this.memory = new Folder(this.project.root, MEMORY);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home.root,
      CLAUDE_CONFIG_DIR: this.home.path('.claude'),
      XDG_CONFIG_HOME: this.home.path('.config'),
      XDG_DATA_HOME: this.top.path('data'),
      XDG_CACHE_HOME: this.top.path('cache'),
      XDG_STATE_HOME: this.top.path('state'),
    };
    fs.mkdirSync(this.home.root);
    execFileSync('git', ['init', '--quiet', this.project.root], { env: this.env });
    this.memory.write(files);
    t.after(async () => {
      await Promise.all(this.#servers.map((server) => server.stop()));
      fs.rmSync(this.top.root, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  run(args, input = '') {
    return execFileSync(MEMLS, args, { cwd: this.project.root, env: this.env, input, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Runs git in the project. A commit is dated at noon on `day`. */
  git(args, day = '2024-01-01') {
    const options = { cwd: this.project.root, env: { ...this.env, GIT_AUTHOR_DATE: `${day}T12:00:00` }, stdio: 'pipe' };
    execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', ...args], options);
  }

  /** Starts `memls view`, and returns once it has printed its address. */
  async serve(args = [], { cwd = this.project.root, opensBrowser = false } = {}) {
    const server = new Server(spawn(MEMLS, ['view', ...(opensBrowser ? [] : ['--no-open']), ...args], { cwd, env: this.env }));
    this.#servers.push(server);
    await server.started();
    return server;
  }

  /** Writes a note as an agent does, between two calls of the hook, so that the history has the change. */
  writeAsAgent(name, content) {
    const event = { cwd: this.project.root, tool_name: 'Write', tool_input: { file_path: this.memory.path(name), content } };
    this.run(['hook'], JSON.stringify({ ...event, hook_event_name: 'PreToolUse' }));
    this.memory.write({ [name]: content });
    this.run(['hook'], JSON.stringify({ ...event, hook_event_name: 'PostToolUse' }));
  }

  /** Sets when a note last changed: at noon on that day. */
  date(name, day) {
    const noon = new Date(`${day}T12:00:00`);
    fs.utimesSync(this.memory.path(name), noon, noon);
  }

  /** Where Claude Code keeps the memory of the project at `root`. */
  store(root = this.project.root) {
    return new Folder(this.home.root, '.claude/projects', root.replace(/[^a-z0-9]/gi, '-'), 'memory');
  }

  /** Leaves memory behind, as if the project had been moved here from another folder. */
  strand(body = 'Tiles are cached for a day.') {
    const old = this.top.path('old/shop');
    const store = this.store(old);
    store.write({
      'MEMORY.md': '- [Tiles](tiles.md) — cached\n',
      'tiles.md': note('tiles', body),
      '../one.jsonl': `${JSON.stringify({ cwd: old })}\n`,
    });
    return store;
  }

  /** Every file of the project and the home folder, with one character for each of its bytes. */
  files() {
    const names = fs.readdirSync(this.top.root, { recursive: true }).filter((name) => /^(home|shop)\/(?!\.git\/)/.test(name));
    const files = names.filter((name) => fs.lstatSync(this.top.path(name)).isFile());
    return Object.fromEntries(files.map((name) => [name, fs.readFileSync(this.top.path(name), 'latin1')]));
  }
}

class Server {
  stdout = '';
  stderr = '';

  constructor(child) {
    this.child = child;
    this.ended = once(child, 'close');
    child.stdout.on('data', (data) => (this.stdout += data));
    child.stderr.on('data', (data) => (this.stderr += data));
  }

  async started() {
    await until('the address', () => this.stdout.includes('\n') || this.child.exitCode !== null);
    if (this.child.exitCode !== null) {
      await this.ended;
      throw new Error(`memls view exited with ${this.child.exitCode}: ${this.stderr}`);
    }
    [this.address] = this.stdout.split('\n');
    ({ origin: this.origin, port: this.port } = new URL(this.address));
    this.key = new URL(this.address).searchParams.get('key');
    const { headers } = await this.send(`/?key=${this.key}`);
    [this.cookie] = headers['set-cookie'][0].split(';');
    // The random path that goes before the address of every page.
    this.root = new URL(headers.location).pathname.slice(0, -1);
  }

  async stop() {
    this.child.kill();
    await this.ended;
  }

  /** Sends `target` as it is written, which a browser would not. The reply's `body` grows as it comes. */
  async begin(target, { headers = {}, form } = {}) {
    const type = form && { 'content-type': 'application/x-www-form-urlencoded' };
    const options = { host: '127.0.0.1', port: this.port, path: target, method: form ? 'POST' : 'GET', agent: false };
    const request = http.request({ ...options, headers: { ...type, ...headers } });
    request.end(form && new URLSearchParams(form).toString());
    const [response] = await once(request, 'response');
    const reply = { status: response.statusCode, headers: response.headers, body: '' };
    response.setEncoding('utf8').on('data', (data) => (reply.body += data));
    reply.ended = new Promise((resolve) => response.on('close', resolve));
    return reply;
  }

  async send(target, options) {
    const reply = await this.begin(target, options);
    await reply.ended;
    return reply;
  }

  /** Asks for a page below the root, as the owner's own page does. */
  ask(target, form) {
    return this.send(this.root + target, { form, headers: { cookie: this.cookie, origin: this.origin } });
  }
}

/** Starts a server of the test's own on loopback, and returns its port. */
export async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return server.address().port;
}
