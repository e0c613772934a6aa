/** Git's framing of requests and replies, as gitprotocol-common(5) gives it. */

export const FLUSH = '0000';
export const DELIMITER = '0001';
const ERROR_MARKS = ['ERR ', '\x03'];

/** For ASCII text. */
export function pktLines(texts: readonly string[]): string {
  return texts.map((text) => `${(text.length + 5).toString(16).padStart(4, '0')}${text}\n`).join('');
}

/** The lines of a request, which holds ASCII alone. */
export function linesOf(request: string): string[] {
  const lines: string[] = [];
  for (let at = 0, length = 0; at < request.length; at += Math.max(4, length)) {
    length = Number.parseInt(request.slice(at, at + 4), 16);
    if (length > 4) lines.push(request.slice(at + 4, at + length).trimEnd());
  }
  return lines;
}

/** Enough of a reply's end for `endOf`. */
export const END_BYTES = 2000;

/** How a reply ends: with a flush if it is whole, or with the host's reason, in an `ERR` line or on the side band for errors. */
export function endOf(reply: Uint8Array): { isWhole: boolean; refusal?: string } {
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
