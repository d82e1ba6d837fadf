// What a real agent sends its model is what `memls context` says that it loads.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { HOSTS, Session } from './support/session.mjs';

const rules = (name, count) => Array.from({ length: count }, (_, at) => `- ${name} rule ${at}: keep each handler short.\n`).join('');
const chain = (count) => Array.from({ length: count }, (_, at) => [`docs/${at}.md`, `Hop ${at}.\n@./${at + 1}.md\n`]);
const MEMORY = { '.claude/memory/MEMORY.md': '- [Pool](pool.md) — twenty connections\n', '.claude/memory/pool.md': 'Twenty.\n' };
const SUMMARY = { '.codex/memories/memory_summary.md': 'v1\nSummary words.\n' };

/** Each has the user's files, the project's, the folder to start in, and words that must and must not be sent. */
const PROJECTS = {
  claude: {
    'files from the top down, with imports': {
      home: { '.claude/CLAUDE.md': 'Home words.\n' },
      files: {
        ...MEMORY,
        ...Object.fromEntries(chain(8)),
        'CLAUDE.md': 'Root words.\n<!-- Commented words. -->\n@./docs/0.md\nLater words.\n',
        'CLAUDE.local.md': 'Local words.\n',
        'AGENTS.md': 'Codex words.\n',
        '.claude/rules/always.md': 'Rule words.\n',
        '.claude/rules/scoped.md': '---\npaths: src/**\n---\nScoped words.\n',
        'web/CLAUDE.md': 'Web words.\n',
      },
      sent: ['Home words', 'twenty connections', 'Hop 3', 'Rule words', 'Local words'],
      unsent: ['Codex words', 'Commented words', 'Hop 4', 'Scoped words', 'Web words'],
    },
    'both kinds of file, if its settings say so': {
      home: {
        '.claude/settings.json': JSON.stringify({
          pluginConfigs: { 'cc-plugin-agents-md@builtin': { options: { instructionFiles: 'claude-md-and-agents-md' } } },
        }),
      },
      files: { 'CLAUDE.md': 'Root words.\n', 'CLAUDE.local.md': 'Local words.\n', 'AGENTS.md': 'Shared words.\n' },
      sent: ['Root words', 'Shared words'],
      unsent: [],
    },
  },
  codex: {
    'a chain of files, with an override and a cut': {
      home: { '.codex/AGENTS.md': 'Home words.\n' },
      files: {
        ...MEMORY,
        'AGENTS.md': `@docs/more.md\n<!-- Commented words. -->\n${rules('Root', 500)}`,
        'CLAUDE.md': 'Claude words.\n',
        'docs/more.md': 'Imported words.\n',
        'services/AGENTS.md': 'Hidden words.\n',
        'services/AGENTS.override.md': 'Override words.\n',
        'services/ledger/AGENTS.md': rules('Ledger', 500),
      },
      folder: 'services/ledger',
      sent: ['Home words', '.claude/memory/MEMORY.md', 'Override words', 'Ledger rule 0:'],
      unsent: ['Claude words', 'Imported words', 'Hidden words', 'Ledger rule 499'],
    },
    "the project's own limit": {
      home: { '.codex/AGENTS.override.md': '', '.codex/AGENTS.md': 'Home words.\n', ...SUMMARY },
      files: { '.codex/config.toml': 'project_doc_max_bytes = 1000\n', 'AGENTS.md': rules('Root', 50) },
      sent: ['Root rule 0:'],
      unsent: ['Root rule 49', 'Summary words'],
    },
    'its memory summary, once that is switched on': {
      home: SUMMARY,
      files: { '.codex/config.toml': '[features]\nmemories = true\n', 'AGENTS.md': 'Root words.\n' },
      sent: ['Summary words'],
      unsent: [],
    },
  },
  gemini: {
    'files from the top down, with imports': {
      home: { '.gemini/GEMINI.md': 'Home words.\n' },
      files: {
        ...MEMORY,
        ...Object.fromEntries(chain(8)),
        'GEMINI.md': 'Root words.\n<!-- Commented words. -->\n@./docs/0.md\nLater words.\n',
        'AGENTS.md': 'Codex words.\n',
        'services/GEMINI.md': 'Service words.\n',
        'web/GEMINI.md': 'Web words.\n',
      },
      folder: 'services',
      sent: ['Home words', 'twenty connections', 'Hop 4', 'Service words'],
      unsent: ['Codex words', 'Web words', 'Hop 5'],
    },
    'the names in its settings': {
      files: {
        ...MEMORY,
        '.gemini/settings.json': '// Shared with Codex.\n{"context": {"fileName": ["AGENTS.md"]}}\n',
        'AGENTS.md': 'Shared words.\n',
        'GEMINI.md': 'Gemini words.\n',
      },
      sent: ['Shared words', 'Gemini words', 'twenty connections'],
      unsent: [],
    },
  },
  opencode: {
    'AGENTS.md from the working folder up, and no CLAUDE.md beside it': {
      home: { '.claude/CLAUDE.md': 'Home words.\n' },
      files: { ...MEMORY, 'AGENTS.md': 'Root words.\n', 'CLAUDE.md': 'Claude words.\n', 'services/AGENTS.md': 'Service words.\n' },
      folder: 'services',
      sent: ['Home words', 'Root words', 'Service words'],
      unsent: ['Claude words'],
    },
  },
};

const linesOf = (text) => text.split('\n').map((line) => line.trim()).filter(Boolean);

for (const host of HOSTS) {
  for (const [title, { home = {}, files, folder, sent, unsent }] of Object.entries(PROJECTS[host.name] ?? {})) {
    test(`${host.name} loads what memls says: ${title}`, async (context) => {
      const session = new Session(context, host, files);
      session.home.write(home);
      const { requests, told } = await session.converse([], { folder });
      for (const words of sent) assert.ok(told[0].includes(words), `not sent: ${words}`);
      for (const words of unsent) assert.ok(!told[0].includes(words), `sent: ${words}`);

      const printed = session.run('memls', ['context', '--agent', host.name, '--print'], folder);
      assert.deepEqual(linesOf(printed.replace(/^From .*:$/gm, '')), linesOf(host.instructions(requests[0])));
    });
  }
}
