/** Some lines of a file, as they are handed to a prompt or an editor. */

import type { Language } from './languages';
import { encodePath } from './paths';
import { printable } from './wording';

export const CHARACTERS_PER_TOKEN = 3.6;

export interface Excerpt {
  path: string;
  startLine: number;
  endLine: number;
  text: string;
  language: Language;
}

export function asMarkdown({ path, startLine, endLine, text, language }: Excerpt): string {
  const place = `${printable(path)}:${startLine}-${endLine}`;
  const [ticks, fence] = [backticksAround(place, 1), backticksAround(text, 3)];
  const isPlain = /^[\w./-]+$/.test(path) && !/\b_|_\b|www\./.test(path);
  return `${isPlain ? place : `${ticks} ${place} ${ticks}`}\n${fence}${language === 'other' ? '' : language}\n${text}\n${fence}`;
}

/** The fence is longer than any run of backticks in the text, so that the text cannot close it. */
function backticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

export function vsCodeUrl(checkout: string, { path, startLine }: Excerpt): string {
  const folder = checkout.replaceAll('\\', '/').replace(/^\/+|\/+$/g, '');
  return `vscode://file/${encodePath(`${folder}/${path}`).replace(/^(\w)%3A/, '$1:')}:${startLine}`;
}
