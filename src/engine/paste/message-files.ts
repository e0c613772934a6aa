/** Chooses the few files whose strings are compared with a message. */
import type { Role } from '../../core/inclusion/role';
import { FIELD } from '../../core/keyword/fields';
import type { Message } from '../../core/paste/messages';
import { inverseFrequency } from '../../core/rank/bm25';
import { type Corpus, type CorpusDoc, type CorpusFile, compareFiles } from '../../core/rank/corpus';
import type { KeywordEvidence } from '../../core/rank/keyword-evidence';
import { admitsFile, type Filter } from '../../core/rank/rank';
import { type Scores, Scratch } from '../../core/rank/scores';
import { countChunks } from '../../core/rank/term-index';
import { addToChunks } from '../../core/rank/term-scores';
import type { Needs } from '../search/context';

/** Tests and docs quote messages, often with their values. Resource files count as configuration. */
export const TRUST: Record<Role, number> = {
  source: 1,
  config: 0.9,
  generated: 0.6,
  example: 0.45,
  test: 0.4,
  doc: 0.3,
};
/** Someone's own words count as a message only if a string makes up this share of them. */
export const PLAIN_WORDS = { share: 0.35, chunks: 8 };

interface Quota {
  roles: Role[];
  chunks: number;
  files: number;
}

const OTHER_ROLES: Role[] = ['config', 'generated', 'example', 'test'];
/** Translations have all of a message's words, and must not crowd out the code. A query is seldom a message. */
const QUOTAS: Record<'text' | 'query', Quota[]> = {
  text: [
    { roles: ['source'], chunks: 100, files: 12 },
    { roles: OTHER_ROLES, chunks: 30, files: 5 },
  ],
  query: [
    { roles: ['source'], chunks: 24, files: 4 },
    { roles: OTHER_ROLES, chunks: 8, files: 2 },
  ],
};

type Context = Needs<'corpus' | 'terms' | 'cache' | 'reader'>;

interface Candidate {
  file: CorpusFile;
  chunk: number;
}

export const admitted = ({ files }: CorpusDoc, filter: Filter): CorpusFile | undefined =>
  files.filter((file) => admitsFile(filter, file)).sort((a, b) => TRUST[b.role] - TRUST[a.role])[0];

/** Of equal scores, the earlier file wins, so that the choice does not depend on storage order. */
function bestChunks(
  corpus: Corpus,
  scores: Scores,
  filter: Filter,
  { roles, chunks, least }: Omit<Quota, 'files'> & { least?: number },
): Candidate[] {
  const fileOf = (chunk: number): CorpusFile | undefined => admitted(corpus.docOfChunk(chunk), filter);
  return scores
    .best(chunks, (chunk) => roles.includes(fileOf(chunk)?.role ?? 'doc'), least)
    .map((chunk) => ({ chunk, file: fileOf(chunk) as CorpusFile }))
    .sort((a, b) => scores.values[b.chunk] - scores.values[a.chunk] || compareFiles(a.file, b.file))
    .slice(0, chunks);
}

/** Finds each quota's chunks by BM25, in which stop words count and repeats do not. */
async function chunksWithWords(
  { corpus, terms }: Context,
  message: Message,
  filter: Filter,
  quotas: readonly Quota[],
): Promise<Candidate[][]> {
  const each = await Promise.all(message.terms.map((term) => terms.listsOf(FIELD.body + term)));
  // The scores are given back at once, so that the rows of a log share them.
  const scratch = new Scratch();
  const scores = scratch.scores(corpus.size.chunks);
  for (const lists of each)
    addToChunks(scores, corpus, lists, inverseFrequency(countChunks(lists), corpus.live.chunks), 1);
  const best = quotas.map((quota) => bestChunks(corpus, scores, filter, quota));
  scratch.giveBack();
  return best;
}

/** In a large repo many chunks have all of a message's words, and few have them in its order. */
async function filesByWordOrder(
  { corpus, cache, reader }: Context,
  message: Message,
  candidates: readonly Candidate[],
): Promise<CorpusFile[]> {
  const read = candidates.map(async ({ file, chunk }) => {
    const [start, end] = [corpus.column('start', chunk), corpus.column('end', chunk)];
    return { file, shared: message.pairsIn(await cache.excerpt(file.content.doc, start, end, reader)) };
  });
  return [...new Set((await Promise.all(read)).sort((a, b) => b.shared - a.shared).map(({ file }) => file))];
}

/** `keyword` is given for a query's words, and not for a pasted text. */
export async function likelyFiles(
  context: Context,
  message: Message,
  filter: Filter,
  keyword: KeywordEvidence | undefined,
): Promise<CorpusFile[]> {
  // Words without a number or punctuation are typed by the thousand, so only their best keyword matches are read.
  if (keyword && /^[\p{L} _]+\??$/u.test(message.text)) {
    const { chunks, share: least } = PLAIN_WORDS;
    const best = bestChunks(context.corpus, keyword.coverage, filter, { roles: ['source', 'config'], chunks, least });
    return best.map(({ file }) => file);
  }
  const quotas = QUOTAS[keyword ? 'query' : 'text'];
  const each = (await chunksWithWords(context, message, filter, quotas)).map(async (candidates, i) =>
    (await filesByWordOrder(context, message, candidates)).slice(0, quotas[i].files),
  );
  return (await Promise.all(each)).flat();
}
