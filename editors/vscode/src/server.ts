// Starts and stops the server, and runs its commands.

import * as fs from 'node:fs';
import * as os from 'node:os';
import * as vscode from 'vscode';
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type Location,
  type Middleware,
} from 'vscode-languageclient/node';

import { findBinary } from './binary';

export const SHOW_CONTEXT = 'memls.showContext';

/** What an agent loads at start. */
export interface Context {
  text: string;
  summary: string;
  index_percent: number | null;
  project_memory: string | null;
  files: unknown[];
}

/** A note that a search found. */
export interface Hit {
  title: string;
  description: string;
  /** The line that matches, or nothing. */
  text: string;
  path: string;
  date?: string | null;
  location: Location;
}

export class Server {
  private client: LanguageClient | undefined;
  /** Restarts queue up here, so that two never leave two servers running. */
  private settled = Promise.resolve();
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
  ) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  restart(): Promise<void> {
    this.settled = this.settled
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: unknown) => void this.explain(error))
      .finally(() => {
        this.stateChanged.fire();
      });
    return this.settled;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // One that crashed or never started refuses to stop, and is gone all the same.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  async execute(command: string, ...args: unknown[]): Promise<unknown> {
    await this.settled;
    if (!this.client?.isRunning()) throw new Error('memls is not running. "memls: Show the Log" says why.');
    return this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  /** The client could do this itself, but would also try while a change of `memls.path` stops it. */
  async sendSettings(): Promise<void> {
    await this.settled;
    if (!this.client?.isRunning()) return;
    const memls = settings().get('memls');
    await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: { memls } });
  }

  /** For the workspace folder that holds `uri`, or else the first. */
  async context(uri: string | undefined): Promise<Context> {
    return (await this.execute(SHOW_CONTEXT, { uri, quiet: true })) as Context;
  }

  async search(question: { words: string; about: string | undefined; limit: number }): Promise<Hit[]> {
    return ((await this.execute('memls.search', question)) as { hits: Hit[] }).hits;
  }

  async notesAbout(uri: string): Promise<Hit[]> {
    return ((await this.execute('memls.notesAbout', uri)) as { hits: Hit[] }).hits;
  }

  private async start(): Promise<void> {
    const command = findBinary({
      platform: process.platform,
      setting: settings().get<string | null>('memls.path') ?? '',
      searchPath: process.env.PATH ?? '',
      home: os.homedir(),
      extension: this.extensionPath,
      trustedFolder: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
      isProgram,
    });
    this.log.info(`Starting ${command}`);
    this.client = new LanguageClient(
      'memls',
      'memls',
      { command, args: ['lsp'] },
      {
        // By name as well, since VS Code gives instruction and rule files languages of their own.
        documentSelector: [
          { scheme: 'file', language: 'markdown' },
          { scheme: 'file', pattern: '**/*.{md,mdc}' },
          { scheme: 'file', pattern: '**/.{cline,cursor,windsurf}rules' },
        ],
        initializationOptions: () => settings().get('memls'),
        middleware: this.middleware,
        outputChannel: this.log,
      },
    );
    this.client.onDidChangeState(() => {
      this.stateChanged.fire();
    });
    await this.client.start();
  }

  private async explain(error: unknown): Promise<void> {
    const message = error instanceof Error ? error.message : String(error);
    this.log.error(message);
    if (await vscode.window.showErrorMessage(message, 'Open Settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'memls.path');
    }
  }
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration();
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
