/** An immutable tree of paths to blob ids, hashed so that a comparison skips equal folders. */
import { remembered } from '../collections';
import { contentId } from '../hash';
import { compareText, fileName, folderOf, joinPath, type RepoPath } from '../paths';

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

const builtFrom = new WeakMap<MerkleTree, readonly TreeFile[]>();
const MOST_EDITS = 50;

/** A folder that is the same in `earlier` is taken from there, and not hashed again. */
export function buildTree(all: readonly TreeFile[], earlier?: MerkleTree): MerkleTree {
  const tree = (earlier && edited(earlier, all)) ?? grouped(all, earlier);
  builtFrom.set(tree, [...all]);
  return tree;
}

/** This fast path rehashes only the folders above changed files. It applies if few files and no paths changed. */
function edited(earlier: MerkleTree, all: readonly TreeFile[]): MerkleTree | undefined {
  const before = builtFrom.get(earlier);
  if (before?.length !== all.length || all.some(({ path }, i) => path !== before[i].path)) return undefined;
  const edits = all.filter(({ blob }, i) => blob !== before[i].blob);
  if (edits.length > MOST_EDITS) return undefined;
  return edits.reduce((tree, { path, blob }) => withBlob(tree, path.split('/'), blob), earlier);
}

function withBlob({ files, folders }: MerkleTree, [name, ...rest]: string[], blob: BlobId): MerkleTree {
  return rest.length === 0
    ? nodeOf(
        files.map((file) => (file[0] === name ? [name, blob] : file)),
        folders,
      )
    : nodeOf(
        files,
        folders.map((folder) => (folder[0] === name ? [name, withBlob(folder[1], rest, blob)] : folder)),
      );
}

function grouped(all: readonly TreeFile[], earlier: MerkleTree | undefined): MerkleTree {
  const top: Folder = { files: [], folders: [] };
  const byPath = new Map<RepoPath, Folder>([['', top]]);
  const folderAt = (folder: RepoPath): Folder =>
    remembered(byPath, folder, () => {
      const node: Folder = { files: [], folders: [] };
      folderAt(folderOf(folder)).folders.push([fileName(folder), node]);
      return node;
    });
  let [prefix, node] = ['', top];
  for (const { path, blob } of all) {
    const nameAt = path.lastIndexOf('/') + 1;
    // A folder's files mostly come together.
    if (nameAt !== prefix.length || !path.startsWith(prefix))
      [prefix, node] = [path.slice(0, nameAt), folderAt(folderOf(path))];
    node.files.push([path.slice(nameAt), blob]);
  }
  return hashed(top, earlier);
}

interface Folder {
  files: MerkleTree['files'];
  folders: [name: string, node: Folder][];
}

function hashed({ files, folders: inside }: Folder, earlier: MerkleTree | undefined): MerkleTree {
  const before = new Map(inside.length > 0 ? earlier?.folders : []);
  // Folders sort with a trailing slash, which matches the order of their files' paths.
  files.sort(([a], [b]) => compareText(a, b));
  inside.sort(([a], [b]) => compareText(`${a}/`, `${b}/`));
  const folders: MerkleTree['folders'] = inside.map(([name, node]) => [name, hashed(node, before.get(name))]);
  if (earlier && isSameList(files, earlier.files) && isSameList(folders, earlier.folders)) return earlier;
  return nodeOf(files, folders);
}

function nodeOf(files: MerkleTree['files'], folders: MerkleTree['folders']): MerkleTree {
  return { hash: contentId(JSON.stringify([files, folders.map(([name, tree]) => [name, tree.hash])])), files, folders };
}

function isSameList<T>(left: [string, T][], right: [string, T][]): boolean {
  return left.length === right.length && left.every((entry, i) => entry[0] === right[i][0] && entry[1] === right[i][1]);
}

export const EMPTY_TREE: MerkleTree = buildTree([]);

export function listFiles(tree: MerkleTree, folder: RepoPath = '', found: TreeFile[] = []): TreeFile[] {
  for (const [name, blob] of tree.files) found.push({ path: joinPath(folder, name), blob });
  for (const [name, inside] of tree.folders) listFiles(inside, joinPath(folder, name), found);
  return found;
}

/** Calls `onChange` for each path whose blob differs. It skips the folders that are equal. */
export function forEachChange(
  before: MerkleTree,
  after: MerkleTree,
  onChange: (path: RepoPath, oldBlob: BlobId | undefined, newBlob: BlobId | undefined) => void,
  folder: RepoPath = '',
): void {
  if (before.hash === after.hash) return;
  for (const [name, oldBlob, newBlob] of paired(before.files, after.files))
    if (oldBlob !== newBlob) onChange(joinPath(folder, name), oldBlob, newBlob);
  for (const [name, oldTree = EMPTY_TREE, newTree = EMPTY_TREE] of paired(before.folders, after.folders))
    forEachChange(oldTree, newTree, onChange, joinPath(folder, name));
}

export function diffTrees(before: MerkleTree, after: MerkleTree): Delta<RepoPath> {
  const delta: Delta<RepoPath> = { added: [], modified: [], removed: [] };
  forEachChange(before, after, (path, oldBlob, newBlob) => {
    delta[!oldBlob ? 'added' : !newBlob ? 'removed' : 'modified'].push(path);
  });
  for (const paths of Object.values(delta)) paths.sort();
  return delta;
}

function paired<T>(left: [string, T][], right: [string, T][]): [string, T | undefined, T | undefined][] {
  if (left.length === 0) return right.map(([name, value]) => [name, undefined, value]);
  const [lefts, rights] = [new Map(left), new Map(right)];
  return [...new Set([...lefts.keys(), ...rights.keys()])].map((name) => [name, lefts.get(name), rights.get(name)]);
}

export function deltaSize({ added, modified, removed }: Delta<unknown>): number {
  return added.length + modified.length + removed.length;
}

export function blobAt(tree: MerkleTree, path: RepoPath): BlobId | undefined {
  const named = <T>(entries: [string, T][] | undefined, wanted: string): T | undefined =>
    entries?.find(([name]) => name === wanted)?.[1];
  const folders = path.split('/').slice(0, -1);
  const home = folders.reduce<MerkleTree | undefined>((outer, name) => named(outer?.folders, name), tree);
  return named(home?.files, fileName(path));
}
