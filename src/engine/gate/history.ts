/** Wraps a source's history, so that no call can read any version of a file that is withheld. */
import { shared } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import { contentsOf } from '../../core/history/changed-files';
import type { Blob, FileChange } from '../../core/history/commit';
import { LineHistory } from '../../core/history/line-history';
import { withheldText } from '../../core/history/version-text';
import { type Gate, readingGate } from '../../core/inclusion/gate';
import { type FolderRules, NO_PATTERNS, OWN_IGNORE_FILES } from '../../core/inclusion/scope';
import { describeSkip, type SkipReason } from '../../core/inclusion/skip-reason';
import { type FileOrLink, textThroughLinks } from '../../core/inclusion/symlinks';
import { folderOf, joinPath, type RepoPath } from '../../core/paths';
import { blobAt, EMPTY_TREE } from '../../core/snapshot/merkle';
import { isCommitId } from '../../core/source/remote-address';
import type { Needs } from '../context';
import type { GatedHistory, History } from '../history/port';
import { inIndex } from '../history/revisions';
import { WithheldRenames } from './renames';
import type { RepoView } from './views';

export function notShown(path: RepoPath, reason: SkipReason): TidemarkError {
  return new TidemarkError('unknown-file', `${path} is not shown at any revision. ${describeSkip(reason)}.`);
}

export async function gateHistory(
  { snapshots }: Needs<'snapshots'>,
  repo: RepoView,
  source: History,
): Promise<GatedHistory> {
  const { index, gates } = repo;
  const [mayNotRead, mayNotIndex] = await Promise.all([snapshots.gateOf(gates), snapshots.gateOf(gates, 'indexing')]);
  const { tree = EMPTY_TREE, rules } = index ? await snapshots.get(index) : {};
  const committedGate = committedGates(source, repo);

  const byPath = async ({ commit, path }: Blob): Promise<SkipReason | undefined> => {
    const own = inIndex(source, path);
    if (blobAt(tree, own)) return undefined;
    let stopped = mayNotRead(own);
    // The commit's own ignore files apply too, since the index lacks those that were deleted or are on another branch.
    stopped ??= (await committedGate(commit, folderOf(path)))?.(path);
    // An index from a file, or from an earlier release, has not kept its ignore files.
    if (!rules && index?.commit) stopped ??= (await committedGate(index.commit, folderOf(path)))?.(path);
    return stopped?.reason;
  };
  const renames = index?.commit ? new WithheldRenames(source, index.commit, byPath) : undefined;
  const whyWithheld = async (blob: Blob): Promise<SkipReason | undefined> => {
    const indexed = blobAt(tree, inIndex(source, blob.path));
    // Over a host's API, other versions of an indexed path are allowed unchecked, since checking takes many requests.
    if (indexed === blob.id || (indexed && source.isRateLimited)) return undefined;
    return (await byPath(blob)) ?? renames?.reasonAgainst(blob);
  };
  return {
    limits: source.limits,
    isRateLimited: source.isRateLimited,
    prefix: source.prefix,
    refNames: () => source.refNames(),
    resolve: (name) => source.resolve(name),
    targetOf: (pullRef) => source.targetOf(pullRef),
    commit: (id) => source.commit(id),
    log: (tip, limit) => source.log(tip, limit),
    versions: (tip, path, following) => source.versions(tip, path, following),
    divergence: (base, head) => source.divergence(base, head),
    changes: (before, after) => source.changes(before, after),
    catchUp: (tip) => source.catchUp(tip),
    // A host's API would resolve `a/../b`, which the patterns for `b` do not match.
    blobAt: async (commit, path) => (/(^|\/)\.{0,2}(\/|$)/.test(path) ? undefined : source.blobAt(commit, path)),
    async indexable(changes) {
      const kept: FileChange[] = [];
      for (const change of changes.filter(({ path }) => !mayNotIndex(path))) {
        // An uncommitted version has no commit, and comes from a snapshot that has passed the gate.
        const versions = contentsOf([change]).filter(({ commit }) => isCommitId(commit));
        if (!(await Promise.all(versions.map(whyWithheld))).some(Boolean)) kept.push(change);
      }
      return kept;
    },
    async fetch(blobs) {
      const readable: Blob[] = [];
      for (const blob of blobs) if (!(await whyWithheld(blob))) readable.push(blob);
      await source.fetch(readable);
    },
    bytes: async (blob) => ((await whyWithheld(blob)) ? undefined : source.bytes(blob)),
    async read(blob) {
      const reason = await whyWithheld(blob);
      return reason ? withheldText(reason) : source.read(blob);
    },
    async lineHistory(versions) {
      const { blob, path } = versions[0];
      const reason = blob && (await whyWithheld(blob));
      if (reason) throw notShown(inIndex(source, path), reason);
      return new LineHistory(versions, source);
    },
  };
}

/** Returns a function that gives the gate of a commit's ignore files in and above a folder, if there are any. */
function committedGates(
  source: History,
  { root, settings }: RepoView,
): (commit: string, folder: RepoPath) => Promise<Gate | undefined> {
  // The repo's patterns are relative to its own folder, and these paths are from the repository's top.
  const scope = { ...NO_PATTERNS, root, include: source.prefix === '' ? settings.include : [] };
  const listings = new Map<string, Promise<Map<RepoPath, Blob | undefined>>>();
  const find = async (commit: string, path: RepoPath): Promise<Blob | undefined> => {
    if (!source.isRateLimited) return source.blobAt(commit, path);
    // One request lists a commit's files, and a comparison has made that one already.
    const list = async (): Promise<Map<RepoPath, Blob | undefined>> =>
      new Map((await source.changes(undefined, commit)).map((change) => [change.path, change.after]));
    return (await shared(listings, commit, list)).get(path);
  };
  const read = async (commit: string, path: RepoPath): Promise<FileOrLink | undefined> => {
    const blob = await find(commit, path);
    const version = blob && (await source.fetch([blob]).then(() => source.read(blob)));
    return version && { text: version.text, isSymlink: blob.isSymlink };
  };
  const known = new Map<string, Promise<{ folders: FolderRules[]; gate?: Gate }>>();
  const rulesAt = (commit: string, path: RepoPath): Promise<{ folders: FolderRules[]; gate?: Gate }> =>
    shared(known, `${commit} ${path}`, async () => {
      const above = path === '' ? { folders: [] } : await rulesAt(commit, folderOf(path));
      const ignoreFiles: FolderRules['ignoreFiles'] = {};
      for (const name of OWN_IGNORE_FILES) {
        const text = await textThroughLinks(joinPath(path, name), (at) => read(commit, at));
        if (text !== undefined) ignoreFiles[name] = text;
      }
      if (Object.keys(ignoreFiles).length === 0) return above;
      const folders = [...above.folders, { path, ignoreFiles }];
      return { folders, gate: readingGate(scope, { folders, untracked: [] }) };
    });
  return async (commit, folder) => (await rulesAt(commit, folder)).gate;
}
