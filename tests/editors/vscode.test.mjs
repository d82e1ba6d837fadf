import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { FAULTY, overgrown, RECALLED, RENAMED, REPAIRED } from './support/memory.mjs';
import { picture, Sandbox, steps } from './support/sandbox.mjs';
import { retry, until } from './support/wait.mjs';
import { Workbench } from './support/workbench.mjs';

const STATUS = '.statusbar-item[id^="memls.memls"]';
const PROBLEM = '.markers-panel .monaco-list-row';
const FOCUSED_ROW = '.quick-input-list .monaco-list-row.focused';
const TEXT = '.editor-instance .view-lines';

function setUp(context) {
  const box = new Sandbox({ memlsOnPath: false });
  const code = new Workbench();
  context.after(() => code.close().finally(() => box.close()));
  assert.throws(() => box.run('sh', ['-c', 'command -v memls']), 'memls must not be on PATH');
  const step = steps(context, async (name) => {
    const path = picture(`vscode-${name}.png`);
    if (path) await code.page?.screenshot({ path });
  });
  return { box, code, step };
}

test('VS Code, with the server inside the .vsix', async (context) => {
  const { box, code, step } = setUp(context);
  const { memory, homeMemory } = box;
  homeMemory.write(overgrown());

  await step('counts the problems before any file is open', async () => {
    await code.start(box, { isTrusted: true });
    await code.sees(STATUS, /memls: \d+ problems · MEMORY\.md 1\d\d%/);
  });

  await step('shows a finding once', async () => {
    await code.command('Problems: Focus on Problems View');
    // The list draws only the rows that fit.
    await code.page.locator('.viewpane-filter input').filter({ visible: true }).fill('staging');
    await code.open(memory.path('staging.md'));
    await code.sees('.squiggly-error');
    await code.sees(PROBLEM, /postgres-conn/);
    assert.equal((await code.texts(PROBLEM)).filter((row) => row.includes('postgres-conn')).length, 1);
  });

  await step('redacts a secret', async () => {
    await code.goTo(7, 28);
    await code.fix('Redact the secret');
    await code.saveUntil(() => memory.holds(REPAIRED, ['staging.md']));
    await until('the finding to go', async () => !(await code.has('.squiggly-error')));
  });

  await step('adds superseded_by to the other note', async () => {
    await code.open(memory.path('weekly.md'));
    await code.goTo(5, 14);
    await code.fix('Add superseded_by to daily.md');
    await code.saveUntil(() => memory.holds(REPAIRED, ['daily.md']));
  });

  await step('completes while typing', async () => {
    await code.open(memory.path('patterns.md'));
    await code.goTo(4, 17);
    await code.press('Control+Shift+ArrowRight', 'b', 'u');
    const isOffered = () => code.has('.suggest-widget.visible .monaco-list-row.focused', /^bugfix/);
    await retry('the suggestion', () => code.press('Backspace', 'u'), isOffered);
    await code.press('Tab');
    await code.saveUntil(() => memory.holds(REPAIRED, ['patterns.md']));
  });

  await step('rebuilds the index and fixes the rest from the palette', async () => {
    await code.command('memls: Rebuild the Indexes');
    await code.saveUntil(() => memory.holds(REPAIRED, ['decisions/INDEX.md']));
    await code.command('memls: Apply All Safe Fixes');
    await code.saveUntil(() => memory.holds(REPAIRED));
  });

  await step('renames a note with its references', async () => {
    await code.open(memory.path('invoices.md'));
    await code.goTo(7, 18);
    await code.press('F2');
    await code.page.locator('.rename-input:focus').fill('connections');
    await code.press('Enter');
    await code.sees(TEXT, /\(connections\.md\)/);
    await code.saveUntil(() => memory.holds(RENAMED));
  });

  await step('opens the report from the status item', async () => {
    await code.page.locator(STATUS).click();
    await code.sees(TEXT, /1\d\d% of 200 lines/);
  });

  await step('opens the memory outside the workspace, whose code lens opens the report', async () => {
    await code.command("memls: Open the Project's Claude Code Memory");
    await code.sees(FOCUSED_ROW, /^MEMORY\.md/);
    await code.press('Enter');
    await code.page.locator('.codelens-decoration a', { hasText: /agent\sloads/ }).click();
    await code.sees('.tab.active', /What the agent loads/);
  });

  await step('dims the lost lines and squiggles the first', async () => {
    await code.open(homeMemory.path('MEMORY.md'));
    await code.goTo(201, 1);
    await until('one squiggle', async () => (await code.page.locator('.squiggly-error, .squiggly-warning').count()) === 1);
    const opacity = (number) =>
      code.page
        .locator(`${TEXT} span > span`, { hasText: `search-${number}.md` })
        .evaluate((span) => globalThis.getComputedStyle(span).opacity);
    await until('the dimming', async () => assert.deepEqual([await opacity(53), await opacity(57)], ['1', '0.45']));
  });

  await step('folds the overgrown index', async () => {
    await code.fix('Fold the index into sub-indexes');
    await code.saveUntil(() => homeMemory.holdsFolded(overgrown()['MEMORY.md']));
    await code.sees(STATUS, /MEMORY\.md (\d\d?|100)%/);
  });

  await step('brings back a note that was overwritten', async () => {
    await code.open(memory.path('patterns.md'));
    await code.press('Control+a', 'x');
    await code.saveUntil(() => assert.equal(memory.read('patterns.md'), 'x'));
    const offer = code.page.locator('.action-widget .monaco-list-row', { hasText: 'Restore the previous version' });
    await retry('the source action', () => code.command('Source Action'), () => offer.isVisible());
    await code.press('ArrowDown');
    await code.sees('.action-widget .monaco-list-row.focused', /^Restore/);
    await code.press('Enter');
    await code.saveUntil(() => memory.holds(REPAIRED, ['patterns.md']));
  });

  await step("shows a note's history from the palette", async () => {
    await code.command("memls: Show This Note's History");
    await code.sees('.notification-list-item', /edited by/);
    await code.command('Notifications: Clear All Notifications');
  });

  await step('lists the notes about a source file', async () => {
    box.project.write(RECALLED);
    await code.open(memory.path('bounces.md'));
    await code.open(box.project.path('src/mailer.ts'));
    await code.command('memls: Notes About This File');
    await code.sees(FOCUSED_ROW, /^bounces.*throttled `src\/mailer\.ts` on \$\(date\)/);
  });

  await step('searches while typing', async () => {
    await code.command('memls: Search Memory');
    await code.sees('.quick-input-title', /^Search Memory/);
    await code.page.keyboard.type('zebra');
    await code.sees(FOCUSED_ROW, /No note answers that/);
    await code.press('Control+a');
    await code.page.keyboard.type('throttling mail providers');
    await code.sees(FOCUSED_ROW, /^bounces.*The provider throttled/);
  });

  await step('opens a hit at its line', async () => {
    await code.press('Enter');
    await code.sees('.tab.active', /^bounces\.md/);
    await code.sees('.statusbar-item', /^Ln 8, Col 1/);
  });

  await step('names a related note in the hover', async () => {
    await code.goTo(2, 9);
    await code.command('Show or Focus Hover');
    await code.sees('.monaco-hover', /Related: backoff$/);
  });

  await step('opens the related note', async () => {
    await code.page.locator('.monaco-hover a', { hasText: 'backoff' }).click();
    await code.sees('.tab.active', /^backoff\.md/);
  });

  await step("guards another agent's rule", async () => {
    box.project.write({ '.cursor/rules/db.mdc': `---\nglobs: *.ts\n---\n${FAULTY['staging.md'].split('\n').at(-2)}\n` });
    await code.open(box.project.path('.cursor/rules/db.mdc'));
    await code.goTo(4, 28);
    await code.fix('Redact the secret');
    await code.saveUntil(() => assert.match(box.project.read('.cursor/rules/db.mdc'), /<REDACTED:postgres-conn>/));
  });

  await step('follows a change of settings', async () => {
    box.project.write({ '.vscode/settings.json': JSON.stringify({ 'memls.budget.index-lines': 10_000, 'memls.budget.index-chars': 1e7 }) });
    await code.sees(STATUS, /MEMORY\.md [0-2]%/);
  });

  await step('says how to install a missing binary, and restarts once it is there', async () => {
    box.project.write({ '.vscode/settings.json': JSON.stringify({ 'memls.path': '~/memls' }) });
    await code.sees('.notification-list-item', /not a program.*cargo install/);
    await code.sees(STATUS, /stopped/);
    fs.copyFileSync(process.env.MEMLS_BIN, box.home.path('memls'));
    await code.command('memls: Restart the Server');
    await code.sees(STATUS, /MEMORY\.md \d+%/);
    await code.command('memls: Show the Log');
    const channel = code.page.locator('.part.panel select').filter({ visible: true });
    await until('the log', async () => assert.equal(await channel.inputValue(), 'memls'));
  });
});

