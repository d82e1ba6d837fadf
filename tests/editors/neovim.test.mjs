import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { FAULTY, overgrown, RECALLED, RENAMED, REPAIRED } from './support/memory.mjs';
import { EDITORS, provided, Sandbox } from './support/sandbox.mjs';
import { PATIENCE_MS } from './support/wait.mjs';

/** `body` gets a sandbox with the shipped files installed, and a way to play a scenario in a folder. */
function inNeovim(name, body) {
  test(`Neovim ${name}`, (context) => {
    const box = new Sandbox();
    context.after(() => box.close());
    fs.cpSync(path.join(EDITORS, 'neovim'), box.home.path('.config/nvim'), { recursive: true });
    const script = path.join(import.meta.dirname, 'neovim/scenarios.lua');
    const nvim = provided('MEMLS_TOOLS', 'nvim/bin/nvim');
    body(box, (scenario, folder = box.memory) => {
      const env = { ...box.env, PATIENCE_MS, HOME_MEMORY: box.homeMemory.root, SCENARIO: scenario };
      assert.equal(box.run(nvim, ['-n', '--headless', '-S', script], { cwd: folder.root, env }), 'finished');
    });
  });
}

for (const [name, scenario, repaired] of [
  ['redacts a secret', 'redact', ['staging.md']],
  ['adds superseded_by to the other note', 'supersede', ['daily.md']],
  ['rebuilds an index by its quick fix', 'rebuild_action', ['decisions/INDEX.md']],
  ['rebuilds an index by command', 'rebuild_command', ['decisions/INDEX.md']],
  ['applies the safe fixes of one file', 'fix_file', ['pool.md']],
  ['applies the safe fixes of every file', 'fix_everything', ['pool.md', 'daily.md', 'decisions/INDEX.md']],
  ['sees a file that another program writes and removes', 'foreign_write', []],
  ['passes its settings on', 'settings', []],
]) {
  inNeovim(name, ({ memory }, play) => {
    play(scenario);
    memory.holds(REPAIRED, repaired);
    memory.holds(FAULTY, ['staging.md', 'pool.md', 'weekly.md', 'decisions/INDEX.md'].filter((it) => !repaired.includes(it)));
  });
}

inNeovim('accepts a tag and a relation target', ({ memory }, play) => {
  play('complete');
  const typed = 'scope: [db, billing]\nrelations:\n  - type: relates-to\n    target: invoices.md';
  memory.holds({ 'pool.md': FAULTY['pool.md'].replace('scope: [db]', typed) });
});

inNeovim('attaches in a memory folder that is in no repository', ({ homeMemory }, play) => {
  homeMemory.write(FAULTY);
  play('no_repository', homeMemory);
  homeMemory.holds(REPAIRED, ['staging.md']);
});

inNeovim('shares one server between a project and its memory outside it', ({ homeMemory, project }, play) => {
  homeMemory.write(FAULTY);
  project.write({ 'docs/CLAUDE.md': FAULTY['staging.md'] });
  play('one_server');
});

inNeovim('renames a note with its references', ({ memory }, play) => {
  memory.write({ 'pool.md': REPAIRED['pool.md'] });
  play('rename');
  memory.holds(RENAMED);
});

inNeovim('shows what is loaded, and folds an overgrown index', ({ homeMemory }, play) => {
  homeMemory.write(overgrown());
  play('fold', homeMemory);
  homeMemory.holdsFolded(overgrown()['MEMORY.md']);
});

inNeovim('searches from a source file, and starts the server for it', ({ project }, play) => {
  project.write(RECALLED);
  play('search', project);
});

inNeovim('searches a project that the running server has not seen', ({ homeMemory, project }, play) => {
  homeMemory.write(FAULTY);
  project.write(RECALLED);
  play('search_later', project);
});

const RETRIES = '.claude/memory/retries.md';
const CROSSING = {
  'src/mailer.ts': '// Mail.\nexport const ATTEMPTS = 3;\n',
  'docs/adr/0052-retry.md': '# 52. Retry\n\n## Status\n\nAccepted\n\n## Context\n\nSee `src/mailer.ts`.\n',
  [RETRIES]: 'Three tries, in `src/mailer.ts:2`, as ADR-052 says.\n',
};

inNeovim('jumps to a source line and to a cited record, and completes a path', ({ project }, play) => {
  project.write(CROSSING);
  play('cross', project);
  project.holds({ [RETRIES]: `${CROSSING[RETRIES]}\`src/mailer.ts\`\n` });
});

inNeovim('updates the notes when a source file is renamed', ({ project }, play) => {
  project.write(CROSSING);
  play('rename_source', project);
  project.holds({ ...CROSSING, [RETRIES]: CROSSING[RETRIES].replace('mailer', 'post') });
});

inNeovim('counts the notes that name a source file, and lists them', ({ project }, play) => {
  project.write(CROSSING);
  play('count_notes', project);
});

inNeovim('starts no server for a source file in a project without memory', ({ project }, play) => {
  fs.rmSync(project.path('.claude'), { recursive: true });
  project.write({ 'src/mailer.ts': CROSSING['src/mailer.ts'] });
  play('no_memory', project);
});

inNeovim('jumps to a declaration, and completes a file by its bare name', (box, play) => {
  const limits = '.claude/memory/limits.md';
  box.project.write({ ...CROSSING, [limits]: 'Keep `ATTEMPTS` low in the `mailer`.\n' });
  play('declaration', box.project);
  box.project.holds({ [limits]: 'Keep `ATTEMPTS` low in the `mailer`.\n`src/mailer.ts`\n' });
});

inNeovim('mends an anchor, previews and finds its section, links a mention and adds front matter', ({ memory }, play) => {
  memory.write({
    'mail.md': '# Mail\n\n## Hard bounces\n\nNever retry\n',
    'plain.md': 'Ask first.\n\nSee [mail](mail.md#hard-bounce) and invoices.\n',
  });
  play('write_note');
  assert.match(memory.read('plain.md'), /^---\nname: plain\ndescription: "Ask first\."\n[^]*\n---\nAsk first\.\n/);
  assert.match(memory.read('plain.md'), /See \[mail\]\(mail\.md#hard-bounces\) and \[invoices\]\(invoices\.md\)\.\n$/);
});
