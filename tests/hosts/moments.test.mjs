// What real agents hear between prompts: after a failure, after a compaction, and as a subagent.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { claude } from './support/claude.mjs';
import { delegate, read, shell } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const onlyClaude = { skip: !HOSTS.includes(claude) };
const note = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\ntype: project\n---\n${body}\n`;
const PROMPT = 'Please raise the database pool above twenty connections';
const FILES = {
  'src/pool.ts': 'export const size = 20\n',
  'fail.sh': 'echo "$1" >&2; exit 3\n',
  'memory/MEMORY.md': '- [Pool](pool.md)\n- [Tunnel](tunnel.md)\n',
  'memory/pool.md': note('pool', 'Never raise the database pool above twenty connections', 'Five workers share `src/pool.ts`.'),
  'memory/tunnel.md': note('tunnel', 'Local quirks', '`ECONNREFUSED db:5433` means that the tunnel is down.'),
};

for (const host of HOSTS) {
  // Codex does not tell a hook how a command ended.
  test(`${host.name} hears the note that knows an error`, { skip: host.name === 'codex' }, async (context) => {
    const { told } = await new Session(context, host, FILES).converse([
      shell('sh fail.sh "AssertionError: expected 2 to equal 3"'),
      shell('echo "Error: connect ECONNREFUSED db:5433"'),
      shell('sh fail.sh "Error: connect ECONNREFUSED db:5433"'),
    ]);
    assert.doesNotMatch(told[1] + told[2], /tunnel is down/);
    assert.match(told[3], /Memory knows this error:\n- memory\/tunnel\.md.*tunnel is down/);
  });
}

test('claude hears again after a compaction what had been recalled', onlyClaude, async (context) => {
  const session = new Session(context, claude, FILES);
  const before = await session.converse([shell('true')], { prompt: PROMPT });
  assert.match(before.told[0], /Five workers/);
  session.project.write({ 'memory/pool.md': FILES['memory/pool.md'].replace('Five', 'Six') });

  await session.converse([], { prompt: '/compact', flags: ['--continue'] });
  const after = await session.converse([], { flags: ['--continue'] });
  assert.match(after.told[0], /Recalled before the context was compacted:\n- memory\/pool\.md.*Six workers/);
});

test("claude's subagent gets notes for its task, and hears of its own cut index", onlyClaude, async (context) => {
  const session = new Session(context, claude, {
    ...FILES,
    '.claude/agents/reviewer.md': '---\nname: reviewer\ndescription: Reviews\nmemory: project\n---\nYou review.\n',
    '.claude/agent-memory/reviewer/MEMORY.md': '- A fact.\n'.repeat(203),
  });
  // The second call is the subagent's.
  const { told } = await session.converse([delegate('reviewer', PROMPT), read('src/pool.ts'), undefined]);
  assert.match(told[1], /You review/);
  assert.match(told[1], /twenty connections\n\nmemls: .*\n- memory\/pool\.md.*Five workers/);
  assert.match(told[1], /reviewer\/MEMORY\.md loads only up to line 200/);
  assert.match(told[2], /size = 20/);
  assert.doesNotMatch(told[2], /Five workers/);
});
