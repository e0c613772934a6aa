/** Counts commits between two that a remote has, by fetching as little history as gives an exact answer. */
import { hasCode, TidemarkError } from '../../core/errors';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { shortCommit } from '../../core/wording';
import type { GitConnection } from './connection';
import { fetchPack } from './fetch-pack';
import { Packs } from './packs';

const DEPTHS = { commitsOnly: [32, 256, 2048, 16_384, 131_072], withFiles: [4, 16, 64, 256, 1024] };
const MAX_BYTES = { commitsOnly: 96 * 2 ** 20, withFiles: 24 * 2 ** 20 };

/** `known` are commits that the clone holds with their trees. */
export async function remoteDistance(
  connection: GitConnection,
  known: readonly Commit[],
  [indexed, head]: [string, string],
  signal: AbortSignal,
): Promise<Distance> {
  const graph = new Map(known.map((commit) => [commit.id, commit]));
  const quick = measureDistance(graph, indexed, head);
  if (quick) return quick;

  const commitsOnly = (await connection.greet(signal)).features.has('filter');
  const way = commitsOnly ? 'commitsOnly' : 'withFiles';
  let budget = MAX_BYTES[way];
  const deepen = async (want: string, depth: number): Promise<void> => {
    const have = commitsOnly ? [] : known.map(({ id }) => id);
    const pack = await fetchPack(connection, { want, depth, have, commitsOnly, maxBytes: budget, signal });
    budget -= pack.length;
    const packs = new Packs();
    const arrived = await packs.add(pack);
    const reached = new Set([want]);
    for (const id of reached) {
      if (!graph.has(id) && arrived.has(id)) graph.set(id, await packs.commit(id));
      for (const parent of graph.get(id)?.parents ?? []) reached.add(parent);
    }
  };

  let isGone = false;
  try {
    for (const depth of DEPTHS[way]) {
      if (!isWhole(graph, head)) await deepen(head, depth);
      if (
        !isGone &&
        !measureDistance(graph, indexed, head) &&
        (depth === DEPTHS[way].at(-1) || looksRewritten(graph, indexed, head))
      ) {
        await deepen(indexed, depth).catch((error: unknown) => {
          if (!hasCode(error, 'ref-not-found', 'host-error')) throw error;
          isGone = true;
        });
      }
      const distance = measureDistance(graph, indexed, head);
      if (distance) return distance;
      if (isGone && looksRewritten(graph, indexed, head) && depth >= DEPTHS[way][2]) break;
    }
  } catch (error) {
    if (!hasCode(error, 'too-large')) throw error;
  }
  throw new TidemarkError(
    'history-unavailable',
    isGone
      ? `The history was rewritten and ${connection.host} no longer has the indexed commit ${shortCommit(indexed)}, so commits cannot be counted. Update to catch up.`
      : `Counting the commits would take too large a download${commitsOnly ? '' : `, since ${connection.host} has no partial clone`}. Update to catch up.`,
  );
}

function isWhole(graph: ReadonlyMap<string, Commit>, tip: string): boolean {
  return [...ancestry(graph, tip)].every((id) => graph.has(id));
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
