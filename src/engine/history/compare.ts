import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Blob, FileChange, LogEntry, Texts } from '../../core/history/commit';
import { versionText } from '../../core/history/version-text';
import { isWithin, type RepoPath } from '../../core/paths';
import { blobAt, NO_CHANGES } from '../../core/snapshot/merkle';
import { noticesOnPossiblyUnchanged } from '../../core/snapshot/snapshot';
import { pullNumberOf } from '../../core/source/host-pages';
import { isCommitId, shortRef } from '../../core/source/remote-address';
import { counted, grouped, shortCommit } from '../../core/wording';
import type { CompareOptions, Comparison, Side } from '../api';
import type { Needs } from '../context';
import type { History, Resolved } from './port';
import {
  indexedCommit,
  indexedText,
  indexOf,
  inIndex,
  inRepository,
  type OpenedHistory,
  resolveRevision,
} from './revisions';

type Context = Needs<'snapshots' | 'catalog' | 'reader' | 'sources'>;
export type Sides = Omit<CompareOptions, 'signal'> & { against: string };

/** These stand in for a commit id in the two versions of a file with uncommitted changes. */
const [INDEXED, COMMITTED] = ['indexed', 'committed'];

/** What differs between the two sides of a comparison. Paths are relative to the indexed folder. */
export interface Difference {
  sides: Pick<Comparison, 'base' | 'head' | 'from'>;
  changes: FileChange[];
  texts: Texts;
  /** The most files whose texts one comparison may read. */
  mostFiles: number;
  notices: string[];
  /** Gives both versions of any file, changed or not. */
  changeAt(path: RepoPath, oldPath: RepoPath): Promise<FileChange>;
  listCommits(): Promise<{ commits: LogEntry[]; count: number }>;
}

interface Span {
  base: Side;
  head: Side;
  /** Undefined means an empty tree. */
  from: string | undefined;
  to: string;
  hasUncommitted: boolean;
  notices: string[];
}

