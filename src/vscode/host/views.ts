/** The two webviews. Both run the app's own components, over the service's wire. */
import * as vscode from 'vscode';
import { type Answering, answerCalls } from '../../service/wire';
import { PAGE, SIDE_BAR } from '../manifest';
import type { FilePlace, FromView, Surface, ToView } from '../messages';
import { viewService } from './view-service';
import type { Workspace } from './workspace';

const RETAIN_CONTEXT = { retainContextWhenHidden: true };

export class Views {
  readonly #workspace: Workspace;
  readonly #folder: vscode.Uri;
  readonly #open: (place: FilePlace) => void;
  /** The webviews whose script is running. */
  readonly #ready = new Map<Surface, { webview: vscode.Webview; service: Answering; end(): void }>();
  readonly #waiting = new Map<Surface, ToView>();
  #page: vscode.WebviewPanel | undefined;
  #lastState = '';

  constructor(context: vscode.ExtensionContext, workspace: Workspace, open: (place: FilePlace) => void) {
    this.#workspace = workspace;
    this.#folder = vscode.Uri.joinPath(context.extensionUri, 'build/view');
    this.#open = open;
    const provider = { resolveWebviewView: (view: vscode.WebviewView) => this.#attach('side-bar', view) };
    const sendState = (): void => this.#sendState();
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(SIDE_BAR, provider, { webviewOptions: RETAIN_CONTEXT }),
      vscode.window.registerWebviewPanelSerializer(PAGE, {
        deserializeWebviewPanel: async (page) => void this.#adopt(page),
      }),
      workspace.daemon.events.event((event) => {
        for (const { service } of this.#ready.values())
          service.emit(event.type === 'embedding' ? { type: 'changed' } : event);
      }),
      workspace.changes.event(sendState),
      vscode.workspace.onDidChangeTextDocument(sendState),
      vscode.workspace.onDidSaveTextDocument(sendState),
      vscode.workspace.onDidCloseTextDocument(sendState),
    );
  }

  /** Reveals the webview, and sends it the message once its script is running. */
  async show(surface: Surface, message: ToView): Promise<void> {
    if (surface === 'side-bar') await vscode.commands.executeCommand(`${SIDE_BAR}.focus`);
    else this.#showPage(message);
    const ready = this.#ready.get(surface);
    if (ready) await ready.webview.postMessage(message);
    else this.#waiting.set(surface, message);
  }

  #showPage(message: ToView): void {
    const { log, map, base } = message.type === 'show' ? message.changes : {};
    const title = `Tidemark: ${log ? 'Log' : map ? 'Map' : base === 'parent' ? 'Commit' : 'Review'}`;
    const page =
      this.#page ??
      this.#adopt(vscode.window.createWebviewPanel(PAGE, title, vscode.ViewColumn.Active, RETAIN_CONTEXT));
    page.title = title;
    page.reveal();
  }

  /** Closes any other page, since the editor can restore an old one late, when its tab is first shown. */
  #adopt(page: vscode.WebviewPanel): vscode.WebviewPanel {
    this.#page?.dispose();
    this.#page = page;
    page.onDidDispose(() => {
      this.#page = undefined;
    });
    this.#attach('page', page);
    return page;
  }

  #attach(surface: Surface, { webview, onDidDispose }: vscode.WebviewView | vscode.WebviewPanel): void {
    let toService = (_: Uint8Array): void => {};
    const leave = (): void => {
      this.#ready.get(surface)?.end();
      this.#ready.delete(surface);
    };
    // This can run more than once, since a webview's script restarts when it is moved to another window.
    const arrive = (): void => {
      leave();
      let end = (): void => {};
      const service = answerCalls(
        {
          // The bytes are copied, since a typed array would be sent with its whole underlying buffer.
          send: (bytes) =>
            void (this.#ready.has(surface) && webview.postMessage({ type: 'service', bytes: bytes.slice() })),
          receive(onMessage, onClose) {
            [toService, end] = [onMessage, onClose];
          },
          close: leave,
        },
        viewService(this.#workspace),
        () => {},
      );
      this.#ready.set(surface, { webview, service, end });
      this.#lastState = '';
      this.#sendState();
      if (this.#waiting.has(surface)) void webview.postMessage(this.#waiting.get(surface));
      this.#waiting.delete(surface);
    };
    onDidDispose(leave);
    webview.onDidReceiveMessage((message: FromView) => {
      if (message.type === 'service') toService(message.bytes);
      else if (message.type === 'ready') arrive();
      else if (message.type === 'open') this.#open(message.place);
      else if (message.type === 'show') void this.show(message.on, { type: 'show', changes: message.changes });
      else if (message.type === 'run') void vscode.commands.executeCommand(`tidemark.${message.command}`);
      else this.#page?.dispose();
    });
    webview.options = { enableScripts: true, localResourceRoots: [this.#folder] };
    webview.html = pageText(surface, webview.cspSource, String(webview.asWebviewUri(this.#folder)));
  }

  #sendState(): void {
    const unsaved = vscode.workspace.textDocuments.flatMap(
      ({ isDirty, uri }) => (isDirty && this.#workspace.locate(uri)?.path) || [],
    );
    const message: ToView = { type: 'workspace', roots: this.#workspace.states, unsaved };
    if (this.#lastState === JSON.stringify(message)) return;
    this.#lastState = JSON.stringify(message);
    for (const { webview, service } of this.#ready.values()) {
      void webview.postMessage(message);
      service.emit({ type: 'changed' });
    }
  }
}

function pageText(surface: Surface, source: string, folder: string): string {
  const policy = `default-src 'none'; script-src ${source}; style-src ${source} 'unsafe-inline'; img-src data:; form-action 'none'`;
  return `<!doctype html>
<html lang="en" data-surface="${surface}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${folder}/style.css">
  </head>
  <body><div id="root"></div><script type="module" src="${folder}/main.js"></script></body>
</html>`;
}
