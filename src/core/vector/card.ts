/** A card is the one short text a file that the whole transformer reads: where the file is, and what it says of itself. */
import type { Outline } from '../chunking/outline';
import { quickHash } from '../hash';
import { wordsIn } from '../keyword/terms';
import { fileName, folderOf, nameWithoutExtension, type RepoPath } from '../paths';

const COMMENT_WORDS = 55;
const NAME_WORDS = 60;
const LICENCE = /copyright|licen[sc]e|spdx-|all rights reserved/i;

/** The part of a card that depends on content alone. A file with no comments or names gives its first words. */
export function summarise(text: string, { comments, definitions }: Pick<Outline, 'comments' | 'definitions'>): string {
  const said: string[] = [];
  for (const comment of commentBlocks(text, comments)) {
    if (said.length >= COMMENT_WORDS) break;
    if (!LICENCE.test(comment)) said.push(...wordsIn(comment.slice(0, 2000)));
  }
  const names = [...new Set(definitions.map(({ name }) => name))].slice(0, NAME_WORDS).flatMap(wordsIn);
  if (said.length + names.length === 0) return wordsIn(text.slice(0, 2000)).slice(0, COMMENT_WORDS).join(' ');
  return `${said.slice(0, COMMENT_WORDS).join(' ')}. ${names.slice(0, NAME_WORDS).join(' ')}`;
}

/** Joins line comments that follow one another, so that a licence header is left out whole. */
function commentBlocks(text: string, comments: Outline['comments']): string[] {
  const blocks: Outline['comments'] = [];
  for (const { start, end } of comments) {
    const last = blocks.at(-1);
    if (last && /^\n?[ \t]*$/.test(text.slice(last.end, start))) last.end = end;
    else blocks.push({ start, end });
  }
  return blocks.map(({ start, end }) => text.slice(start, end));
}

function heading(path: RepoPath): string {
  return wordsIn(`${fileName(folderOf(path))} ${nameWithoutExtension(path)}`).join(' ');
}

export function cardText(path: RepoPath, summary: string): string {
  return `${heading(path)}. ${summary}`;
}

/** A hash of the card's text, made without reading the summary. Most edits leave it as it was. */
export function cardKey(fingerprint: string, path: RepoPath, summaryHash: number): string {
  return `${fingerprint}/${quickHash(heading(path)).toString(36)}.${summaryHash.toString(36)}`;
}
