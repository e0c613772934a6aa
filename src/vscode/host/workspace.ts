/** The window's root folders. Each is compared with its index whenever an editor event suggests a change. */
import { relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { folderTarget, outermost } from '../../cli/target';
import { coalesced } from '../../core/async';
import { toFailure } from '../../core/errors';
import { isWithin } from '../../core/paths';
import { cacheFolder } from '../../daemon/installation';
import type { EngineEvent, Progress, Repo } from '../../engine/api';
import type { RootState } from '../messages';
import { Daemon } from './daemon';
import { Root, type RootContext } from './root';

/** Returns undefined if the file is outside the folder. */
function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(folder, file).replaceAll(sep, '/');
  return isWithin(path, '..') || /^\w:/.test(path) ? undefined : path;
}

export class Workspace {
  readonly daemon: Daemon;
  readonly changes = new vscode.EventEmitter<void>();
  /** By repo id. */
  readonly progress = new Map<string, Progress>();
  roots: Root[] = [];
  /** This is false while no daemon is connected. Changes can then be missed, as the editor ignores some folders. */
  isWatched = false;
  /** Folders that cannot be read. */
  #unreadable: RootState[] = [];
  readonly #context: RootContext;

  constructor({ secrets, workspaceState, subscriptions }: vscode.ExtensionContext) {
    const daemon = new Daemon(secrets);
    this.daemon = daemon;
    this.#context = { daemon, memory: workspaceState, onChange: () => void this.#refresh() };
    const files = vscode.workspace.createFileSystemWatcher('**');
    // Changes in the cache are ignored, since a scan writes there and would trigger another scan.
    const onFile = (uri: vscode.Uri): unknown =>
      pathWithin(cacheFolder(), uri.fsPath) ?? this.locate(uri)?.root.catchUpSoon();
    const onSettings = (): void => {
      daemon.forgetModel();
      for (const root of this.roots) void root.catchUp();
    };
    subscriptions.push(
      daemon,
      files,
      ...[files.onDidCreate, files.onDidChange, files.onDidDelete].map((on) => on(onFile)),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.locate(uri)?.root.catchUp()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.catchUpSoon()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.#readRoots()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tidemark') && onSettings()),
      secrets.onDidChange(onSettings),
      daemon.events.event((event) => this.#onEvent(event)),
      // A daemon that exits is restarted at once only during a build. Otherwise the next edit or query starts one.
      daemon.connection.event((change) => {
        this.isWatched = change === 'opened';
        this.changes.fire();
        if (change === 'opened') void this.#refresh();
        if (change === 'opened' || this.#isBuilding) this.catchUpSoon();
      }),
    );
    this.#readRoots();
  }

  get states(): RootState[] {
    return [...this.roots.map(({ state }) => state), ...this.#unreadable];
  }

  /** Picks the roots' repos, and the other refs that have been added to them. */
  reposAmong(all: readonly Repo[]): Repo[] {
    const own = this.roots.flatMap((root) => root.repoAmong(all) ?? []);
    const isRef = ({ source, sourceId }: Repo): boolean =>
      source.kind === 'revision' && own.some((repo) => repo.sourceId === sourceId);
    return [...own, ...all.filter(isRef)];
  }

  /** The innermost root that has the file, and its path there. */
  locate({ scheme, fsPath }: vscode.Uri): { root: Root; path: string } | undefined {
    const found = this.roots.flatMap((root) => {
      const path = pathWithin(root.folder.uri.fsPath, fsPath) ?? pathWithin(root.target.where, fsPath);
      return scheme === 'file' && path !== undefined ? { root, path } : [];
    });
    return found.sort((a, b) => a.path.length - b.path.length)[0];
  }

  catchUpSoon(): void {
    for (const root of this.roots) root.catchUpSoon();
  }

  async update(): Promise<void> {
    if (this.#unreadable.length > 0) this.#readRoots();
    await Promise.all(this.roots.map((root) => root.update()));
  }

  get #isBuilding(): boolean {
    return this.roots.some(({ repo }) => repo?.lastBuild?.status === 'running');
  }

  #readRoots(): void {
    const before = this.roots;
    this.#unreadable = [];
    const roots = (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => {
      try {
        if (folder.uri.scheme !== 'file') throw new Error('Its files are not on a disk, so it is not searched.');
        const known = before.find((root) => String(root.folder.uri) === String(folder.uri));
        return known ?? new Root(folder, folderTarget(folder.uri.fsPath), this.#context);
      } catch (error) {
        this.#unreadable.push({ name: folder.name, failure: toFailure(error), notices: [] });
        return [];
      }
    });
    const targets = outermost(roots.map(({ target }) => target));
    this.roots = roots.filter(({ target }) => targets.includes(target));
    for (const root of before) if (!this.roots.includes(root)) root.paused = 'It has left the workspace.';
    for (const root of this.roots) void root.catchUp();
    this.changes.fire();
  }

  #onEvent(event: EngineEvent): void {
    if (event.type === 'changed' || event.type === 'embedding') void this.#refresh();
    if (event.type === 'damage')
      for (const { repo } of this.roots)
        if (repo) this.daemon.ask((service) => service.verify(repo.id)).catch(() => {});
    if (event.type !== 'progress') return;
    this.progress.set(event.repoId, event.progress);
    this.changes.fire();
  }

  readonly #refresh = coalesced(async () => {
    // A failure is ignored here, since each root's `catchUp` reports it.
    const repos = await this.daemon.ask((service) => service.repos()).catch(() => undefined);
    if (repos)
      for (const root of this.roots) {
        root.syncWith(repos);
        if (root.repo?.lastBuild?.status !== 'running') this.progress.delete(root.repo?.id ?? '');
      }
    this.changes.fire();
  });
}
