/** Git's pkt-line framing of requests and replies. See gitprotocol-common(5). */

import { joinBytes } from '../../core/collections';

export const FLUSH = '0000';
export const DELIMITER = '0001';
const ERROR_MARKS = ['ERR ', '\x03'];

/** The texts must be ASCII, because their lengths are counted in characters. */
export function pktLines(texts: readonly string[]): string {
  return texts.map((text) => `${(text.length + 5).toString(16).padStart(4, '0')}${text}\n`).join('');
}

/** Splits an ASCII request into its lines, without flush and delimiter packets. */
export function linesOf(request: string): string[] {
  const lines: string[] = [];
  for (let at = 0, length = 0; at < request.length; at += Math.max(4, length)) {
    length = Number.parseInt(request.slice(at, at + 4), 16);
    if (length > 4) lines.push(request.slice(at + 4, at + length).trimEnd());
  }
  return lines;
}

/**
 * Splits a reply into its packets as it arrives, each with its length prefix. If the reply is garbled, or does not end
 * with a flush, it throws the result of `incomplete`.
 */
export async function* packetsIn(
  parts: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  incomplete: () => Error,
): AsyncGenerator<Uint8Array> {
  let pending: Uint8Array[] = [];
  let [held, needed, isWhole] = [0, 4, false];
  for await (const part of parts) {
    pending.push(part);
    held += part.length;
    if (held < needed) continue;
    let rest = pending.length === 1 ? part : joinBytes(pending);
    for (needed = 4; rest.length >= 4; needed = 4) {
      const prefix = String.fromCharCode(...rest.subarray(0, 4));
      if (!/^[0-9a-f]{4}$/i.test(prefix)) throw incomplete();
      needed = Math.max(4, Number.parseInt(prefix, 16));
      if (rest.length < needed) break;
      isWhole = prefix === FLUSH;
      yield rest.subarray(0, needed);
      rest = rest.subarray(needed);
    }
    [pending, held] = [rest.length > 0 ? [rest] : [], rest.length];
  }
  if (held > 0 || !isWhole) throw incomplete();
}

/** Returns the host's reason, if the packet is an `ERR` line or is on side band 3. */
export function refusalIn(packet: Uint8Array): string | undefined {
  const start = String.fromCharCode(...packet.subarray(4, 8));
  const mark = ERROR_MARKS.find((mark) => start.startsWith(mark));
  return mark && new TextDecoder().decode(packet.subarray(4 + mark.length));
}

/** `parseReplyEnd` looks at this many bytes from the end of a reply. */
const END_BYTES = 2000;

/** A complete reply ends with a flush. A refusal ends with the host's reason, in an `ERR` line or on side band 3. */
export function parseReplyEnd(reply: Uint8Array): { isWhole: boolean; refusal?: string } {
  const bytes = reply.subarray(-END_BYTES);
  const text = String.fromCharCode(...bytes);
  const isWhole = text.endsWith(FLUSH);
  const end = text.length - (isWhole ? FLUSH.length : 0);
  for (let at = end - 5; at >= 0; at--) {
    if (Number(`0x${text.slice(at, at + 4)}`) !== end - at) continue;
    const refusal = refusalIn(bytes.subarray(at, end));
    if (refusal !== undefined) return { isWhole, refusal };
  }
  return { isWhole };
}
