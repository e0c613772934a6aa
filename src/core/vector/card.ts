/** A card is a short text about one file, its path and a summary. It is what the full transformer model embeds. */

import { isMinor, type Outline } from '../chunking/outline';
import { quickHash } from '../hash';
import { wordsIn } from '../keyword/terms';
import { fileName, folderOf, nameWithoutExtension, type RepoPath } from '../paths';
import type { Doc } from '../segment/segment';

/** A card's cost grows with its length, and longer ones rank no better. */
const COMMENT_WORDS = 28;
const SENTENCE_WORDS = 22;
const NAME_WORDS = 18;
const LICENCE = /copyright|licen[sc]e|spdx-|all rights reserved/i;

const firstWords = (text: string, count: number): string => text.split(' ', count).join(' ');

/** Builds the part of a card that depends on content alone. Without comments or names, it uses the first words. */
export function summarise(text: string, { comments, definitions }: Pick<Outline, 'comments' | 'definitions'>): string {
  const said = firstSentences(commentBlocks(text, comments));
  const defined = new Set<string>();
  for (const definition of definitions)
    if (!isMinor(definition) && defined.add(definition.name).size === NAME_WORDS) break;
  const names = [...defined].map((name) => wordsIn(name).join(' '));
  if (said === '' && names.length === 0) return wordsIn(text.slice(0, 1000)).slice(0, COMMENT_WORDS).join(' ');
  return `${said}. ${firstWords(names.join(', '), NAME_WORDS)}`;
}

/** Reads only as many comments as fill a card. */
function firstSentences(comments: Iterable<string>): string {
  const sentences = new Set<string>();
  let said = '';
  for (const comment of comments) {
    if (LICENCE.test(comment)) continue;
    sentences.add(firstSentence(comment.slice(0, 2000)));
    const all = [...sentences].filter(Boolean).join('. ');
    said = firstWords(all, COMMENT_WORDS);
    if (said.length < all.length || sentences.size >= COMMENT_WORDS / 2) break;
  }
  return said;
}

/** Returns plain prose: comment marks, tags and links are removed, and names are split into words. */
function firstSentence(comment: string): string {
  const sentence = comment.split(/\n[ \t*/#]*[\n@]|\.\s/).find((part) => /\p{L}{2} \p{L}{2}/u.test(part)) ?? '';
  const prose = sentence
    .replace(/<[^>\n]*>|\{?@\w+|https?:\S+|[/*#`"{}\\|=_~-]+/g, ' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2');
  return firstWords(prose.replace(/\s+/g, ' ').trim(), SENTENCE_WORDS);
}

/** Joins line comments that follow one another, so that a licence header is left out whole. */
function* commentBlocks(text: string, comments: Outline['comments']): Generator<string> {
  for (let next = 0; next < comments.length; ) {
    let { start, end } = comments[next++];
    while (next < comments.length && /^\n?[ \t]*$/.test(text.slice(end, comments[next].start)))
      end = comments[next++].end;
    yield text.slice(start, end);
  }
}

function heading(path: RepoPath): string {
  return wordsIn(`${fileName(folderOf(path))} ${nameWithoutExtension(path)}`).join(' ');
}

export function cardText(path: RepoPath, summary: string): string {
  return `${heading(path)}. ${summary}`;
}

/** This is cached because every file's key is needed after each update. A doc seldom has two paths. */
const lastKeys = new WeakMap<Doc, { fingerprint: string; path: RepoPath; key: string }>();

/** Hashes the card's text without reading the summary. Most edits to a file leave the key unchanged. */
export function cardKey(fingerprint: string, path: RepoPath, doc: Doc): string {
  const last = lastKeys.get(doc);
  if (last?.path === path && last.fingerprint === fingerprint) return last.key;
  const key = `${fingerprint}/${quickHash(heading(path)).toString(36)}.${doc.summaryHash.toString(36)}`;
  lastKeys.set(doc, { fingerprint, path, key });
  return key;
}
