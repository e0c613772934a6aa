/** Finds the strings that wrote the rows of a log, and the code that uses those which are constants or resources. */
import { LRUCache } from 'lru-cache';
import { Lines } from '../../core/chunking/lines';
import { definitionAround, isTypeLike } from '../../core/chunking/outline';
import { firstWhere, groupBy, remembered, sum } from '../../core/collections';
import { LANGUAGES } from '../../core/languages';
import { keyOf, Message, type MessageMatch } from '../../core/paste/messages';
import { type Template, templatesIn } from '../../core/paste/templates';
import { escapeRegex } from '../../core/query/pattern';
import { type CorpusFile, compareFiles } from '../../core/rank/corpus';
import type { KeywordEvidence } from '../../core/rank/keyword-evidence';
import { admitsFile, type Filter } from '../../core/rank/rank';
import type { Hit } from '../api';
import { docsThatMayHold } from '../search/conditions';
import type { Needs } from '../search/context';
import type { LocatedFrame } from './frames';
import { admitted, likelyFiles, PLAIN_WORDS, TRUST } from './message-files';

const MOST = { perMessage: 5, uses: 5, docsWithKey: 40 };
const SHORTEST_IN_TESTS = 20;
/** The text before a string in which its key is looked for. */
const KEY_WINDOW = 240;

type Context = Needs<'corpus' | 'terms' | 'cache' | 'reader'>;

/** Some lines that a pasted text leads to directly. */
export interface Origin {
  kind: NonNullable<Hit['origin']>;
  file: CorpusFile;
  startLine: number;
  endLine: number;
  /** The pasted row that the string wrote, and the share of that which it makes up. */
  row?: string;
  share?: number;
}

interface Found extends MessageMatch {
  file: CorpusFile;
  text: string;
  template: Template;
}

export interface MessageSearch {
  filter: Filter;
  frames: readonly LocatedFrame[];
  /** It is given for a query's words, which are seldom a message. */
  keyword?: KeywordEvidence;
}

/** A doc's key is a hash of its text, so an entry never goes stale. */
const templates = new LRUCache<string, Template[]>({ maxSize: 50_000, sizeCalculation: ({ length }) => length + 1 });

/** A test or an example mostly expects a message, and seldom writes it. */
function isQuoted(text: string, { start }: Template, { score }: MessageMatch): boolean {
  return (
    score < SHORTEST_IN_TESTS ||
    /assert|expect|should|describe|\b(?:it|test)\(|equal|match|contain/i.test(
      text.slice(text.lastIndexOf('\n', start) + 1, start),
    )
  );
}

async function stringsOf(context: Context, message: Message, search: MessageSearch): Promise<Found[]> {
  const { cache, reader } = context;
  const { keyword, filter } = search;
  const inTrace = search.frames.flatMap(({ file }) => (file && admitsFile(filter, file) ? file : []));
  const likely = await likelyFiles(context, message, filter, keyword);
  const files = [...new Set([...inTrace.slice(0, 2), ...likely])];
  const texts = await cache.texts(
    files.map(({ content }) => content.doc),
    reader,
  );
  const found = files.flatMap((file, i) => {
    const { key, language } = file.content.doc;
    if (LANGUAGES[language].kind === 'prose') return [];
    return remembered(templates, key, () => templatesIn(texts[i], language)).flatMap((template): Found | [] => {
      const match = message.match(template);
      return match &&
        (TRUST[file.role] >= TRUST.generated || inTrace.includes(file) || !isQuoted(texts[i], template, match))
        ? { ...match, score: match.score * TRUST[file.role], file, text: texts[i], template }
        : [];
    });
  });
  // An error that wraps another has a string for each part of its message. Equal strings are all listed.
  const kept: Found[] = [];
  for (const one of found.sort((a, b) => b.score - a.score)) {
    const rival = kept.find(({ span }) => span[0] < one.span[1] && one.span[0] < span[1]);
    if (rival ? rival.score === one.score : one.score >= (kept[0]?.score ?? 0) / 3) kept.push(one);
  }
  const parts = groupBy(kept, ({ span }) => span[0]).values();
  return keyword && sum([...parts].map(([{ share }]) => share)) < PLAIN_WORDS.share ? [] : kept;
}

function originOf({ file, text, template: { start, end } }: Found): Origin {
  const lines = new Lines(text);
  const lineAt = (offset: number): number => firstWhere(lines.count, (row) => lines.end(row) >= offset) + 1;
  const line = lineAt(start);
  // A string on a row of its own is shown with the call that it is in.
  const opensAbove = line > 1 && /[(=]$/.test(lines.row(line - 2).trimEnd());
  return { kind: 'message', file, startLine: line - Number(opensAbove), endLine: lineAt(end) };
}

/** If the string is a constant or a resource, this finds the lines that name it. */
async function usesOf(
  context: Context,
  { file, text, template }: Found,
  own: Origin,
  filter: Filter,
): Promise<Origin[]> {
  const { cache, reader } = context;
  const [definitions] = await cache.definitions([file.content.doc], reader);
  const around = definitionAround(definitions, own.endLine);
  const key = keyOf(text.slice(Math.max(0, template.start - KEY_WINDOW), template.start));
  const isLocal = around && !isTypeLike(around) && around.kind !== 'constant' && around.kind !== 'section';
  // A plain word, such as `message`, is too common to be followed.
  if (!key || isLocal || /^[A-Z]?[a-z]+$/.test(key)) return [];
  const files = (await docsThatMayHold(context, key))
    .flatMap((doc) => admitted(doc, filter) ?? [])
    .filter(({ repoId, role, content }) => repoId === file.repoId && (role === 'source' || content === file.content))
    .sort(compareFiles)
    .slice(0, MOST.docsWithKey);
  const naming = new RegExp(`(?<![\\w-])${escapeRegex(key)}(?![\\w-])`);
  const texts = await cache.texts(
    files.map(({ content }) => content.doc),
    reader,
  );
  const isUse = (row: string): boolean =>
    naming.test(row) && !/^\s*(?:\/\/|\/?\*|#|import |from |use |export \{)/.test(row);
  return files
    .flatMap((user, i) =>
      texts[i].split('\n').flatMap((row, at): Origin | [] => {
        const isOwn = user === file && own.startLine - 1 <= at + 1 && at + 1 <= own.endLine;
        return isUse(row) && !isOwn ? { kind: 'use', file: user, startLine: at + 1, endLine: at + 1 } : [];
      }),
    )
    .slice(0, MOST.uses);
}

export async function findMessages(
  context: Context,
  rows: readonly string[],
  search: MessageSearch,
): Promise<Origin[]> {
  const each = rows.map(async (row) => {
    const strings = (await stringsOf(context, new Message(row), search)).map((found) => ({
      found,
      origin: originOf(found),
    }));
    // Of equal strings, the one that the trace or the logger's prefix points to comes first.
    const distance = ({ file, endLine }: Origin): number =>
      Math.min(
        1e6,
        ...search.frames
          .slice(0, 20)
          .map((one) => (one.file === file ? Math.abs((one.frame.line ?? 0) - endLine) : 1e6)),
      );
    strings.sort((a, b) => b.found.score - a.found.score || distance(a.origin) - distance(b.origin));
    const withUses = strings.slice(0, MOST.perMessage).map(async ({ found, origin }) =>
      [origin, ...(await usesOf(context, found, origin, search.filter))].map((one) => ({
        ...one,
        row,
        share: found.share,
      })),
    );
    return (await Promise.all(withUses)).flat();
  });
  return (await Promise.all(each)).flat();
}
