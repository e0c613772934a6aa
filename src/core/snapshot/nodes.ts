/** A Merkle tree as records by hash, so that a change to one file writes one path of them. */
import { remembered, sum } from '../collections';
import type { MerkleTree } from './merkle';

/** A smaller folder lies within its parent's record, since a read costs the same whatever its size. */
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

/** The top comes first. */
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
