/** An immutable tree of paths to blob ids, hashed so that a comparison skips equal folders. */
import { groupBy } from '../collections';
import { contentId } from '../hash';
import { compareText, joinPath, type RepoPath } from '../paths';

/** Git's id for a file's bytes. */
export type BlobId = string;

export interface TreeFile {
  path: RepoPath;
  blob: BlobId;
}

export interface MerkleTree {
  hash: string;
  files: [name: string, blob: BlobId][];
  folders: [name: string, tree: MerkleTree][];
}

export interface Delta<T> {
  added: T[];
  modified: T[];
  removed: T[];
}

export const NO_CHANGES: Delta<RepoPath> = { added: [], modified: [], removed: [] };

export function buildTree(all: readonly TreeFile[]): MerkleTree {
  return subtree(
    all.toSorted((a, b) => compareText(a.path, b.path)),
    0,
  );
}

function subtree(sorted: readonly TreeFile[], offset: number): MerkleTree {
  const byFolder = groupBy(sorted, ({ path }) => path.slice(offset, Math.max(offset, path.indexOf('/', offset))));
  const files: MerkleTree['files'] = (byFolder.get('') ?? []).map(({ path, blob }) => [path.slice(offset), blob]);
  byFolder.delete('');
  const folders: MerkleTree['folders'] = [...byFolder].map(([name, inside]) => [
    name,
    subtree(inside, offset + name.length + 1),
  ]);
  return { hash: contentId(JSON.stringify([files, folders.map(([name, tree]) => [name, tree.hash])])), files, folders };
}

export const EMPTY_TREE: MerkleTree = buildTree([]);

export function listFiles(tree: MerkleTree, folder: RepoPath = '', found: TreeFile[] = []): TreeFile[] {
  for (const [name, blob] of tree.files) found.push({ path: joinPath(folder, name), blob });
  for (const [name, inside] of tree.folders) listFiles(inside, joinPath(folder, name), found);
  return found;
}

export function diffTrees(before: MerkleTree, after: MerkleTree): Delta<RepoPath> {
  const delta: Delta<RepoPath> = { added: [], modified: [], removed: [] };
  const compare = (old: MerkleTree, now: MerkleTree, folder: RepoPath): void => {
    if (old.hash === now.hash) return;
    for (const [name, oldBlob, newBlob] of paired(old.files, now.files)) {
      if (oldBlob === newBlob) continue;
      delta[!oldBlob ? 'added' : !newBlob ? 'removed' : 'modified'].push(joinPath(folder, name));
    }
    for (const [name, oldTree, newTree] of paired(old.folders, now.folders)) {
      compare(oldTree ?? EMPTY_TREE, newTree ?? EMPTY_TREE, joinPath(folder, name));
    }
  };
  compare(before, after, '');
  for (const paths of Object.values(delta)) paths.sort();
  return delta;
}

function paired<T>(left: [string, T][], right: [string, T][]): [string, T | undefined, T | undefined][] {
  const [lefts, rights] = [new Map(left), new Map(right)];
  return [...new Set([...lefts.keys(), ...rights.keys()])].map((name) => [name, lefts.get(name), rights.get(name)]);
}

export function deltaSize({ added, modified, removed }: Delta<unknown>): number {
  return added.length + modified.length + removed.length;
}
