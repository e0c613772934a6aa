/**
 * Asks for a pack. isomorphic-git's own `fetch` cannot ask for a thin pack or for commits only, and starts by
 * downloading every ref; docs/git.md has the cost of each.
 */
import type { GitConnection } from './connection';
import { DELIMITER, FLUSH, packFromReply, pktLine } from './pkt-line';

const PACK_PATIENCE_MS = 15_000;

export interface PackRequest {
  want: string;
  depth: number;
  /** Commits whose trees are here in full, without their parents. */
  have: readonly string[];
  /** Granted only by a server with partial clone. */
  commitsOnly?: boolean;
  maxBytes: number;
  signal: AbortSignal;
  onBytes?(received: number): void;
}

export async function fetchPack(connection: GitConnection, request: PackRequest): Promise<Uint8Array<ArrayBuffer>> {
  const { want, depth, have, commitsOnly, ...limits } = request;
  const { version, features } = await connection.greet(limits.signal);
  const shallow = features.has('shallow') ? [...have.map((commit) => `shallow ${commit}`), `deepen ${depth}`] : [];
  const scope = [...shallow, ...(commitsOnly ? ['filter tree:0'] : [])];
  const haves = [...have.map((commit) => `have ${commit}`), 'done'];
  const lines = (texts: string[]): string => texts.map(pktLine).join('');

  const asked = ['side-band-64k', 'thin-pack', 'ofs-delta', ...(commitsOnly ? ['filter'] : [])].filter((name) =>
    features.has(name),
  );
  const body =
    version === 2
      ? pktLine('command=fetch') +
        DELIMITER +
        lines(['thin-pack', 'ofs-delta', `want ${want}`, ...scope, ...haves]) +
        FLUSH
      : lines([`want ${want} ${asked.join(' ')}`, ...scope]) + FLUSH + lines(haves);
  return packFromReply(await connection.post(body, { ...limits, patienceMs: PACK_PATIENCE_MS }), connection.host);
}