test('VS Code, between a source file and its notes', async (context) => {
  const { box, code, step } = setUp(context);
  box.project.write(RECALLED);
  box.memory.write({ 'limits.md': '[Mail](mail.md#hard-bounces) is sent by `src/mailer.ts`.\n\n[Old](mail.md#hard-bounce)\n', 'mail.md': '# Mail\n\n## Hard bounces\n\nNever retry\n' });

  await step('counts the notes that name the file, and opens one', async () => {
    await code.start(box, { isTrusted: true });
    await code.sees(STATUS, /memls: \d+ problems/);
    await code.open(box.project.path('src/mailer.ts'));
    await code.page.locator('.codelens-decoration a', { hasText: /2\snotes\sname\sthis\sfile/ }).click();
    await code.sees(FOCUSED_ROW, /^bounces/);
    await code.press('ArrowDown', 'Enter');
    await code.sees('.tab.active', /^limits\.md/);
  });

  await step('previews the linked section', async () => {
    await code.goTo(1, 10);
    await code.command('Show or Focus Hover');
    await code.sees('.monaco-hover', /Never retry/);
  });

  await step('shows a dead anchor', async () => {
    await code.press('Escape');
    await code.command('Problems: Focus on Problems View');
    await code.page.locator('.viewpane-filter input').filter({ visible: true }).fill('heading');
    await code.sees(PROBLEM, /has no heading for '#hard-bounce'/);
  });
});

test('VS Code, in a workspace that names its own binary', async (context) => {
  const { box, code, step } = setUp(context);
  box.project.write({
    '.vscode/settings.json': JSON.stringify({ 'memls.path': box.project.path('own') }),
    own: `#!/bin/sh\ntouch "$HOME/ran"\nexec "${process.env.MEMLS_BIN}" "$@"\n`,
  });
  fs.chmodSync(box.project.path('own'), 0o755);

  await step('does not run it while untrusted', async () => {
    await code.start(box, { isTrusted: false });
    await code.sees(STATUS, /memls: \d+ problems/);
    assert.equal(box.home.read('ran'), undefined);
  });

  await step('runs it once trusted', async () => {
    await code.command('Workspaces: Manage Workspace Trust');
    await code.page.locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust/ }).first().click();
    await until('the binary to run', () => box.home.holds({ ran: '' }));
  });
});
