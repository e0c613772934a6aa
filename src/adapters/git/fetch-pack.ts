/**
 * Downloads a pack with isomorphic-git's `fetch`. It rewrites the request to add the features that `fetch` lacks, and
 * takes the pack out of the reply, because `fetch` would collect it in memory.
 */
import { fetch } from 'isomorphic-git';
import { hasCode } from '../../core/errors';
import type { GitConnection } from './connection';
import { FetchGitdir } from './fetch-gitdir';
import { httpPlugin } from './http-plugin';
import { PackChecksum } from './pack-checksum';
import { CHECKSUM_BYTES, HEADER_BYTES } from './pack-format';
import { DELIMITER, FLUSH, linesOf, packetsIn, pktLines, refusalIn } from './pkt-line';
import { gitRefusal, incompleteReply } from './refusals';

const PACK_IDLE_TIMEOUT_MS = 15_000;
/** A protocol 2 server does not advertise these capabilities, because it always has them. */
const IMPLIED_BY_V2 = ['multi_ack_detailed', 'side-band-64k', 'ofs-delta', 'thin-pack', 'agent=git'];
/** This is the only line of a protocol 2 reply that isomorphic-git cannot parse. */
const V2_HEADING = pktLines(['shallow-info']);
const SIDE_BAND = { pack: 1, progress: 2 };

export interface PackRequest {
  wants: readonly string[];
  /** The depth is omitted when `wants` are blobs. */
  depth?: number;
  /** The commits that the host may assume are stored here, with their files. */
  have: readonly string[];
  /** The commits whose parents are not stored. It defaults to `have`. */
  shallow?: readonly string[];
  /** A value for git's `--filter`. Set it only if the host advertises `filter`. */
  filter?: string;
  /** The wanted objects may not be reachable from any ref, so protocol 2 is used if the host has it. */
  mayBeUnreachable?: boolean;
  maxBytes: number;
  signal: AbortSignal;
  onBytes?(received: number): void;
}

/** Takes the next piece of a pack. The download waits for it. */
export type PackSink = (piece: Uint8Array) => unknown;

/** Returns false if the host had no objects to send. The pack's checksum has been verified only once this resolves. */
export async function fetchPack(
  connection: GitConnection,
  { wants, depth, have, shallow = have, filter, mayBeUnreachable, signal, ...limits }: PackRequest,
  sink: PackSink,
): Promise<boolean> {
  const { version, features } = await connection.handshake(signal);
  const capabilities = [...features, ...(version === 2 ? IMPLIED_BY_V2 : [])];
  const protocol = mayBeUnreachable ? version : 1;
  const done = new AbortController();
  const options = { ...limits, signal: AbortSignal.any([signal, done.signal]), idleTimeoutMs: PACK_IDLE_TIMEOUT_MS };

  let packBytes = 0;
  const http = httpPlugin(advertisementOf(wants, capabilities), async (request) => {
    const lines = withExtensions(linesOf(request), capabilities.includes('thin-pack'), filter);
    const reply = await connection.post(protocol === 2 ? inProtocol2(lines) : inProtocol1(lines), protocol, options);
    const taken = await takePack(reply.parts(), connection.host, sink);
    packBytes = taken.packBytes;
    return taken.otherPackets;
  });
  const gitdir = new FetchGitdir(have, shallow);
  try {
    const deepen = features.has('shallow') && { depth };
    await fetch({ fs: gitdir.fs, gitdir: FetchGitdir.PATH, http, url: connection.url, ref: 'HEAD', ...deepen });
  } catch (error) {
    await connection.forgetHandshake();
    throw hasCode(error, 'internal') ? incompleteReply(connection.host) : error;
  } finally {
    done.abort();
  }
  return packBytes > HEADER_BYTES + CHECKSUM_BYTES;
}

/** `fetch` requests every advertised branch, so it is shown an invented advertisement with one branch for each want. */
function advertisementOf(wants: readonly string[], capabilities: readonly string[]): Uint8Array {
  const refs = [`${wants[0]} HEAD\0${capabilities.join(' ')}`, ...wants.map((id, i) => `${id} refs/heads/${i}`)];
  return new TextEncoder().encode(pktLines(['# service=git-upload-pack']) + FLUSH + pktLines(refs) + FLUSH);
}

interface RequestLines {
  capabilities: string[];
  /** The `want`, `shallow`, `deepen` and `filter` lines. */
  scope: string[];
  /** The `have` lines, followed by `done`. */
  haves: string[];
}

function withExtensions([first, ...rest]: string[], isThin: boolean, filter: string | undefined): RequestLines {
  const [, want, ...capabilities] = first.split(' ');
  const havesAt = rest.findIndex((line) => /^(have|done)/.test(line));
  return {
    capabilities: [...(isThin ? ['thin-pack'] : []), ...(filter ? ['filter'] : []), ...capabilities],
    scope: [`want ${want}`, ...rest.slice(0, havesAt), ...(filter ? [`filter ${filter}`] : [])],
    haves: rest.slice(havesAt),
  };
}

function inProtocol1({ capabilities, scope: [first, ...scope], haves }: RequestLines): string {
  return pktLines([[first, ...capabilities].join(' '), ...scope]) + FLUSH + pktLines(haves);
}

/** With its default settings, git serves a commit that no ref reaches only in protocol 2. */
function inProtocol2({ scope, haves }: RequestLines): string {
  return pktLines(['command=fetch']) + DELIMITER + pktLines(['thin-pack', 'ofs-delta', ...scope, ...haves]) + FLUSH;
}

/** Throws for a refusal, or for a reply that stops between two lines. isomorphic-git can take either for a success. */
async function takePack(
  reply: AsyncIterable<Uint8Array>,
  host: string,
  sink: PackSink,
): Promise<{ packBytes: number; otherPackets: Uint8Array[] }> {
  const checksum = new PackChecksum();
  const otherPackets: Uint8Array[] = [];
  let packBytes = 0;
  for await (const packet of packetsIn(reply, () => incompleteReply(host))) {
    const refusal = refusalIn(packet);
    if (refusal !== undefined) throw gitRefusal(host, refusal);
    if (packet[4] === SIDE_BAND.pack) {
      const piece = packet.subarray(5);
      packBytes += piece.length;
      checksum.add(piece);
      await sink(piece);
    } else if (packet[4] !== SIDE_BAND.progress && new TextDecoder().decode(packet) !== V2_HEADING)
      otherPackets.push(packet);
  }
  if (packBytes > 0) await checksum.verify();
  return { packBytes, otherPackets };
}
