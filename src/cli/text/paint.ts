/** Colour for a terminal. Text that is painted must have been made printable first. */
import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Span } from '../../core/keyword/highlight';

let colours = picocolors.createColors(false);

/** The MCP server does not call this, so agents get plain text. */
export function setColour(isOn: boolean): void {
  colours = picocolors.createColors(isOn);
}

export const paint = {
  path: (text: string): string => colours.magenta(text),
  line: (text: string | number): string => colours.green(text),
  match: (text: string): string => colours.bold(colours.red(text)),
  heading: (text: string): string => colours.bold(text),
  commit: (text: string): string => colours.yellow(text),
  added: (text: string): string => colours.green(text),
  removed: (text: string): string => colours.red(text),
  dim: (text: string): string => colours.dim(text),
};

/** `spans` are in order, and `print` makes each piece printable. */
export function paintSpans(text: string, spans: () => readonly Span[], print: (piece: string) => string): string {
  if (!colours.isColorSupported) return print(text);
  let at = 0;
  const pieces = spans().map(([start, end]) => {
    const piece = print(text.slice(at, Math.max(at, start))) + paint.match(print(text.slice(Math.max(at, start), end)));
    at = Math.max(at, end);
    return piece;
  });
  return pieces.join('') + print(text.slice(at));
}

export const widthOf = (text: string): number =>
  (colours.isColorSupported ? stripVTControlCharacters(text) : text).length;
