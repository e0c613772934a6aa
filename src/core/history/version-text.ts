import { decodeText, isBinary } from '../inclusion/content';
import { readNotebook } from '../inclusion/notebook';
import { languageOfPath } from '../languages';
import type { RepoPath } from '../paths';

const MOST_BYTES = 8 * 2 ** 20;
const LF = 10;
const byteForByte = new TextDecoder('latin1');

/** One version of a file. */
export interface VersionText {
  /** As it would be indexed, and as it is shown. */
  readonly text: string;
  /** The same lines with a character for each byte, since git compares bytes. The index does not keep these. */
  readonly exact?: string;
}

/** Undefined for what is binary or too large. */
export function versionText(bytes: Uint8Array, path: RepoPath): VersionText | undefined {
  const start = bytes.subarray(0, 8000);
  if (bytes.length > MOST_BYTES || isBinary(decodeText(start))) return undefined;
  const notebook = languageOfPath(path) === 'notebook' ? readNotebook(decodeText(bytes)) : undefined;
  if (notebook) return { text: notebook.text };
  // Git does not see the lines of UTF-16, nor those that end in a lone carriage return.
  const isOneLine = [-1, bytes.length - 1].includes(bytes.indexOf(LF));
  const hasGitsLines = !start.includes(0) && !(isOneLine && decodeText(bytes).slice(0, -1).includes('\n'));
  // Most callers need only one of the two.
  return {
    get text() {
      return decodeText(bytes);
    },
    get exact() {
      return hasGitsLines ? byteForByte.decode(bytes) : undefined;
    },
  };
}
