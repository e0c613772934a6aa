/** Decides whether new files are a later state of an indexed project, when no URL or folder handle identifies them. */
import { TidemarkError } from '../errors';
import type { RepoPath } from '../paths';
import type { BlobId, TreeFile } from './merkle';

const FILES_SAMPLED = 300;

/** 'later' is certain. 'uncertain' means the same project, but possibly another branch or copy. */
export type Succession = 'later' | 'uncertain' | 'earlier' | 'unrelated';

/** What to do with an index when the new files are not certainly a later state of it. */
export interface ReplaceOptions {
  /** Replace it anyway. */
  replace?: boolean;
  /** Where the files could also become a new repo, reject with `may-replace`, so that the user can choose. */
  ask?: boolean;
}

interface Candidate<Repo> {
  /** The name of the new files in messages. */
  label: string;
  successionTo(repo: Repo): Promise<Succession>;
}

/** It is the same project if more than half of a sample of the indexed files are present and unchanged. */
export async function isSameProject(
  indexed: readonly TreeFile[],
  blobAt: (path: RepoPath) => Promise<BlobId | undefined>,
): Promise<boolean> {
  const sample = indexed.filter((_, i) => i % Math.ceil(indexed.length / FILES_SAMPLED) === 0);
  let same = 0;
  for (const { path, blob } of sample) if ((await blobAt(path)) === blob) same++;
  return same > sample.length / 2;
}

/** Throws `would-replace` unless the files are a later state of this repo, or `replace` is set. */
export async function checkReplacement<Repo extends { name: string }>(
  repo: Repo,
  { label, successionTo }: Candidate<Repo>,
  { replace }: ReplaceOptions,
): Promise<void> {
  const succession = replace ? 'later' : await successionTo(repo);
  if (succession === 'later') return;
  const how = {
    uncertain: 'may not be a later state of',
    earlier: 'is older than',
    unrelated: 'does not look like a later state of',
  }[succession];
  throw new TidemarkError(
    'would-replace',
    `${label} ${how} the index of ${repo.name} that is here, and would replace it.`,
  );
}

/** The repo whose index the files replace. Undefined if they become a new repo. */
export async function findReplaced<Repo extends { name: string }>(
  repos: readonly Repo[],
  { label, successionTo }: Candidate<Repo>,
  { replace, ask }: ReplaceOptions,
): Promise<Repo | undefined> {
  let likely: Repo | undefined;
  for (const repo of repos) {
    const succession = await successionTo(repo);
    if (succession === 'later') return repo;
    if (succession === 'uncertain') likely = repo;
  }
  if (replace) return likely;
  if (!likely || !ask) return undefined;
  throw new TidemarkError(
    'may-replace',
    `${label} looks like the same project as ${likely.name}. It may be a later state of it, or another branch, version or copy.`,
  );
}
