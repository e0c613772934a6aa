/** The log of a repo, a path or some lines, and the blame of a file. */
import { TidemarkError } from '../../core/errors';
import type { FileChange, FileVersion } from '../../core/history/commit';
import { inTopologicalOrder } from '../../core/history/commit-order';
import { diffTexts, type Hunk, rowsBefore, rowsOf } from '../../core/history/diff';
import { type LineHistory, type Origin, rangesBefore } from '../../core/history/line-history';
import { withRenames } from '../../core/history/renames';
import type { RepoPath } from '../../core/paths';
import { blobAt } from '../../core/snapshot/merkle';
import { counted, historyBoundaryNotice, shortCommit } from '../../core/wording';
import type { BlameRange, HistoryCut, Log } from '../api';
import type { Needs } from '../context';
import { notShown } from '../gate/history';
import type { Walk } from './port';
import { indexedCommit, indexedText, indexOf, inIndex, inRepository, type OpenedHistory, tipOf } from './revisions';

type Context = Needs<'snapshots' | 'catalog' | 'reader'>;

const ALL = Number.POSITIVE_INFINITY;

interface TracedLines extends Walk<FileVersion> {
  tip: string;
  /** Undefined for a file that is not committed at all. */
  lines: LineHistory | undefined;
  rowCount: number;
  /** The diff from the committed text to the indexed one. */
  uncommitted: Hunk[];
}

async function traceLines(
  context: Context,
  opened: OpenedHistory,
  path: RepoPath,
  at: string | undefined,
  purpose: 'blame' | 'lines',
): Promise<TracedLines> {
  const { history, repo } = opened;
  const tip = await tipOf(opened, at);
  const indexed = at === undefined ? await indexedText(context, indexOf(repo), path) : undefined;
  if (at === undefined && indexed === undefined)
    throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
  const walk = await history.versions(tip, await committedName(context, opened, path, at), { limit: ALL, purpose });
  const lines = walk.items[0]?.blob && (await history.lineHistory(walk.items));
  const newest = await lines?.newest();
  if (newest?.withheld && indexed === undefined) throw notShown(path, newest.withheld);
  const committed = newest?.text;
  if (committed === undefined) {
    if (indexed === undefined) throw noText(path, tip, lines !== undefined);
    const { uncommitted } = await context.snapshots.get(indexOf(repo));
    if (!lines && !uncommitted?.added.includes(path))
      throw new TidemarkError(
        'history-unavailable',
        `${path} is not in this repository’s commits. If it is in a submodule or a nested repo, open that as a folder.`,
      );
  }
  const text = committed ?? '';
  let uncommitted = diffTexts(text, indexed ?? text);
  const edited = at === undefined && (await context.snapshots.get(indexOf(repo))).uncommitted;
  if (edited && uncommitted.length > 0 && ![...edited.added, ...edited.modified].includes(path)) {
    // The file has no edits, so one of git's filters has changed these lines.
    if (uncommitted.some(({ added, removed }) => added !== removed))
      throw new TidemarkError(
        'history-unavailable',
        `Git stores ${path} through a filter, so its lines cannot be matched with its history.`,
      );
    uncommitted = [];
  }
  return {
    ...walk,
    tip,
    lines: committed === undefined ? undefined : lines,
    rowCount: rowsOf(indexed ?? text).length,
    uncommitted,
  };
}

/** Returns a file's path in the repository, which is its old path if it was renamed since the last commit. */
async function committedName(
  context: Context,
  { history, repo }: OpenedHistory,
  path: RepoPath,
  at: string | undefined,
): Promise<RepoPath> {
  const snapshot = at === undefined ? await context.snapshots.get(indexOf(repo)) : undefined;
  if (!snapshot?.uncommitted?.added.includes(path)) return inRepository(history, path);
  const now = { id: blobAt(snapshot.tree, path) as string, commit: '', path };
  const changes: FileChange[] = [{ path, after: now }];
  for (const old of snapshot.uncommitted.removed)
    changes.push({ path: old, before: await history.blobAt(indexedCommit(repo), inRepository(history, old)) });
  const text = (await indexedText(context, indexOf(repo), path)) ?? '';
  const [{ oldPath = path }] = await withRenames(changes, {
    fetch: async () => {},
    read: async (blob) => (blob === now ? { text } : history.read(blob)),
  });
  return inRepository(history, oldPath);
}

function noText(path: RepoPath, commit: string, exists: boolean): TidemarkError {
  const why = exists ? 'is binary or too large' : 'is not a file';
  return new TidemarkError('unknown-file', `${path} ${why} at ${shortCommit(commit)}.`);
}

export async function readTextAt(opened: OpenedHistory, path: RepoPath, at: string): Promise<string> {
  const { history } = opened;
  const tip = await tipOf(opened, at);
  const blob = await history.blobAt(tip, inRepository(history, path));
  const version = blob && (await history.fetch([blob]).then(() => history.read(blob)));
  if (!version) throw noText(path, tip, blob !== undefined);
  if (version.withheld) throw notShown(path, version.withheld);
  return version.text;
}

