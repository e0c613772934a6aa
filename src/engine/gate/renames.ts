/** Follows renames forward, so that moving a file to a withheld path withholds its versions under earlier names too. */
import { memoiseAsync, shared } from '../../core/async';
import { remembered } from '../../core/collections';
import { unlessCode } from '../../core/errors';
import { contentsOf } from '../../core/history/changed-files';
import type { Blob, FileChange } from '../../core/history/commit';
import { withRenames } from '../../core/history/renames';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import type { RepoPath } from '../../core/paths';
import type { History } from '../history/port';

/** The files that one commit adds and removes. */
type Step = FileChange[];
/** By path, the steps that remove it. */
type Removals = Map<RepoPath, Step[]>;

export class WithheldRenames {
  readonly #history: History;
  readonly #tip: string;
  readonly #atTip: () => Promise<{ paths: Set<RepoPath>; withheld: Map<RepoPath, { blob: Blob; reason: SkipReason }> }>;
  readonly #steps = new Map<string, Promise<Step>>();
  readonly #removals = new Map<string, Promise<Removals | undefined>>();
  readonly #renames = new Map<Step, Promise<Map<RepoPath | undefined, RepoPath>>>();

  /** `reasonAgainst` judges a file of the commit `tip` by its path. */
  constructor(history: History, tip: string, reasonAgainst: (blob: Blob) => Promise<SkipReason | undefined>) {
    this.#history = history;
    this.#tip = tip;
    this.#atTip = memoiseAsync(async () => {
      // A force-push can have taken the tip away, and the renames with it.
      const blobs = contentsOf(
        (await history.changes(undefined, tip).catch(unlessCode('history-unavailable', 'ref-not-found'))) ?? [],
      );
      const withheld = new Map();
      for (const blob of blobs) {
        const reason = await reasonAgainst(blob);
        if (reason) withheld.set(blob.path, { blob, reason });
      }
      return { paths: new Set(blobs.map(({ path }) => path)), withheld };
    });
  }

  /** Why the file that this version has become is withheld, if it is. */
  async reasonAgainst(blob: Blob): Promise<SkipReason | undefined> {
    if (blob.commit === this.#tip) return undefined;
    const { paths, withheld } = await this.#atTip();
    if (withheld.size === 0 || paths.has(blob.path)) return undefined;
    const removals = await this.#removalsSince(blob.commit);
    const later = removals ? await this.#follow(blob.path, removals) : await this.#mostAlike(blob);
    return later === undefined ? undefined : withheld.get(later)?.reason;
  }

  async #follow(path: RepoPath, removals: Removals): Promise<RepoPath | undefined> {
    const { withheld } = await this.#atTip();
    const reach = async (next: (step: Step, from: RepoPath) => Promise<RepoPath[]>): Promise<RepoPath | undefined> => {
      const paths = new Set([path]);
      for (const from of paths) {
        if (withheld.has(from)) return from;
        for (const step of removals.get(from) ?? []) for (const to of await next(step, from)) paths.add(to);
      }
      return undefined;
    };
    // Rename detection reads files, so it runs only if taking every added file for a rename would reach a withheld one.
    const mayReach = await reach(async (step) => step.flatMap(({ path, after }) => (after ? path : [])));
    return mayReach && reach(async (step, from) => [(await this.#renamesIn(step)).get(from) ?? []].flat());
  }

  /** For when the commits in between cannot be read: the rename that a direct comparison with the tip would show. */
  async #mostAlike(before: Blob): Promise<RepoPath | undefined> {
    const added = [...(await this.#atTip()).withheld.values()]
      .filter(({ blob }, place) => place < this.#history.limits.files || blob.id === before.id)
      .map(({ blob }): FileChange => ({ path: blob.path, after: blob }));
    return (await this.#renamesIn([{ path: before.path, before }, ...added])).get(before.path);
  }

  /** Undefined if the history is cut short, or if each commit would cost a request. */
  #removalsSince(commit: string): Promise<Removals | undefined> {
    const history = this.#history;
    return shared(this.#removals, commit, async () => {
      if (history.isRationed) return undefined;
      const since = await history.divergence(commit, this.#tip).catch(unlessCode('history-unavailable'));
      if (!since) return undefined;
      const removals: Removals = new Map();
      for (const { id, parents } of since.commits.filter(({ isBoundary }) => !isBoundary)) {
        const step = await shared(this.#steps, id, async () =>
          (await history.changes(parents[0], id)).filter(({ before, after }) => !before || !after),
        );
        for (const { path, before } of step) if (before) remembered(removals, path, () => []).push(step);
      }
      return removals;
    });
  }

  #renamesIn(step: Step): Promise<Map<RepoPath | undefined, RepoPath>> {
    return shared(
      this.#renames,
      step,
      async () => new Map((await withRenames(step, this.#history)).map(({ oldPath, path }) => [oldPath, path])),
    );
  }
}
