/** Splits a Merkle tree into records keyed by hash, so that changing a file rewrites only the records above it. */
import { remembered, sum } from '../collections';
import type { MerkleTree } from './merkle';

/** A folder with fewer files is stored inside its parent's record, since a read costs the same whatever its size. */
const FILES_FOR_OWN_NODE = 256;

export interface TreeNode {
  hash: string;
  files: MerkleTree['files'];
  /** A hash stands for a folder that has its own node. */
  folders: [name: string, folder: MerkleTree | string][];
}

const sizes = new WeakMap<MerkleTree, number>();

function sizeOf(tree: MerkleTree): number {
  return remembered(sizes, tree, () => tree.files.length + sum(tree.folders.map(([, inside]) => sizeOf(inside))));
}

const hasOwnNode = (tree: MerkleTree): boolean => sizeOf(tree) >= FILES_FOR_OWN_NODE;

/** The root's node comes first. */
export function splitTree({ hash, files, folders }: MerkleTree): TreeNode[] {
  return [
    { hash, files, folders: folders.map(([name, inside]) => [name, hasOwnNode(inside) ? inside.hash : inside]) },
    ...folders.flatMap(([, inside]) => (hasOwnNode(inside) ? splitTree(inside) : [])),
  ];
}

export function joinNode({ hash, files, folders }: TreeNode, treeOf: (hash: string) => MerkleTree): MerkleTree {
  return {
    hash,
    files,
    folders: folders.map(([name, inside]) => [name, typeof inside === 'string' ? treeOf(inside) : inside]),
  };
}