export async function blameFile(
  context: Context,
  opened: OpenedHistory,
  path: RepoPath,
  at: string | undefined,
): Promise<BlameRange[]> {
  const { lines, rowCount, uncommitted, cut } = await traceLines(context, opened, path, at, 'blame');
  const [origins, back] = [(await lines?.blame()) ?? [], rowsBefore(uncommitted)];
  const ranges: BlameRange[] = [];
  let last: Origin | undefined;
  for (let row = 0; row < rowCount; row++) {
    const committed = back(row);
    const origin: Origin | undefined = committed.isChanged ? undefined : origins[committed.row];
    const continuesRange = origin ? origin.version === last?.version && origin.row === last.row + 1 : !last;
    if (row > 0 && continuesRange) ranges[ranges.length - 1].endLine++;
    else ranges.push({ startLine: row + 1, endLine: row + 1, ...describeOrigin(opened, origin, cut) });
    last = origin;
  }
  return ranges;
}

function describeOrigin(
  { history }: OpenedHistory,
  origin: Origin | undefined,
  cut: HistoryCut | undefined,
): Omit<BlameRange, 'startLine' | 'endLine'> {
  if (!origin) return { commit: null };
  const { version, row, before } = origin;
  const placeOf = ({ path }: FileVersion, row: number) => ({ path: inIndex(history, path), line: row + 1 });
  return {
    commit: version.commit,
    origin: placeOf(version, row),
    ...(before && { before: { commit: before.version.commit.id, ...placeOf(before.version, before.row) } }),
    ...(version.commit.isBoundary && cut && { cut: { ...cut, commit: version.commit } }),
  };
}

export interface LogArguments {
  path: RepoPath;
  lines?: [from: number, to: number];
  limit: number;
  at?: string;
}

export async function log(
  context: Context,
  opened: OpenedHistory,
  { path, lines, limit, at }: LogArguments,
): Promise<Log> {
  const { history } = opened;
  const page = (commits: Log['commits'], cut: HistoryCut | undefined, notices: string[] = []): Log => ({
    commits: commits.slice(0, limit),
    hasMore: commits.length > limit,
    ...(cut && { cut }),
    notices: [...notices, ...(cut ? [historyBoundaryNotice(cut)] : [])],
  });
  const named = (versions: readonly FileVersion[]): Log['commits'] => {
    const seen = new Set<string>();
    return versions.flatMap(({ commit, path }) =>
      seen.size < seen.add(commit.id).size ? { ...commit, path: inIndex(history, path) } : [],
    );
  };
  if (lines) {
    const { versions, cut, notices } = await lineLog(context, opened, { path, lines, at });
    return page(named(versions), cut, notices);
  }
  const tip = await tipOf(opened, at);
  if (path === '') {
    const { items, cut } = await history.log(tip, limit + 1);
    const isPart = opened.repo.root !== '' || history.prefix !== '';
    return page(
      items,
      cut,
      isPart ? ['These are the commits of the whole repository, and not only of the indexed folder.'] : [],
    );
  }
  const { items, cut } = await history.versions(tip, await committedName(context, opened, path, at), {
    limit: limit + 1,
    purpose: 'log',
  });
  return page(named(items), cut, items.length === 0 && !cut ? [`No commit has had ${path}.`] : []);
}

async function lineLog(
  context: Context,
  opened: OpenedHistory,
  { path, lines: [from, to], at }: { path: RepoPath; lines: [number, number]; at?: string },
): Promise<{ versions: FileVersion[]; cut?: HistoryCut; notices: string[] }> {
  const { history } = opened;
  if (path === '' || from > to)
    throw new TidemarkError('bad-argument', 'A log of lines needs a path, and its first line before its last.');
  const { items, tip, lines, rowCount, uncommitted, cut } = await traceLines(context, opened, path, at, 'lines');
  if (from > rowCount) throw new TidemarkError('bad-argument', `${path} has only ${counted(rowCount, 'line')}.`);
  const { ranges, isTouched } = rangesBefore([[from - 1, Math.min(to, rowCount)]], uncommitted);
  const touching = (await lines?.touching(ranges)) ?? new Set();
  let versions = items.filter((version) => touching.has(version));
  if (!history.isRateLimited && items.some(({ parents }) => parents.length > 1)) {
    const order = new Map(inTopologicalOrder((await history.log(tip, ALL)).items).map(({ id }, i) => [id, i]));
    versions = versions.toSorted(
      (a, b) => (order.get(a.commit.id) ?? order.size) - (order.get(b.commit.id) ?? order.size),
    );
  }
  const boundary = versions.find(({ commit }) => commit.isBoundary)?.commit;
  return {
    versions,
    cut: cut && boundary && { ...cut, commit: boundary },
    notices: isTouched ? ['Some of these lines have changes that are not committed.'] : [],
  };
}
