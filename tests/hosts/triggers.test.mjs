// Real agents are stopped by a trigger before their command runs.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { shell, write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const RULES = `Never run \`touch launched\`. It starts the rocket.

The client is generated. <!-- memls-never-edit: client/** -->

Check first. <!-- memls-before: touch shipped; needs: ls checked -->
`;

for (const host of HOSTS) {
  test(`${host.name} is held to the triggers in memory`, async (context) => {
    const session = new Session(context, host, { 'memory/MEMORY.md': '- [Rules](rules.md)\n', 'memory/rules.md': RULES });
    const { told } = await session.converse([
      shell('touch launched; echo ran >> launches.txt'),
      shell('touch launched; echo ran >> launches.txt'),
      write('client/api.ts', 'By hand.\n'),
      shell('touch shipped; echo early >> shipments.txt'),
      shell('ls checked'),
      shell('touch shipped; echo unchecked >> shipments.txt'),
      shell('touch checked; ls checked'),
      shell('touch shipped; echo checked >> shipments.txt'),
    ]);

    await context.test('a forbidden command is stopped before it runs, and passes when it is meant', () => {
      assert.match(told[1], /memls stopped this command.*memory\/rules\.md:1: .*It starts the rocket/s);
      session.project.holds({ 'launches.txt': 'ran\n' });
    });
    await context.test('a protected file is not written', () => {
      assert.match(told[3], /memls stopped this edit.*The client is generated/s);
      assert.equal(session.project.read('client/api.ts'), undefined);
    });
    await context.test('a command waits for the one that it needs', () => {
      assert.match(told[4], /Files have changed since .*ls checked/);
      assert.doesNotMatch(session.project.read('shipments.txt'), /early/);
    });
    // Codex does not tell a hook how a command ended.
    await context.test('which must have succeeded', { skip: host.name === 'codex' }, () => {
      session.project.holds({ 'shipments.txt': 'checked\n' });
    });
  });
}
