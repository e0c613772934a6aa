/** Downloads a pack with isomorphic-git's `fetch`, and rewrites its request to add the features that it lacks. */
import { fetch } from 'isomorphic-git';
import { joinBytes } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import type { GitConnection } from './connection';
import { FetchGitdir } from './fetch-gitdir';
import { httpPlugin } from './http-plugin';
import { DELIMITER, END_BYTES, FLUSH, linesOf, parseReplyEnd, pktLines } from './pkt-line';
import { gitRefusal, incompleteReply } from './refusals';

const PACK_IDLE_TIMEOUT_MS = 15_000;
/** A protocol 2 server does not advertise these capabilities, because it always has them. */
const IMPLIED_BY_V2 = ['multi_ack_detailed', 'side-band-64k', 'ofs-delta', 'thin-pack', 'agent=git'];
const V2_HEADING = pktLines(['shallow-info']);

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

/** Returns undefined if the host had nothing to send. */
export async function fetchPack(
  connection: GitConnection,
  { wants, depth, have, shallow = have, filter, mayBeUnreachable, signal, ...limits }: PackRequest,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const { version, features } = await connection.handshake(signal);
  const capabilities = [...features, ...(version === 2 ? IMPLIED_BY_V2 : [])];
  const protocol = mayBeUnreachable ? version : 1;
  const done = new AbortController();
  const options = { ...limits, signal: AbortSignal.any([signal, done.signal]), idleTimeoutMs: PACK_IDLE_TIMEOUT_MS };

  const http = httpPlugin(advertisementOf(wants, capabilities), async (request) => {
    const lines = withExtensions(linesOf(request), capabilities.includes('thin-pack'), filter);
    const reply = await connection.post(protocol === 2 ? inProtocol2(lines) : inProtocol1(lines), protocol, options);
    const parts = checkingReplyEnd(reply.parts(), connection.host);
    return protocol === 2 ? withoutHeading(parts) : parts;
  });
  const gitdir = new FetchGitdir(have, shallow);
  try {
    const deepen = features.has('shallow') && { depth };
    await fetch({ fs: gitdir.fs, gitdir: FetchGitdir.PATH, http, url: connection.url, ref: 'HEAD', ...deepen });
  } catch (error) {
    if (gitdir.pack) return gitdir.pack;
    await connection.forgetHandshake();
    throw error instanceof TidemarkError || hasCode(error, 'cancelled') ? error : incompleteReply(connection.host);
  } finally {
    done.abort();
  }
  return undefined;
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

/** Removes the `shallow-info` line, the only part of a protocol 2 reply that isomorphic-git cannot parse. */
async function* withoutHeading(parts: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let start: Uint8Array | undefined = new Uint8Array();
  for await (const part of parts) {
    if (!start) {
      yield part;
      continue;
    }
    start = joinBytes([start, part]);
    if (start.length <= V2_HEADING.length) continue;
    const hasHeading = new TextDecoder().decode(start.subarray(0, V2_HEADING.length)) === V2_HEADING;
    yield start.subarray(hasHeading ? V2_HEADING.length : 0);
    start = undefined;
  }
}

/** Throws for a refusal, or for a reply that stops between two lines. isomorphic-git can take either for a success. */
async function* checkingReplyEnd(parts: AsyncIterable<Uint8Array>, host: string): AsyncGenerator<Uint8Array> {
  let end = new Uint8Array();
  for await (const part of parts) {
    end = joinBytes([end.subarray(-END_BYTES), part.subarray(-END_BYTES)]);
    const { refusal } = parseReplyEnd(end);
    if (refusal !== undefined) throw gitRefusal(host, refusal);
    yield part;
  }
  if (!parseReplyEnd(end).isWhole) throw incompleteReply(host);
}
