import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { decodeText, isBinary } from '../inclusion/content';
import { type CrRuns, crRunsOf } from '../inclusion/line-ends';
import { readNotebook } from '../inclusion/notebook';
import { hideKeys, isKeyFile } from '../inclusion/private-keys';
import { PRIVATE_KEY, type SkipReason } from '../inclusion/skip-reason';
import { languageOfPath } from '../languages';
import type { RepoPath } from '../paths';

const MOST_BYTES = 8 * 2 ** 20;
const LF = 10;
const byteForByte = new TextDecoder('latin1');

/** One version of a file. */
export interface VersionText {
  /** The text as it is indexed and shown. */
  readonly text: string;
  /** The same lines with one character per byte, since git compares bytes. Texts from the index lack it. */
  readonly exact?: string;
  readonly crRuns?: CrRuns;
  /** The reason why the file may not be read. If this is set, `text` is empty. */
  readonly withheld?: SkipReason;
}

export const withheldText = (withheld: SkipReason): VersionText => ({ text: '', withheld });

/** Returns undefined if the content is binary or too large. */
export function versionText(bytes: Uint8Array, path: RepoPath): VersionText | undefined {
  const start = bytes.subarray(0, 8000);
  const firstLines = decodeText(start);
  if (bytes.length > MOST_BYTES || isBinary(firstLines)) return undefined;
  if (isKeyFile(firstLines)) return withheldText(PRIVATE_KEY);
  const notebook = languageOfPath(path) === 'notebook' ? readNotebook(decodeText(bytes)) : undefined;
  if (notebook) return { text: hideKeys(notebook.text) };
  // Git does not split UTF-16 text into the same lines, nor text whose lines end in a lone carriage return.
  const isOneLine = [-1, bytes.length - 1].includes(bytes.indexOf(LF));
  const hasGitsLines = !start.includes(0) && !(isOneLine && decodeText(bytes).slice(0, -1).includes('\n'));
  // These are getters because most callers need only one of them.
  return {
    get text() {
      return hideKeys(decodeText(bytes));
    },
    get crRuns() {
      return crRunsOf(legacyHookDecode(bytes));
    },
    get exact() {
      return hasGitsLines ? byteForByte.decode(bytes) : undefined;
    },
  };
}
