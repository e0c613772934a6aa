/** Resolves revision names to commits, and converts between the index's paths and the repository's. */

import { TidemarkError } from '../../core/errors';
import { joinPath, type RepoPath } from '../../core/paths';
import { docKeyOf } from '../../core/segment/segment';
import { blobAt } from '../../core/snapshot/merkle';
import { shortCommit } from '../../core/wording';
import type { Needs } from '../context';
import type { RepoView } from '../gate/views';
import { locatorOf } from '../storage/catalog';
import { damaged } from '../storage/read';
import type { LiveIndex, RepoRecord } from '../storage/records';
import type { GatedHistory, History, Resolved } from './port';

/** What one history call about one repo works with. */
export interface OpenedHistory {
  history: GatedHistory;
  repo: RepoView;
}

export function indexOf({ index, name }: RepoRecord): LiveIndex {
  if (!index) throw new TidemarkError('no-index', `This needs a finished index, and ${name} has none yet.`);
  return index;
}

export function indexedCommit(repo: RepoRecord): string {
  const { commit } = indexOf(repo);
  if (!commit)
    throw new TidemarkError(
      'history-unavailable',
      `${repo.name} was indexed without a git commit, so it has no history.`,
    );
  return commit;
}

/** Resolves a name that may end in git's ancestor syntax, such as `main~2` or `v1^`. */
export async function resolveRevision(history: History, typed: string): Promise<Resolved> {
  const [, name, steps] = /^(.*?)((?:[~^]\d*)*)$/s.exec(typed.trim()) as RegExpExecArray;
  if (name === '') throw new TidemarkError('bad-argument', 'Give the name of a branch, a tag or a commit.');
  const resolved = await history.resolve(name);
  let { commit } = resolved;
  for (const [, sign, digits] of steps.matchAll(/([~^])(\d*)/g)) {
    const count = Number(digits || 1);
    for (let left = sign === '~' ? count : Math.min(1, count); left > 0; left--) {
      const parent = (await history.commit(commit)).parents[sign === '~' ? 0 : count - 1];
      if (!parent)
        throw new TidemarkError('ref-not-found', `There is no ${typed}: ${shortCommit(commit)} has no such parent.`);
      commit = parent;
    }
  }
  return steps ? { ...resolved, ref: commit, commit } : resolved;
}

export async function tipOf({ history, repo }: OpenedHistory, at: string | undefined): Promise<string> {
  return at === undefined ? indexedCommit(repo) : (await resolveRevision(history, at)).commit;
}

export function inRepository({ prefix }: History, path: RepoPath): RepoPath {
  return path ? joinPath(prefix, path) : prefix;
}

/** The inverse of `inRepository`. A path outside the indexed folder starts with `..`. */
export function inIndex({ prefix }: History, path: RepoPath): RepoPath {
  if (prefix === '') return path;
  return path.startsWith(`${prefix}/`) ? path.slice(prefix.length + 1) : `${prefix.replace(/[^/]+/g, '..')}/${path}`;
}

/** Undefined for a file that is not indexed. */
export async function indexedText(
  { snapshots, catalog, reader }: Needs<'snapshots' | 'catalog' | 'reader'>,
  index: LiveIndex,
  path: RepoPath,
): Promise<string | undefined> {
  const { segments, recipe } = index;
  const blob = blobAt((await snapshots.get(index)).tree, path);
  if (!blob) return undefined;
  const doc = locatorOf(await catalog.stored(segments), { searchable: false })(docKeyOf({ path, blob }, recipe));
  if (!doc) throw damaged();
  return reader.text(doc);
}
