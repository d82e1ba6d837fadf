// Wires the server to the palette, the status item and the report.

import * as vscode from 'vscode';

import { activeFile } from './focus';
import { LostLines } from './lost-lines';
import { openProjectMemory } from './project-memory';
import { Report } from './report';
import { notesAboutFile, searchMemory } from './search';
import { Server, SHOW_CONTEXT } from './server';
import { showNotesInSourceFiles } from './source-lens';
import { Status } from './status';

/** Diagnostics arrive file by file, and with every keystroke. */
const REFRESH_DELAY_MS = 300;

let running: Server | undefined;

export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel('memls', { log: true });
  const lostLines = new LostLines();
  const server: Server = new Server(extension.extensionPath, log, {
    handleDiagnostics(uri, diagnostics, next) {
      lostLines.take(uri, diagnostics);
      next(uri, diagnostics);
    },
    // Sent directly, a refusal shows once with its reason, and not also as a failed request.
    executeCommand: (command, args: unknown[]) =>
      command === SHOW_CONTEXT
        ? report.open(typeof args[0] === 'string' ? args[0] : activeFile())
        : server.execute(command, ...args),
  });
  const report = new Report(server);
  const status = new Status(server);
  running = server;

  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      void status.refresh();
      if (server.isRunning) report.refresh();
    }, REFRESH_DELAY_MS);
  };

  const onActiveNote = (command: string) => {
    const note = activeFile();
    return note === undefined ? vscode.window.showInformationMessage('Open a note first.') : server.execute(command, note);
  };

  // The client registers the server's own ids, and only while it runs, so these have others.
  const commands = {
    'memls.searchMemory': () => {
      searchMemory(server);
    },
    'memls.notesAboutFile': () => {
      notesAboutFile(server);
    },
    'memls.history': () => onActiveNote('memls.showHistory'),
    'memls.restorePrevious': () => onActiveNote('memls.restore'),
    'memls.index': () => server.execute('memls.rebuildIndex'),
    'memls.fix': () => server.execute('memls.fixAll'),
    'memls.context': () => report.open(activeFile()),
    'memls.openProjectMemory': () => openProjectMemory(server),
    'memls.restart': () => server.restart(),
    'memls.showLog': () => {
      log.show();
    },
  };

  extension.subscriptions.push(
    log,
    lostLines,
    report,
    status,
    showNotesInSourceFiles(server),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
    server.onDidChangeState(() => {
      if (!server.isRunning) lostLines.clear();
      refreshSoon();
    }),
    vscode.languages.onDidChangeDiagnostics(refreshSoon),
    vscode.window.onDidChangeActiveTextEditor(refreshSoon),
    // An agent in another window can fill the index without changing any diagnostic.
    vscode.window.onDidChangeWindowState(refreshSoon),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('memls.path')) void server.restart();
      else if (change.affectsConfiguration('memls')) void server.sendSettings().then(refreshSoon);
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
