/** Decodes a file's bytes to text, or gives the reason why that content is not indexed. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Language } from '../languages';
import { type CrRuns, crRunsOf, withLineFeeds } from './line-ends';
import { readNotebook } from './notebook';
import { hideKeys, isKeyFile } from './private-keys';
import { PRIVATE_KEY, type SkipReason } from './skip-reason';

export const MAX_FILE_BYTES = 2 ** 20;
const HEADER_LENGTH = 32;
const LONG_LINE = 2000;
const SMALLEST_BUNDLE = 10_000;

/** `kernel` is the language of a notebook's code. */
export type Content =
  { text: string; isUtf8: boolean; crRuns?: CrRuns; kernel?: Language; skip?: undefined } | { skip: SkipReason };

export function tooLarge(bytes: number): SkipReason | undefined {
  return bytes > MAX_FILE_BYTES ? { kind: 'too-large', bytes, limit: MAX_FILE_BYTES } : undefined;
}

export function decodeText(bytes: Uint8Array): string {
  return withLineFeeds(legacyHookDecode(bytes));
}

export function readContent(bytes: Uint8Array, language: Language): Content {
  const oversize = tooLarge(bytes.length);
  if (oversize) return { skip: oversize };
  const start = decodeText(bytes.subarray(0, 8000));
  if (isBinary(start)) return { skip: { kind: 'binary' } };
  if (isKeyFile(start)) return { skip: PRIVATE_KEY };
  const decoded = legacyHookDecode(bytes);
  const text = withLineFeeds(decoded);
  if (text.startsWith('version https://git-lfs.github.com/spec/')) return { skip: { kind: 'lfs-pointer' } };
  const notebook = language === 'notebook' ? readNotebook(text) : undefined;
  if (!notebook && isMinified(text)) return { skip: { kind: 'minified' } };
  const isUtf8 = !hadInvalidBytes(text, bytes);
  return notebook
    ? { text: hideKeys(notebook.text), isUtf8, kernel: notebook.language }
    : { text: hideKeys(text), isUtf8, crRuns: crRunsOf(decoded) };
}

/** Like git, it looks for NUL, but after decoding, so UTF-16 is text. Text with a few stray NULs is allowed too. */
export function isBinary(start: string): boolean {
  if (!start.includes('\0')) return false;
  // The last character may have been cut in two.
  const text = start.replace(/\ufffd$/, '');
  const countNonText = (part: string): number => part.match(/(?!\s)[\p{Cc}\ufffd]/gu)?.length ?? 0;
  // An image can have pages of text after its header.
  const header = text.slice(0, HEADER_LENGTH);
  return (
    countNonText(header) > header.length / 5 || countNonText(text) > Math.min(text.length / 5, 8 + text.length / 100)
  );
}

/** The decoder puts U+FFFD for bytes that it cannot read, but a valid file can hold that character too. */
function hadInvalidBytes(text: string, bytes: Uint8Array): boolean {
  const written = (at: number): boolean => bytes[at] === 0xef && bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd;
  return text.includes('\ufffd') && !bytes.some((_, at) => written(at));
}

/** Neither a file with one long constant, nor prose with each paragraph on one line, counts as minified. */
function isMinified(text: string): boolean {
  if (text.length < SMALLEST_BUNDLE) return false;
  const mostLines = Math.ceil(text.length / 500);
  const lines = text.split('\n', mostLines);
  if (lines.length === mostLines) return false;
  const long = lines.filter((line) => line.length > LONG_LINE).join('');
  const spaces = long.length - long.replaceAll(' ', '').length;
  return long.length > 0.9 * text.length && spaces < 0.12 * long.length;
}
