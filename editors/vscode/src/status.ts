// The status item: how many problems memory has, and how full MEMORY.md is.

import * as vscode from 'vscode';

import { activeFile } from './focus';
import type { Server } from './server';

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);

  constructor(private readonly server: Server) {
    this.item.name = 'memls';
  }

  async refresh(): Promise<void> {
    const context = await this.server.context(activeFile()).catch(() => undefined);
    if (!this.server.isRunning) {
      this.show('$(circle-slash) memls: stopped', 'Show the log', 'memls.showLog', true);
      return;
    }
    const problems = countProblems();
    if (problems === 0 && !context?.files.length && typeof context?.index_percent !== 'number') {
      this.item.hide();
      return;
    }
    const percent = context?.index_percent ?? null;
    const count = problems === 1 ? '1 problem' : `${problems || 'no'} problems`;
    const share = percent === null ? '' : ` · MEMORY.md ${percent}%`;
    const text = `$(${problems > 0 ? 'warning' : 'check'}) memls: ${count}${share}`;
    this.show(text, context?.summary, 'memls.context', (percent ?? 0) > 100);
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string | undefined, command: string, isAlarming: boolean): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = command;
    this.item.backgroundColor = isAlarming ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    this.item.show();
  }
}

/** As the Problems panel does, this leaves hints out. */
function countProblems(): number {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([, diagnostics]) => diagnostics)
    .filter((it) => it.source === 'memls' && it.severity !== vscode.DiagnosticSeverity.Hint).length;
}