export function sideOf({ ref, commit }: Resolved): Side & { commit: string } {
  const pull = pullNumberOf(ref);
  return {
    name: pull ? `#${pull}` : isCommitId(ref) ? shortCommit(ref) : shortRef(ref).replace(/^refs\/remotes\//, ''),
    commit,
  };
}

export async function spanOf({ history, repo }: OpenedHistory, { against, head, direct }: Sides): Promise<Span> {
  const notices: string[] = [];
  const resolve = async (name: string): Promise<Resolved> => {
    const resolved = await resolveRevision(history, name);
    const stale = `Refs are taken as they were last seen. ${resolved.staleBecause}`;
    if (resolved.staleBecause && !notices.includes(stale)) notices.push(stale);
    return resolved;
  };
  const later =
    head === undefined ? { ref: repo.ref ?? indexedCommit(repo), commit: indexedCommit(repo) } : await resolve(head);
  const span = { head: sideOf(later), to: later.commit, hasUncommitted: head === undefined, notices };
  if (against === 'parent') {
    const [parent, ...merged] = (await history.commit(later.commit)).parents;
    if (merged.length > 0) notices.push('This is a merge, shown against its first parent.');
    return {
      ...span,
      base: parent ? sideOf({ ref: parent, commit: parent }) : { name: 'nothing', commit: null },
      from: parent,
    };
  }
  const name = against.slice('ref:'.length);
  const ofOrigin = against === 'target' || repo.source.kind === 'remote' ? undefined : await originsCopy(history, name);
  const earlier =
    against === 'target'
      ? await targetOf(history, later, resolve, notices)
      : await resolve(name).catch((error: unknown) => {
          if (ofOrigin && hasCode(error, 'ref-not-found')) return ofOrigin;
          throw error;
        });
  const known = ofOrigin && !direct ? await countOnOrigin(history, earlier, ofOrigin, later) : 0;
  if (known > 0)
    notices.push(
      `${name} is behind origin/${name}, which already has ${grouped(known)} of these commits. Compare against origin/${name} to leave them out.`,
    );
  const from = direct ? earlier.commit : (await history.divergence(earlier.commit, later.commit)).mergeBase;
  const base = sideOf(earlier);
  if (!from)
    throw new TidemarkError(
      'history-unavailable',
      `${base.name} and ${span.head.name} have no commit in common, so they can only be compared directly.`,
    );
  return { ...span, base, from };
}

/** A checkout's own copy of a branch is often older than origin's, or was never made. */
async function originsCopy(history: History, name: string): Promise<Resolved | undefined> {
  if (name === 'HEAD' || isCommitId(name)) return undefined;
  return history.resolve(`refs/remotes/origin/${name}`).catch(() => undefined);
}

/** Counts how many of the commits from `own` to `head` are already on origin's branch. */
async function countOnOrigin(history: History, own: Resolved, ofOrigin: Resolved, head: Resolved): Promise<number> {
  if (ofOrigin.commit === own.commit) return 0;
  const since = async ({ commit }: Resolved): Promise<number> => (await history.divergence(commit, head.commit)).count;
  // A history that is too shallow for origin's branch may still be deep enough for the requested one.
  return (await since(own)) - (await since(ofOrigin).catch(() => Number.POSITIVE_INFINITY));
}

/** Finds a pull request's target. For a merged one, that is the branch as it was before the merge. */
async function targetOf(
  history: History,
  pull: Resolved,
  resolve: (name: string) => Promise<Resolved>,
  notices: string[],
): Promise<Resolved> {
  const main = await resolve('HEAD');
  const named = pullNumberOf(pull.ref) && !pull.staleBecause ? await history.targetOf(pull.ref) : undefined;
  if (named) return named === main.commit ? main : { ref: named, commit: named };
  notices.push(`The host does not say which branch this is meant for, so it is compared with ${shortRef(main.ref)}.`);
  if ((await history.divergence(main.commit, pull.commit)).count > 0) return main;
  const since = (await history.divergence(pull.commit, main.commit)).commits;
  const merge = since.findLast(({ parents }) => parents.indexOf(pull.commit) > 0);
  return merge ? { ref: merge.parents[0], commit: merge.parents[0] } : main;
}

interface SpanChanges {
  changes: FileChange[];
  texts: Texts;
  bytes(blob: Blob): Promise<Uint8Array | undefined>;
}

/** Lists a span's changes, with paths relative to the indexed folder. It appends to `span.notices`. */
export async function changesOver(
  context: Context,
  { history, repo }: OpenedHistory,
  span: Span,
): Promise<SpanChanges> {
  const all = await history.changes(span.from, span.to);
  const inside = all.filter(({ path }) => isWithin(path, inRepository(history, repo.root)));
  if (inside.length < all.length)
    span.notices.push(`${counted(all.length - inside.length, 'changed file')} outside the indexed folder not shown.`);
  const changes = new Map(
    inside.map((change) => [inIndex(history, change.path), { ...change, path: inIndex(history, change.path) }]),
  );

  const snapshot = span.hasUncommitted ? await context.snapshots.get(indexOf(repo)) : undefined;
  const edited = new Set(Object.values(snapshot?.uncommitted ?? NO_CHANGES).flat());
  for (const path of edited) {
    const content = (id: string | undefined, commit: string): Blob | undefined =>
      id ? { id, commit, path } : undefined;
    const committed = content(snapshot?.committed?.find((file) => file.path === path)?.blob, COMMITTED);
    const [before, after] = [
      changes.has(path) ? changes.get(path)?.before : committed,
      content(snapshot && blobAt(snapshot.tree, path), INDEXED),
    ];
    if (before?.id === after?.id) changes.delete(path);
    else changes.set(path, { path, before, after });
  }
  if (snapshot?.uncommitted)
    span.notices.push(
      `${edited.size > 0 ? `This includes uncommitted changes to ${counted(edited.size, 'file')}. Those` : 'Uncommitted changes'} to files that are not indexed, or to modes, are not seen.`,
      ...noticesOnPossiblyUnchanged(snapshot),
    );

  const bytes = async (blob: Blob): Promise<Uint8Array | undefined> =>
    blob.commit === COMMITTED
      ? context.sources.open(repo).readCommitted?.({ path: blob.path, blob: blob.id })
      : history.bytes(blob);
  const texts: Texts = {
    fetch: (blobs) => history.fetch(blobs.filter(({ commit }) => isCommitId(commit))),
    async read(blob) {
      if (blob.commit === INDEXED) return { text: (await indexedText(context, indexOf(repo), blob.path)) ?? '' };
      if (blob.commit !== COMMITTED) return history.read(blob);
      return bytes(blob).then((found) => found && versionText(found, blob.path));
    },
  };
  return { changes: [...changes.values()], texts, bytes };
}

/** If the commits cannot be listed, it appends the reason to the span's notices. */
async function commitsIn(
  history: History,
  { base, to, notices }: Span,
  { against }: Sides,
): Promise<{ commits: LogEntry[]; count: number }> {
  if (against === 'parent' || !base.commit) return { commits: [await history.commit(to)], count: 1 };
  // A direct comparison needs no history between its sides.
  return history.divergence(base.commit, to).catch((error: unknown) => {
    if (!hasCode(error, 'history-unavailable')) throw error;
    notices.push(`The commits cannot be listed. ${toFailure(error).message}`);
    return { commits: [], count: 0 };
  });
}

export async function differenceInHistory(context: Context, opened: OpenedHistory, sides: Sides): Promise<Difference> {
  const { history } = opened;
  const span = await spanOf(opened, sides);
  const { changes, texts } = await changesOver(context, opened, span);
  return {
    sides: { base: span.base, head: span.head, from: span.from ?? null },
    changes,
    texts,
    mostFiles: history.limits.files,
    notices: span.notices,
    async changeAt(path, oldPath) {
      const [was, is] = [oldPath, path].map((name) => changes.find((change) => change.path === name));
      if (was || is) return { path, oldPath, before: was?.before, after: is?.after };
      const same = await history.blobAt(span.to, inRepository(history, path));
      return { path, before: same, after: same };
    },
    listCommits: () => commitsIn(history, span, sides),
  };
}

export async function pathsChangedIn(context: Context, opened: OpenedHistory, sides: Sides): Promise<RepoPath[]> {
  return (await changesOver(context, opened, await spanOf(opened, sides))).changes.map(({ path }) => path);
}
