// Copilot runs the hooks in Claude Code's settings besides its own.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const TOKEN = ['ghp', 'R7kq2LmX9vTb4NcW8yHd3FgJ6sPz1AeU5oKi'].join('_');
const FILES = {
  'memory/MEMORY.md': '- [Old](old.md) — daily\n',
  'memory/old.md': '---\nname: old\ndescription: Then: daily\ntype: project\n---\nText.\n',
};

for (const host of HOSTS.filter((it) => it.name === 'copilot')) {
  for (const agents of ['claude', 'claude,copilot']) {
    test(`copilot is guarded, and hears a fault once, in a project set up for ${agents}`, async (context) => {
      const session = new Session(context, { ...host, name: agents, program: '.bin/copilot' }, FILES);
      const { told } = await session.converse([write('memory/login.md', `Use ${TOKEN}.\n`)]);
      assert.equal(told[0].match(/\[unquoted-description\]/g)?.length, 1);
      assert.equal(told[1].match(/memls stopped this write/g)?.length, 1);
      assert.equal(session.project.read('memory/login.md'), undefined);
    });
  }
}
