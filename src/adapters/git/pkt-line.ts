/** Git's pkt-line framing of requests and replies. See gitprotocol-common(5). */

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

/** `parseReplyEnd` looks at this many bytes from the end of a reply. */
export const END_BYTES = 2000;

/** A complete reply ends with a flush. A refusal ends with the host's reason, in an `ERR` line or on side band 3. */
export function parseReplyEnd(reply: Uint8Array): { isWhole: boolean; refusal?: string } {
  const bytes = reply.subarray(-END_BYTES);
  const text = String.fromCharCode(...bytes);
  const isWhole = text.endsWith(FLUSH);
  const end = text.length - (isWhole ? FLUSH.length : 0);
  for (let at = end - 5; at >= 0; at--) {
    const mark = ERROR_MARKS.find((mark) => text.startsWith(mark, at + 4));
    if (mark && Number(`0x${text.slice(at, at + 4)}`) === end - at)
      return { isWhole, refusal: new TextDecoder().decode(bytes.subarray(at + 4 + mark.length, end)) };
  }
  return { isWhole };
}
