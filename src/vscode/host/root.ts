/** One folder of the workspace, and the upkeep of its index. */
import type * as vscode from 'vscode';
import { Codebase } from '../../cli/codebase';
import { isNoProject, scopeNotices, type Target } from '../../cli/target';
import { coalesced, debounced } from '../../core/async';
import { type Failure, toFailure } from '../../core/errors';
import type { Repo } from '../../engine/api';
import type { RootState } from '../messages';
import type { Daemon } from './daemon';
import { exclusionsOf } from './settings';

const WAIT_MS = { quiet: 300, longest: 2000 };
const CLEARED = 'Its index was cleared.';

export interface RootContext {
  daemon: Daemon;
  memory: vscode.Memento;
  onChange(): void;
}

export class Root {
  readonly folder: vscode.WorkspaceFolder;
  readonly target: Target;
  repo: Repo | undefined;
  failure: Failure | undefined;
  /** Why automatic indexing is paused, if it is. `update` resumes it. */
  paused: string | undefined;
  readonly #context: RootContext;

  constructor(folder: vscode.WorkspaceFolder, target: Target, context: RootContext) {
    this.folder = folder;
    this.target = target;
    this.#context = context;
    if (isNoProject(folder.uri.fsPath)) this.paused = 'A home folder or a whole disk is indexed only if you ask.';
  }

  get state(): RootState {
    const { folder, repo, failure, paused, target } = this;
    return { name: folder.name, repoId: repo?.id, failure, paused, notices: scopeNotices(target) };
  }

  repoAmong(repos: readonly Repo[]): Repo | undefined {
    return repos.find(({ path, source }) => source.kind === 'folder' && path === this.target.where);
  }

  /** Refreshes `repo`, since the command or another window can also clear or rebuild the index. */
  syncWith(repos: readonly Repo[]): void {
    const before = this.repo;
    this.repo = this.repoAmong(repos);
    if (before && !this.repo) this.paused ??= CLEARED;
    if (!before?.index && this.repo?.index && this.paused) void this.update();
  }

  /** Resolves when the index includes every edit made before the call, or when `failure` has been set. */
  readonly catchUp = coalesced(async () => {
    if (this.paused) return;
    this.failure = await this.#build().then(
      () => undefined,
      (error: unknown) => (this.paused ? undefined : toFailure(error)),
    );
    this.#context.onChange();
  });

  readonly catchUpSoon = debounced(
    // A folder that is too large is not retried on every edit, since each attempt would read all of it.
    async () => this.failure?.code === 'too-large' || this.catchUp(),
    () => WAIT_MS,
  );

  async update(): Promise<void> {
    this.paused = undefined;
    await this.catchUp();
  }

  async clear(): Promise<void> {
    this.paused = CLEARED;
    this.failure = undefined;
    await this.#context.daemon.ask((service) => new Codebase(service, this.target).clear());
    this.#context.onChange();
  }

  /** Merges `tidemark.exclude` into the repo's patterns, and drops those that were removed from that setting. */
  #build(): Promise<void> {
    const { daemon, memory } = this.#context;
    const key = `exclude.v1 ${this.target.where}`;
    return daemon.ask(async (service, model) => {
      const codebase = new Codebase(service, this.target);
      const [wanted, applied] = [exclusionsOf(this.folder), memory.get<string[]>(key, [])];
      const kept = (await codebase.find()).own?.settings.exclude ?? [];
      const others = kept.filter((pattern) => !applied.includes(pattern) && !wanted.includes(pattern));
      const begun = await codebase.begin({ exclude: [...others, ...wanted] }, model);
      if (String(wanted) !== String(applied)) await memory.update(key, wanted);
      this.repo = await codebase.catchUp(begun);
    });
  }
}
