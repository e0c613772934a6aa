/** Follows renames forward, so that moving a file to a withheld path withholds its versions under earlier names too. */
import { memoiseAsync, shared } from '../../core/async';
import { remembered } from '../../core/collections';
import { ignoringCodes } from '../../core/errors';
import { contentsOf } from '../../core/history/changed-files';
import type { Blob, FileChange, LogEntry } from '../../core/history/commit';
import { withRenames } from '../../core/history/renames';
import { describeSkip, type SkipReason } from '../../core/inclusion/skip-reason';
import type { RepoPath } from '../../core/paths';
import type { History } from '../history/port';

/** Reading the changes of this many commits takes a few seconds. */
const MOST_COMMITS = 20_000;

/** The files that one commit removes and adds. */
interface Step {
  commit: string;
  changes: FileChange[];
}

export class WithheldRenames {
  readonly #history: History;
  readonly #tip: string;
  readonly #reasonByPath: (blob: Blob) => Promise<SkipReason | undefined>;
  /** By path, the commits that remove it, among those that have been read. */
  readonly #removals = new Map<RepoPath, Step[]>();
  readonly #reads = new Map<string, Promise<void>>();
  /** By commit, whether every commit between it and the tip has been read. */
  readonly #covered = new Map<string, Promise<boolean>>();
  /** By commit, a child in `#covered` that has no other parent. */
  readonly #children = new Map<string, LogEntry>();
  readonly #missing = new Map<string, Promise<boolean>>();
  readonly #renames = new Map<FileChange[], Promise<Map<RepoPath | undefined, Blob | undefined>>>();

  /** Renames are followed as far as the commit `tip`. `reasonByPath` judges a version by its own path alone. */
  constructor(history: History, tip: string, reasonByPath: (blob: Blob) => Promise<SkipReason | undefined>) {
    this.#history = history;
    this.#tip = tip;
    this.#reasonByPath = reasonByPath;
  }

  /** Says why the file that this version has since become is withheld, if it is. */
  async reasonAgainst(blob: Blob): Promise<SkipReason | undefined> {
    const later = (await this.#cover(blob.commit)) ? await this.#renamedTo(blob) : await this.#mostAlikeAtTip(blob);
    const reason = later && (await this.#reasonByPath(later));
    return reason && { kind: 'unavailable', cause: `Later renamed to ${later.path}. ${describeSkip(reason)}` };
  }

  /** Reads the commits up to the tip. Gives false if they are incomplete or too many, or if each costs a request. */
  #cover(commit: string): Promise<boolean> {
    const history = this.#history;
    return shared(this.#covered, commit, async () => {
      if (history.isRateLimited) return false;
      // A diff search asks about one commit after another, and each adds only its child.
      const child = this.#children.get(commit);
      const since = child
        ? [child]
        : (await history.divergence(commit, this.#tip).catch(ignoringCodes('history-unavailable', 'ref-not-found')))
            ?.commits;
      if (!since || since.length > MOST_COMMITS) return false;
      for (const one of since) await shared(this.#reads, one.id, () => this.#read(one));
      const entry = await history.commit(commit);
      if (entry.parents.length === 1) this.#children.set(entry.parents[0], entry);
      return true;
    });
  }

  async #read({ id, parents, isBoundary }: LogEntry): Promise<void> {
    const all = isBoundary ? [] : await this.#history.changes(parents[0], id);
    const added = new Set(all.flatMap(({ before, after }) => (before ? [] : after?.id)));
    // A file whose content is added elsewhere has moved, also if the commit leaves a stub in its place.
    const changes = all.flatMap(({ path, before, after }): FileChange[] =>
      !before ? [{ path, after }] : !after || added.has(before.id) ? [{ path, before }] : [],
    );
    const step = { commit: id, changes };
    for (const { path, before } of changes) if (before) remembered(this.#removals, path, () => []).push(step);
  }

  async #renamedTo(blob: Blob): Promise<Blob | undefined> {
    const anyAdded = async (_: Blob, { changes }: Step): Promise<Blob[]> => changes.flatMap(({ after }) => after ?? []);
    const renamed = async (from: Blob, { commit, changes }: Step): Promise<Blob[]> =>
      (await this.#isMissingFrom(from.commit, commit))
        ? [(await this.#renamesIn(changes)).get(from.path) ?? []].flat()
        : [];
    // Rename detection reads files, so a cheap pass first treats every added file as a possible rename.
    return (await this.#firstWithheld(blob, anyAdded)) && this.#firstWithheld(blob, renamed);
  }

  /** Whether the history of `base` lacks `commit`. Gives true if that is not known. */
  #isMissingFrom(base: string, commit: string): Promise<boolean> {
    return shared(this.#missing, `${base} ${commit}`, async () => {
      const found = await this.#history.divergence(base, commit).catch(ignoringCodes('history-unavailable'));
      return found?.count !== 0;
    });
  }

  /** Follows `next` through each commit that removes the file, and returns the first withheld version found. */
  async #firstWithheld(first: Blob, next: (from: Blob, step: Step) => Promise<Blob[]>): Promise<Blob | undefined> {
    const reached = new Map([[first.path, first]]);
    for (const from of reached.values()) {
      for (const step of this.#removals.get(from.path) ?? []) {
        for (const to of await next(from, step)) {
          if (await this.#reasonByPath(to)) return to;
          reached.set(`${to.commit} ${to.path}`, to);
        }
      }
    }
    return undefined;
  }

  /** Without the commits in between, this finds the rename that a direct comparison with the tip would show. */
  async #mostAlikeAtTip(before: Blob): Promise<Blob | undefined> {
    const { paths, withheld } = await this.#filesAtTip();
    if (paths.has(before.path)) return undefined;
    const added = withheld
      .filter(({ id }, place) => place < this.#history.limits.files || id === before.id)
      .map((after): FileChange => ({ path: after.path, after }));
    return (await this.#renamesIn([{ path: before.path, before }, ...added])).get(before.path);
  }

  readonly #filesAtTip = memoiseAsync(async () => {
    // A force-push can have taken the tip away, and the renames with it.
    const listing = this.#history
      .changes(undefined, this.#tip)
      .catch(ignoringCodes('history-unavailable', 'ref-not-found'));
    const [blobs, withheld]: Blob[][] = [contentsOf((await listing) ?? []), []];
    for (const blob of blobs) if (await this.#reasonByPath(blob)) withheld.push(blob);
    return { paths: new Set(blobs.map(({ path }) => path)), withheld };
  });

  /** Maps each renamed file's old path to its new version. */
  #renamesIn(changes: FileChange[]): Promise<Map<RepoPath | undefined, Blob | undefined>> {
    return shared(
      this.#renames,
      changes,
      async () => new Map((await withRenames(changes, this.#history)).map(({ oldPath, after }) => [oldPath, after])),
    );
  }
}
