// The code lens at the top of a source file, which counts the notes that name the file and opens them.

import * as vscode from 'vscode';

import { openHit, row } from './search';
import type { Hit, Server } from './server';

const OPEN_NOTES = 'memls.openNotes';

/** The server is asked by the file's path, and is never sent its text. */
export function showNotesInSourceFiles(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const refresh = () => {
    changed.fire();
  };
  const provider: vscode.CodeLensProvider = {
    onDidChangeCodeLenses: changed.event,
    async provideCodeLenses(document) {
      if (document.languageId === 'markdown') return [];
      const hits = await server.notesAbout(document.uri.toString()).catch(() => []);
      if (hits.length === 0) return [];
      const title = hits.length === 1 ? '1 note names this file' : `${hits.length} notes name this file`;
      return [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command: OPEN_NOTES, arguments: [hits] })];
    },
  };
  return vscode.Disposable.from(
    changed,
    vscode.languages.registerCodeLensProvider({ scheme: 'file' }, provider),
    vscode.commands.registerCommand(OPEN_NOTES, openNotes),
    server.onDidChangeState(refresh),
    // A note may have been written in another tab, or by an agent in another window.
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.window.onDidChangeWindowState(refresh),
  );
}

async function openNotes(hits: Hit[]): Promise<void> {
  const hit = hits.length === 1 ? hits[0] : (await vscode.window.showQuickPick(hits.map(row), { title: 'Notes That Name This File' }))?.hit;
  if (hit !== undefined) openHit(hit);
}
