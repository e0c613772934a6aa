/** Counts and finds a remote's commits, fetching no more of its history than an exact answer needs. */

import { hasCode, TidemarkError } from '../../core/errors';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { shortCommit } from '../../core/wording';
import { throwBadPack } from './bad-pack';
import type { Clone } from './clone';
import type { GitConnection } from './connection';
import { fetchPack, type PackRequest } from './fetch-pack';
import { CommitReader } from './pack-commits';

/** The strategies for fetching commits, cheapest first, each with the depths to try. */
const DEPTHS = {
  commitsOnly: [32, 256, 2048, 16_384, 131_072],
  // Each step fetches only new commits, so small steps cost little and overshooting costs most.
  withChanges: [4, 16, 64, 128, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 8192, 16_384],
  withAllFiles: [4, 16, 64, 256, 1024, 4096, 16_384],
};
const MAX_BYTES = 96 * 2 ** 20;

export class RemoteHistory {
  readonly #connection: GitConnection;
  readonly #clone: Clone;
  readonly #signal: AbortSignal;
  readonly #graph: Map<string, Commit>;
  #strategy: keyof typeof DEPTHS;
  #bytesLeft = MAX_BYTES;

  static async open(connection: GitConnection, clone: Clone, signal: AbortSignal): Promise<RemoteHistory> {
    const [known, { features }] = await Promise.all([clone.history(), connection.handshake(signal)]);
    return new RemoteHistory(connection, clone, signal, known, features.has('filter'));
  }

  private constructor(connection: GitConnection, clone: Clone, signal: AbortSignal, known: Commit[], filters: boolean) {
    this.#connection = connection;
    this.#clone = clone;
    this.#signal = signal;
    this.#graph = new Map(known.map((commit) => [commit.id, commit]));
    this.#strategy = filters ? 'commitsOnly' : 'withChanges';
  }

  async distance(indexed: string, head: string): Promise<Distance> {
    const [graph, { host }] = [this.#graph, this.#connection];
    const measure = (): Distance | null => measureDistance(graph, indexed, head);
    const known = [indexed, head];
    let isGone = false;
    const distance = await this.#deepening(measure, async (depth, isLast) => {
      if (depthKnown(graph, [head]) < depth) await this.#fetch({ wants: [head], depth }, known);
      if (measure() || !(isLast || looksRewritten(graph, indexed, head))) return true;
      if (!isGone && depthKnown(graph, [indexed]) < depth) {
        await this.#fetch({ wants: [indexed], depth, mayBeUnreachable: true }, known).catch((error: unknown) => {
          if (!hasCode(error, 'ref-not-found', 'host-error')) throw error;
          isGone = true;
        });
      }
      // Commit dates can be skewed, so the search goes on to depth 64 even if the indexed commit seems gone.
      return !isGone || depth < 64;
    });
    if (distance) return distance;
    throw new TidemarkError(
      'history-unavailable',
      isGone
        ? `The history was rewritten and ${host} no longer gives out the indexed commit ${shortCommit(indexed)}, so commits cannot be counted. Update to catch up.`
        : `Counting the commits would take too large a download${this.#strategy === 'commitsOnly' ? '' : `, since ${host} has no partial clone`}. Update to catch up.`,
    );
  }

  /** Finds commits by id prefix, deepening the history from `tips` until one matches. */
  async commitsStarting(start: string, tips: readonly string[]): Promise<string[]> {
    const find = (): string[] | null => {
      const found = [...new Set([...tips, ...this.#graph.keys()])].filter((id) => id.startsWith(start));
      return found.length > 0 ? found : null;
    };
    const found = await this.#deepening(find, async (depth) => {
      await this.#fetch({ wants: tips, depth }, tips);
      return !isWhole(this.#graph, ...tips);
    });
    return found ?? [];
  }

  /** Runs `step` at ever greater depths, until there is an answer, the step gives up, or the downloads are too large. */
  async #deepening<T>(
    answer: () => T | null,
    step: (depth: number, isLast: boolean) => Promise<boolean>,
  ): Promise<T | null> {
    const known = this.#graph.size;
    try {
      for (let depth = 0, goesOn = true; goesOn && !answer(); ) {
        const deeper = DEPTHS[this.#strategy].filter((next) => next > depth);
        depth = deeper[0];
        goesOn = deeper.length > 0 && (await step(depth, deeper.length === 1));
      }
    } catch (error) {
      if (!hasCode(error, 'too-large')) throw error;
    }
    if (this.#graph.size > known) await this.#clone.remember(this.#graph.values());
    return answer();
  }

  /** `known` are the commits that may be sent as haves, if they are in the graph. */
  async #fetch(
    request: Pick<PackRequest, 'wants' | 'mayBeUnreachable'> & { depth: number },
    known: readonly string[],
  ): Promise<void> {
    const graph = this.#graph;
    if (this.#strategy === 'commitsOnly') {
      try {
        return await this.#download({ ...request, have: [], filter: 'tree:0' });
      } catch (error) {
        // A host can advertise filters and still refuse this kind.
        if (request.mayBeUnreachable || !hasCode(error, 'host-error')) throw error;
        this.#strategy = 'withChanges';
      }
    }
    const have = known.filter((id) => graph.has(id));
    if (this.#strategy === 'withChanges') {
      // The haves' files may not be stored, but claiming them makes the host send small deltas, which are ignored.
      const shallow = [...ancestry(graph, ...have)].filter((id) =>
        graph.get(id)?.parents.some((parent) => !graph.has(parent)),
      );
      await this.#download({ ...request, have, shallow });
      if (have.length === 0 || depthKnown(graph, request.wants) >= request.depth) return;
      // Commits are missing: JGit omits some when it deepens across merges, or one came as a delta against a have.
      this.#strategy = 'withAllFiles';
    }
    await this.#download({ ...request, have: [] });
  }

  async #download(request: Omit<PackRequest, 'maxBytes' | 'signal'>): Promise<void> {
    const reader = new CommitReader();
    const limited = { ...request, maxBytes: this.#bytesLeft, signal: this.#signal };
    if (!(await fetchPack(this.#connection, limited, (piece) => reader.write(piece).catch(throwBadPack)))) return;
    this.#bytesLeft -= reader.bytes;
    for (const commit of await reader.end().catch(throwBadPack)) this.#graph.set(commit.id, commit);
  }
}

/** How many generations from `tips` the graph holds without a gap. */
function depthKnown(graph: ReadonlyMap<string, Commit>, tips: readonly string[]): number {
  const depths = new Map(tips.map((id) => [id, 0]));
  for (const [id, depth] of depths) {
    const commit = graph.get(id);
    if (!commit) return depth;
    for (const parent of commit.parents) if (!depths.has(parent)) depths.set(parent, depth + 1);
  }
  return Number.POSITIVE_INFINITY;
}

function isWhole(graph: ReadonlyMap<string, Commit>, ...tips: string[]): boolean {
  return depthKnown(graph, tips) === Number.POSITIVE_INFINITY;
}

/** Whether the head's history reaches older commits but not the indexed one. This guess only decides what to fetch. */
function looksRewritten(graph: ReadonlyMap<string, Commit>, indexed: string, head: string): boolean {
  const reached = ancestry(graph, head);
  const indexedAt = graph.get(indexed)?.time ?? Number.POSITIVE_INFINITY;
  return (
    !reached.has(indexed) &&
    (isWhole(graph, head) || [...reached].some((id) => (graph.get(id)?.time ?? indexedAt + 1) <= indexedAt))
  );
}
