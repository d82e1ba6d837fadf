// The quick pick that searches memory as the user types.

import * as vscode from 'vscode';

import { activeFile } from './focus';
import type { Hit, Server } from './server';

const TYPING_PAUSE_MS = 120;
const MOST_HITS = 20;

interface Row extends vscode.QuickPickItem {
  hit?: Hit;
}

export function searchMemory(server: Server): void {
  pickNote(server, undefined, 'Search Memory', 'There are no notes yet');
}

export function notesAboutFile(server: Server): void {
  const file = activeFile();
  if (file === undefined) {
    void vscode.window.showInformationMessage('Open a file first, to see the notes that name it.');
    return;
  }
  const name = vscode.workspace.asRelativePath(vscode.Uri.parse(file));
  pickNote(server, file, `Notes About ${name}`, 'No note names this file');
}

function pickNote(server: Server, about: string | undefined, title: string, ifNone: string): void {
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = title;
  pick.placeholder = 'Ask in your own words';
  // Otherwise VS Code puts a title that has the typed letters above a better answer. Its types lack this property.
  Object.assign(pick, { sortByLabel: false });

  let timer: NodeJS.Timeout | undefined;
  /** Counts the changes of the question, so that a late answer to an earlier one is dropped. */
  let version = 0;
  let opensOnAnswer = false;

  const open = (hit: Hit | undefined) => {
    if (hit === undefined) return;
    pick.hide();
    openHit(hit);
  };

  const ask = async () => {
    const [asked, words] = [version, pick.value];
    const nothing = notice(words.trim() === '' ? ifNone : 'No note answers that');
    const rows = await server.search({ words, about, limit: MOST_HITS }).then(
      (hits) => (hits.length > 0 ? hits.map(row) : [nothing]),
      (error: unknown) => [notice(error instanceof Error ? error.message : String(error))],
    );
    if (asked !== version) return;
    pick.items = rows;
    pick.busy = false;
    if (opensOnAnswer) open(rows[0]?.hit);
  };

  const forget = () => {
    version++;
    opensOnAnswer = false;
    clearTimeout(timer);
  };

  pick.onDidChangeValue(() => {
    forget();
    pick.busy = true;
    timer = setTimeout(() => void ask(), TYPING_PAUSE_MS);
  });
  pick.onDidAccept(() => {
    // The rows still answer an earlier question if Enter follows the last letter at once.
    if (pick.busy) opensOnAnswer = true;
    else open(pick.selectedItems[0]?.hit);
  });
  pick.onDidHide(() => {
    forget();
    pick.dispose();
  });
  pick.busy = true;
  pick.show();
  void ask();
}

export function openHit(hit: Hit): void {
  const { line } = hit.location.range.start;
  void vscode.window.showTextDocument(vscode.Uri.parse(hit.location.uri), { selection: new vscode.Range(line, 0, line, 0) });
}

export function row(hit: Hit): Row {
  return {
    label: plain(hit.title),
    description: plain([hit.path, hit.date].filter(Boolean).join(' · ')),
    detail: plain(hit.text || hit.description),
    // A note may answer without having any of the words.
    alwaysShow: true,
    hit,
  };
}

function notice(text: string): Row {
  return { label: `$(info) ${plain(text)}`, alwaysShow: true };
}

/** A quick pick would draw `$(pwd)` as an icon. */
function plain(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, '\\$&');
}
