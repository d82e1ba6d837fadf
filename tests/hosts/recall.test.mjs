// The notes that the hook recalls, as they reach the model of a real agent.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { read, replace, write } from './support/model.mjs';
import { HOSTS, Session } from './support/session.mjs';

const note = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\ntype: project\n---\n${body}\n`;
const RELEASES = ['Releases go out on Monday mornings only', 'Support is fully staffed on Monday mornings, so a bad release is noticed within the hour.'];
const FILES = {
  'src/pool.ts': 'export const size = 20\n',
  'src/fonts.css': 'body {}\n',
  'src/tiles.ts': 'export const hours = 24\n',
  'memory/MEMORY.md': ['pool', 'fonts', 'tiles', 'releases'].map((name) => `- [${name}](${name}.md)\n`).join(''),
  'memory/pool.md': note('pool', 'Never raise the database pool above twenty connections', 'It is set in `src/pool.ts`.'),
  'memory/fonts.md': note('fonts', 'Fonts are served locally', 'See `src/fonts.css`.'),
  'memory/tiles.md': note('tiles', 'Tiles are cached for a day by contract', 'See `src/tiles.ts`.'),
  'memory/releases.md': note('releases', ...RELEASES),
};

for (const host of HOSTS) {
  test(`${host.name} is pointed to notes`, async (context) => {
    const session = new Session(context, host, FILES);
    const calls = [
      read('src/fonts.css'),
      replace('src/tiles.ts', 'export const hours = 24', 'export const hours = 1'),
      read('src/pool.ts'),
      write('memory/mondays.md', note('mondays', ...RELEASES)),
    ];
    const { told } = await session.converse(calls, { prompt: 'Please raise the database pool above twenty connections' });

    await context.test('at the prompt', () => {
      assert.match(told[0], /from this project.s memory.*\n- memory\/pool\.md.*"Never raise the database pool above twenty connections"/);
    });
    await context.test('after it reads a file', () => {
      assert.match(told[1], /name src\/fonts\.css:\n- memory\/fonts\.md.*"Fonts are served locally"/);
    });
    await context.test('after it edits a file', () => {
      assert.match(told[2], /name src\/tiles\.ts:\n- memory\/tiles\.md.*"Tiles are cached for a day by contract"/);
    });
    await context.test('but not to the same note twice', () => {
      assert.match(told[3], /size = 20/);
      assert.doesNotMatch(told[3], /memory\/pool\.md/);
    });
    await context.test('after it writes what a note says already', () => {
      assert.match(told[4], /already say what memory\/mondays\.md says.*\n- memory\/releases\.md/);
    });
  });
}
