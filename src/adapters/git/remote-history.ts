/** Answers questions about a remote's commits, by fetching as little of its history as gives an exact answer. */
import { hasCode, TidemarkError } from '../../core/errors';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { shortCommit } from '../../core/wording';
import type { Clone } from './clone';
import type { GitConnection } from './connection';
import { fetchPack } from './fetch-pack';
import { commitsIn } from './index-pack';
import { asDamage } from './packs';

/** Without partial clone, each commit brings its changed files along, so the steps are smaller. */
const DEPTHS = { commitsOnly: [32, 256, 2048, 16_384, 131_072], withFiles: [4, 16, 64, 256, 1024, 4096, 16_384] };
const MAX_BYTES = 96 * 2 ** 20;

export class RemoteHistory {
  readonly #connection: GitConnection;
  readonly #clone: Clone;
  readonly #signal: AbortSignal;
  readonly #graph: Map<string, Commit>;
  #commitsOnly: boolean;
  #bytesLeft = MAX_BYTES;

  static async open(connection: GitConnection, clone: Clone, signal: AbortSignal): Promise<RemoteHistory> {
    const [known, { features }] = await Promise.all([clone.history(), connection.greet(signal)]);
    return new RemoteHistory(connection, clone, signal, known, features.has('filter'));
  }

  private constructor(connection: GitConnection, clone: Clone, signal: AbortSignal, known: Commit[], filters: boolean) {
    this.#connection = connection;
    this.#clone = clone;
    this.#signal = signal;
    this.#graph = new Map(known.map((commit) => [commit.id, commit]));
    this.#commitsOnly = filters;
  }

  async distance(indexed: string, head: string): Promise<Distance> {
    const [graph, { host }] = [this.#graph, this.#connection];
    const measure = (): Distance | null => measureDistance(graph, indexed, head);
    const have = [indexed, head].filter((commit) => this.#clone.has(commit));
    let isGone = false;
    const distance = await this.#deepening(measure, async (depth, isLast) => {
      if (!isWhole(graph, head)) await this.#fetch({ wants: [head], depth, have });
      if (measure() || !(isLast || looksRewritten(graph, indexed, head))) return true;
      if (!isGone && !isWhole(graph, indexed)) {
        await this.#fetch({ wants: [indexed], depth, have, mayBeUnreachable: true }).catch((error: unknown) => {
          if (!hasCode(error, 'ref-not-found', 'host-error')) throw error;
          isGone = true;
        });
      }
      // Dates can be skewed, so the head's history gets a little further to meet the indexed commit.
      return !isGone || depth < 64;
    });
    if (distance) return distance;
    throw new TidemarkError(
      'history-unavailable',
      isGone
        ? `The history was rewritten and ${host} no longer gives out the indexed commit ${shortCommit(indexed)}, so commits cannot be counted. Update to catch up.`
        : `Counting the commits would take too large a download${this.#commitsOnly ? '' : `, since ${host} has no partial clone`}. Update to catch up.`,
    );
  }

  /** The commits whose ids start so, among those nearest to `tips`. */
  async commitsStarting(start: string, tips: readonly string[]): Promise<string[]> {
    const find = (): string[] | null => {
      const found = [...new Set([...tips, ...this.#graph.keys()])].filter((id) => id.startsWith(start));
      return found.length > 0 ? found : null;
    };
    const found = await this.#deepening(find, async (depth) => {
      await this.#fetch({ wants: tips, depth, have: [] });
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
      for (let round = 0, goesOn = true; goesOn && !answer(); round++) {
        const depths = DEPTHS[this.#commitsOnly ? 'commitsOnly' : 'withFiles'];
        const isLast = round === depths.length - 1;
        goesOn = (await step(depths[round], isLast)) && !isLast;
      }
    } catch (error) {
      if (!hasCode(error, 'too-large')) throw error;
    }
    if (this.#graph.size > known) await this.#clone.remember(this.#graph.values());
    return answer();
  }

  async #fetch(request: {
    wants: readonly string[];
    depth: number;
    have: string[];
    mayBeUnreachable?: boolean;
  }): Promise<void> {
    const limits = { maxBytes: this.#bytesLeft, signal: this.#signal };
    const scope = this.#commitsOnly && { filter: 'tree:0', have: [] };
    try {
      const pack = await fetchPack(this.#connection, { ...request, ...limits, ...scope });
      this.#bytesLeft -= pack?.length ?? 0;
      for (const commit of pack ? await commitsIn(pack).catch(asDamage) : []) this.#graph.set(commit.id, commit);
    } catch (error) {
      // A host can offer filters and still forbid this one.
      if (!this.#commitsOnly || request.mayBeUnreachable || !hasCode(error, 'host-error')) throw error;
      this.#commitsOnly = false;
      await this.#fetch(request);
    }
  }
}

function isWhole(graph: ReadonlyMap<string, Commit>, ...tips: string[]): boolean {
  return [...ancestry(graph, ...tips)].every((id) => graph.has(id));
}

/** Whether the head's history has gone past the indexed commit without meeting it. Dates only choose what to fetch. */
function looksRewritten(graph: ReadonlyMap<string, Commit>, indexed: string, head: string): boolean {
  const reached = ancestry(graph, head);
  const indexedAt = graph.get(indexed)?.time ?? Number.POSITIVE_INFINITY;
  return (
    !reached.has(indexed) &&
    (isWhole(graph, head) || [...reached].some((id) => (graph.get(id)?.time ?? indexedAt + 1) <= indexedAt))
  );
}
