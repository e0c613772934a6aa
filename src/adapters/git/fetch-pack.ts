/** Downloads a pack with isomorphic-git's `fetch`. The `http` plugin adds what that cannot ask for by itself. */
import { fetch } from 'isomorphic-git';
import { joinBytes } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import type { GitConnection } from './connection';
import { FetchGitdir } from './fetch-gitdir';
import { httpPlugin } from './http-plugin';
import { DELIMITER, END_BYTES, endOf, FLUSH, linesOf, pktLines } from './pkt-line';
import { cutShort, gitRefusal } from './refusals';

const PACK_PATIENCE_MS = 15_000;
/** Protocol 2 does not list these, since every server that speaks it has them. */
const IMPLIED_BY_V2 = ['multi_ack_detailed', 'side-band-64k', 'ofs-delta', 'thin-pack', 'agent=git'];
const V2_HEADING = pktLines(['shallow-info']);

export interface PackRequest {
  wants: readonly string[];
  /** None for single files. */
  depth?: number;
  /** Commits that are here with their files. */
  have: readonly string[];
  /** Where their history ends. By default it is they themselves whose parents are not here. */
  shallow?: readonly string[];
  /** As git's `--filter`. Only for a host that has the feature. */
  filter?: string;
  /** No ref need lead to what is wanted. */
  mayBeUnreachable?: boolean;
  maxBytes: number;
  signal: AbortSignal;
  onBytes?(received: number): void;
}

/** Undefined if the host had nothing to send. */
export async function fetchPack(
  connection: GitConnection,
  { wants, depth, have, shallow = have, filter, mayBeUnreachable, signal, ...limits }: PackRequest,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const { version, features } = await connection.greet(signal);
  const capabilities = [...features, ...(version === 2 ? IMPLIED_BY_V2 : [])];
  const protocol = mayBeUnreachable ? version : 1;
  const done = new AbortController();
  const options = { ...limits, signal: AbortSignal.any([signal, done.signal]), patienceMs: PACK_PATIENCE_MS };

  const http = httpPlugin(advertisementOf(wants, capabilities), async (request) => {
    const lines = withExtensions(linesOf(request), capabilities.includes('thin-pack'), filter);
    const reply = await connection.post(protocol === 2 ? inProtocol2(lines) : inProtocol1(lines), protocol, options);
    const parts = untilItsEnd(reply.parts(), connection.host);
    return protocol === 2 ? withoutHeading(parts) : parts;
  });
  const gitdir = new FetchGitdir(have, shallow);
  try {
    const deepen = features.has('shallow') && { depth };
    await fetch({ fs: gitdir.fs, gitdir: FetchGitdir.PATH, http, url: connection.url, ref: 'HEAD', ...deepen });
  } catch (error) {
    if (gitdir.pack) return gitdir.pack;
    await connection.forgetGreeting();
    throw error instanceof TidemarkError || hasCode(error, 'cancelled') ? error : cutShort(connection.host);
  } finally {
    done.abort();
  }
  return undefined;
}

/** `fetch` wants every branch that it is told of, and the host's own list can run to megabytes. */
function advertisementOf(wants: readonly string[], capabilities: readonly string[]): Uint8Array {
  const refs = [`${wants[0]} HEAD\0${capabilities.join(' ')}`, ...wants.map((id, i) => `${id} refs/heads/${i}`)];
  return new TextEncoder().encode(pktLines(['# service=git-upload-pack']) + FLUSH + pktLines(refs) + FLUSH);
}

interface RequestLines {
  capabilities: string[];
  /** What is wanted, how deep, and through which filter. */
  scope: string[];
  /** What is here, and then `done`. */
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

/** With its default settings, git gives out a commit that no ref reaches only in this protocol. */
function inProtocol2({ scope, haves }: RequestLines): string {
  return pktLines(['command=fetch']) + DELIMITER + pktLines(['thin-pack', 'ofs-delta', ...scope, ...haves]) + FLUSH;
}

/** But for that one line, isomorphic-git can read a reply in protocol 2. */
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

/** isomorphic-git can take a refusal, or a reply that breaks off between two lines, for a success. */
async function* untilItsEnd(parts: AsyncIterable<Uint8Array>, host: string): AsyncGenerator<Uint8Array> {
  let end = new Uint8Array();
  for await (const part of parts) {
    end = joinBytes([end.subarray(-END_BYTES), part.subarray(-END_BYTES)]);
    const { refusal } = endOf(end);
    if (refusal !== undefined) throw gitRefusal(host, refusal);
    yield part;
  }
  if (!endOf(end).isWhole) throw cutShort(host);
}
