/** What a file's bytes alone decide: its text, or why it has none worth indexing. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Language, languageOfPath } from '../languages';
import type { RepoPath } from '../paths';
import { readNotebook } from './notebook';
import type { SkipReason } from './skip-reason';

export const MAX_FILE_BYTES = 2 ** 20;
const MAX_VERSION_BYTES = 8 * 2 ** 20;
const LONG_LINE = 2000;
const SMALLEST_BUNDLE = 10_000;

/** `kernel` is the language of a notebook's code. */
export type Content = { text: string; isUtf8: boolean; kernel?: Language; skip?: undefined } | { skip: SkipReason };

export function tooLarge(bytes: number): SkipReason | undefined {
  return bytes > MAX_FILE_BYTES ? { kind: 'too-large', bytes, limit: MAX_FILE_BYTES } : undefined;
}

export const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** A lone carriage return ends a line only in a file that has no other line ends, so that lines count as git's do. */
function decodeWithCrLf(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  return [-1, text.length - 1].includes(text.indexOf('\n')) ? text.replace(/\r(?!\n)/g, '\n') : text;
}

export function decodeText(bytes: Uint8Array): string {
  return withLf(decodeWithCrLf(bytes));
}

/** For a diff or a blame. It has the lines of the indexed text, but keeps their ends, since a change of those counts for git. */
export function textOfVersion(bytes: Uint8Array, path: RepoPath): string | undefined {
  if (bytes.length > MAX_VERSION_BYTES) return undefined;
  const text = decodeWithCrLf(bytes);
  if (isBinary(text.slice(0, 8000))) return undefined;
  return (languageOfPath(path) === 'notebook' ? readNotebook(text)?.text : undefined) ?? text;
}

export function readContent(bytes: Uint8Array, language: Language): Content {
  const oversize = tooLarge(bytes.length);
  if (oversize) return { skip: oversize };
  if (isBinary(decodeText(bytes.subarray(0, 8000)))) return { skip: { kind: 'binary' } };
  const text = decodeText(bytes);
  if (text.startsWith('version https://git-lfs.github.com/spec/')) return { skip: { kind: 'lfs-pointer' } };
  const notebook = language === 'notebook' ? readNotebook(text) : undefined;
  if (!notebook && isMinified(text)) return { skip: { kind: 'minified' } };
  return { text: notebook?.text ?? text, isUtf8: !wasMended(text, bytes), kernel: notebook?.language };
}

/** Git's test for a NUL, made after decoding so that UTF-16 passes it, and sparing text that has a few. */
function isBinary(start: string): boolean {
  if (!start.includes('\0')) return false;
  // The last character may have been cut in two.
  const odd = start.replace(/\ufffd$/, '').match(/(?!\s)[\p{Cc}\ufffd]/gu)?.length ?? 0;
  return odd > start.length / 5 || odd > 8 + start.length / 100;
}

/** The decoder puts U+FFFD for bytes that it cannot read, but a valid file can hold that character too. */
function wasMended(text: string, bytes: Uint8Array): boolean {
  const written = (at: number): boolean => bytes[at] === 0xef && bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd;
  return text.includes('\ufffd') && !bytes.some((_, at) => written(at));
}

/** A file with one long constant among ordinary lines is not minified, nor is prose with a paragraph a line. */
function isMinified(text: string): boolean {
  if (text.length < SMALLEST_BUNDLE) return false;
  const lines = text.split('\n');
  const long = lines.filter((line) => line.length > LONG_LINE).join('');
  const spaces = long.length - long.replaceAll(' ', '').length;
  return long.length > 0.9 * text.length && text.length / lines.length > 500 && spaces < 0.12 * long.length;
}
