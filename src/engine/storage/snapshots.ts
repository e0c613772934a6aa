import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { remembered } from '../../core/collections';
import { type Gate, indexingGate, joinGates, readingGate } from '../../core/inclusion/gate';
import type { SourceRules } from '../../core/inclusion/scope';
import type { MerkleTree } from '../../core/snapshot/merkle';
import { narrowSnapshot } from '../../core/snapshot/narrow';
import { joinNode, splitTree, type TreeNode } from '../../core/snapshot/nodes';
import type { SkippedPath, Snapshot } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import type { Store, Write } from '../ports';
import { readRecord, readRecords } from './read';
import type { GateSpec, IndexVersion } from './records';
import { WeakCache } from './weak-cache';

const GATES = { reading: readingGate, indexing: indexingGate };

type Version = Pick<IndexVersion, 'snapshot' | 'gates'>;

/** Stores snapshots as tree nodes by hash. They never change, so a node that is in memory is not read again. */
export class Snapshots {
  readonly #store: Store;
  readonly #snapshots = new LRUCache<string, Promise<Snapshot>>({ max: 24 });
  readonly #narrowed = new LRUCache<string, Promise<Snapshot>>({ max: 24 });
  /** Gates are cached, since each caches its verdicts and most updates do not change the rules. */
  readonly #gates = new LRUCache<string, Gate>({ max: 8 });
  /** Every update makes new nodes, each with hundreds of files, so only those that a snapshot holds may stay. */
  readonly #trees = new WeakCache<string, MerkleTree>();
  /** By repo, for the last snapshot that was asked about. */
  readonly #unread = new LRUCache<string, { id: string; paths: SkippedPath[] }>({
    maxSize: 100_000,
    sizeCalculation: ({ paths }) => paths.length + 1,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Rejects with 'storage-damaged' if a part of it is lost. */
  get({ snapshot: id, gates }: Version): Promise<Snapshot> {
    if (!gates) return this.#whole(id);
    return shared(this.#narrowed, `${id} ${JSON.stringify(gates)}`, async () =>
      narrowSnapshot(await this.#whole(id), await this.gateOf(gates)),
    );
  }

  async gateOf(specs: readonly GateSpec[], purpose: keyof typeof GATES = 'reading'): Promise<Gate> {
    const gates = specs.map(async ({ scope, rulesOf }) => {
      const rules = await this.rulesOf(rulesOf);
      return remembered(this.#gates, JSON.stringify([purpose, scope, rules]), () => GATES[purpose](scope, rules));
    });
    return joinGates(await Promise.all(gates));
  }

  async rulesOf(id: string | undefined): Promise<SourceRules | undefined> {
    return id === undefined ? undefined : (await this.#whole(id)).rules;
  }

  #whole(id: string): Promise<Snapshot> {
    return shared(this.#snapshots, id, async () => {
      const { nodes, ...rest } = await readRecord(this.#store, 'snapshotRoots', id);
      const trees = new Map(nodes.map((hash) => [hash, this.#trees.peek(hash)]));
      const unread = nodes.filter((hash) => !trees.get(hash));
      const read = new Map((await readRecords(this.#store, 'treeNodes', unread)).map((node) => [node.hash, node]));
      const treeOf = (hash: string): MerkleTree =>
        remembered(trees, hash, () => joinNode(read.get(hash) as TreeNode, treeOf)) as MerkleTree;
      for (const hash of unread) this.#trees.set(hash, treeOf(hash));
      return { ...rest, tree: treeOf(nodes[0]) };
    });
  }

  /** Lists the snapshot's files that cannot be searched. Without gates, this does not read the tree. */
  async unread(repoId: string, version: Version): Promise<SkippedPath[]> {
    if (version.gates) return unreadIn(await this.get(version));
    const [id, last] = [version.snapshot, this.#unread.get(repoId)];
    if (last?.id === id) return last.paths;
    const paths = unreadIn(await (this.#snapshots.peek(id) ?? readRecord(this.#store, 'snapshotRoots', id)));
    this.#unread.set(repoId, { id, paths });
    return paths;
  }

  /** The caller holds the lock on records, so that the nodes that are stored already stay. */
  async writesOf(snapshot: Snapshot): Promise<Write[]> {
    const { tree, ...rest } = snapshot;
    const nodes = new Map(splitTree(tree).map((node) => [node.hash, node]));
    const stored = new Set(await this.#store.keys('treeNodes'));
    this.#snapshots.set(snapshot.id, Promise.resolve(snapshot));
    return [
      ...[...nodes].flatMap(([key, value]): Write[] => (stored.has(key) ? [] : [{ table: 'treeNodes', key, value }])),
      { table: 'snapshotRoots', key: snapshot.id, value: { ...rest, nodes: [...nodes.keys()] } },
    ];
  }
}
