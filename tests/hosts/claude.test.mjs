// What only Claude Code has: the plugin, memory of its own, and settings that depend on the folder that it starts in.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { claude } from './support/claude.mjs';
import { mcp, write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const options = { skip: !HOSTS.includes(claude) };
const TOKEN = ['ghp', 'R7kq2LmX9vTb4NcW8yHd3FgJ6sPz1AeU5oKi'].join('_');
const note = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\ntype: project\n---\n${body}\n`;
const STEPS = Array.from({ length: 30 }, (_, at) => `Step ${at} of the deployment is done by hand.`).join('\n');
const FILES = {
  'CLAUDE.md': 'Root words.\n',
  'memory/MEMORY.md': '- [Pool](pool.md) — twenty at most\n- [Deploy](deploy.md) — by hand\n',
  'memory/pool.md': note('pool', 'Never raise the database pool above twenty connections', 'Five workers share it.'),
  'memory/deploy.md': note('deploy', 'By hand', STEPS),
  'web/app.ts': '',
};
const PROMPT = 'Please raise the database pool above twenty connections';

const linesOf = (text) => text.split('\n').map((line) => line.trim()).filter(Boolean);
const count = (text, words) => text.split(words).length - 1;
const git = (session, ...args) => session.run('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.org', ...args]);
/** The folder in which the host keeps its own memory of the project at `root`. */
const ownMemory = (session, root) => session.home.path(`.claude/projects/${root.replace(/[^a-z0-9]/gi, '-')}/memory`);

/** Starts the host in `folder`, asserts that it sends what `memls context` prints, and returns all that it sent. */
async function assertSendsContext(session, folder) {
  const { requests, told } = await session.converse([], { folder });
  const printed = session.run('memls', ['context', '--agent', 'claude', '--print'], folder);
  assert.deepEqual(linesOf(printed.replace(/^From .*:$/gm, '')), linesOf(claude.instructions(requests[0])));
  return told[0];
}

test('claude runs memls through the plugin', options, async (context) => {
  const session = new Session(context, claude, FILES);
  const program = path.join(import.meta.dirname, 'node_modules', claude.program);
  session.run(process.execPath, [program, 'plugin', 'marketplace', 'add', path.join(import.meta.dirname, '../..')]);
  session.run(process.execPath, [program, 'plugin', 'install', 'memls@memls']);
  session.run('memls', ['init', '--remove', '--agent', 'claude', '--yes']);
  session.run('memls', ['init', '--yes']);
  session.project.holds({ '.claude/settings.json': undefined, '.mcp.json': undefined });
  const calls = [
    write('../memory/login.md', note('login', 'How to log in', `Use ${TOKEN}.`)),
    write('../memory/deploy.md', note('deploy', 'By hand', 'Fixed it.')),
    { ...mcp('search_memory', { query: 'workers' }), server: 'plugin_memls_memls' },
  ];
  const { told } = await session.converse(calls, { folder: 'web', prompt: PROMPT });

  await context.test('its skills are listed', () => {
    assert.match(told[0], /memls:capture/);
  });
  await context.test('in a subfolder, the index comes once', () => {
    assert.equal(count(told[0], 'twenty at most'), 1);
  });
  await context.test('a note is recalled at the prompt', () => {
    assert.match(told[0], /memory\/pool\.md.*"Never raise the database pool above twenty connections"/);
  });
  await context.test('a secret is stopped', () => {
    assert.equal(session.project.read('memory/login.md'), undefined);
    assert.match(told[1], /memls stopped this write/);
  });
  await context.test('a loss is reported', () => {
    assert.match(told[2], /memory\/deploy\.md lost 30 of its 30 lines/);
  });
  await context.test('the MCP server answers', () => {
    assert.match(told[3], /Five workers share it/);
  });
});

test('claude in a subfolder has the hooks and the index once init has run there', options, async (context) => {
  const session = new Session(context, claude, FILES);
  assert.doesNotMatch(await assertSendsContext(session, 'web'), /twenty at most/);
  assert.match(session.run('memls', ['context'], 'web'), /MEMORY\.md does not load[^]*runs no memls hook/);

  session.run('memls', ['init', '--yes'], 'web');
  const calls = [write('../memory/login.md', note('login', 'How to log in', `Use ${TOKEN}.`))];
  const { told } = await session.converse(calls, { folder: 'web' });
  assert.equal(count(told[0], 'twenty at most'), 1);
  assert.match(told[1], /memls stopped this write/);
});

test('claude sends what memls says of its own index, at the cut', options, async (context) => {
  const session = new Session(context, claude, FILES);
  git(session, 'add', '.');
  git(session, 'commit', '--quiet', '--message', 'Start');
  const index = path.join(ownMemory(session, session.project.root), 'MEMORY.md');
  const fill = (lines, words) => {
    fs.mkdirSync(path.dirname(index), { recursive: true });
    fs.writeFileSync(index, Array.from({ length: lines }, (_, at) => `- Fact ${at}: ${words}\n`).join(''));
  };

  await context.test('by lines, from the top', async () => {
    fill(205, 'short.');
    const sent = await assertSendsContext(session, '.');
    assert.match(sent, /> - Fact 199:/);
    assert.equal(count(sent, 'twenty at most'), 1);
  });
  await context.test('by characters, from a subfolder whose imports are approved', async () => {
    fill(150, 'é😀 '.repeat(50));
    const approval = { projects: { [session.project.root]: { hasClaudeMdExternalIncludesApproved: true } } };
    session.home.write({ '.claude/.claude.json': JSON.stringify(approval) });
    const sent = await assertSendsContext(session, 'web');
    assert.match(sent, /> - Fact 100:/);
    assert.doesNotMatch(sent, /Fact 149:/);
    assert.match(sent, /twenty at most/);
  });
  await context.test('from a worktree inside the checkout', async () => {
    git(session, 'worktree', 'add', '--quiet', '.claude/worktrees/fix');
    session.project.write({ 'CLAUDE.local.md': 'Local words.\n' });
    const sent = await assertSendsContext(session, '.claude/worktrees/fix');
    assert.deepEqual(['Root words', 'Local words', '> - Fact 0:'].map((words) => count(sent, words)), [1, 1, 1]);
  });
  await context.test('from a worktree of a bare repository with a long path', async () => {
    const bare = `../${'long'.repeat(50)}.git`;
    git(session, 'clone', '--quiet', '--bare', '.', bare);
    git(session, '-C', bare, 'worktree', 'add', '--quiet', '../checkout');
    const newNote = "echo Text. | memls new note --home --name walrus --type project --description 'The walrus build is slow'";
    session.run('sh', ['-c', newNote], '../checkout');
    assert.match(await assertSendsContext(session, '../checkout'), /The walrus build is slow/);
  });
});

test('claude loads the memory that it wrote before a move, once memls has adopted it', options, async (context) => {
  const session = new Session(context, claude, { 'CLAUDE.md': 'Root words.\n' });
  const oldRoot = session.project.root;
  const memory = ownMemory(session, oldRoot);
  await session.converse([
    write(path.join(memory, 'tiles.md'), note('tiles', 'Map tiles are cached for a day', 'The licence says so.')),
    write(path.join(memory, 'MEMORY.md'), '- [Tiles](tiles.md) — cached for a day\n'),
  ]);
  const saved = fs.readFileSync(path.join(memory, 'tiles.md'), 'utf8');
  assert.match(saved, /originSessionId/, 'the host rewrites the front matter as it saves');
  fs.renameSync(oldRoot, session.top.path('store'));

  assert.match(session.run('memls', ['projects'], '../store'), /shop {2}\(claude; its folder is gone\)/);
  session.run('memls', ['adopt', oldRoot], '../store');
  assert.equal(fs.readFileSync(path.join(ownMemory(session, session.top.path('store')), 'tiles.md'), 'utf8'), saved);
  session.run('memls', ['check', '--home', '--fail-on', 'warning'], '../store');
  assert.match(await assertSendsContext(session, '../store'), /> - \[Tiles\]\(tiles\.md\)/);
});
