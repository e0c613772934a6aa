/** The second step of ranking: it reads the best chunks, and ranks the passages in them. */
import { type Passage, passagesOf } from '../../core/chunking/passages';
import { groupBy } from '../../core/collections';
import type { PassageReader } from '../../core/rank/passage-evidence';
import type { RankedChunk, Ranking } from '../../core/rank/rank';
import type { Needs } from './context';
import type { ChunkMatch } from './matches';

export async function passageMatches(
  { cache, reader }: Needs<'cache' | 'reader'>,
  ranking: Ranking,
  passageReader: PassageReader,
  chunks: readonly ChunkMatch[],
): Promise<ChunkMatch[]> {
  const inFile = async (matches: ChunkMatch[]): Promise<ChunkMatch[]> => {
    const { content } = matches[0].file;
    const { doc } = content;
    const outline = cache.definitions([doc], reader);
    const cutUp = async (match: ChunkMatch): Promise<{ match: ChunkMatch; passage: Passage }[]> => {
      // A chunk that matches by meaning alone is not cut up, since nothing shows which part of it matches.
      const hasTerms = ranking.hasTerms(match.chunk);
      const key = `${doc.key} ${match.start} ${match.end} ${hasTerms}`;
      let kept = cache.passages.get(key);
      const read = (): Promise<string> | string => cache.excerpt(doc, match.start, match.end, reader);
      const [[definitions], text] = await Promise.all([outline, kept ? undefined : read()]);
      // Definitions are compared by identity, so cached passages are valid only with the outline that they came from.
      if (kept?.definitions !== definitions) {
        kept = {
          definitions,
          passages: passagesOf(match, text ?? (await read()), definitions, doc.language, hasTerms),
        };
        cache.passages.set(key, kept);
      }
      return kept.passages.map((passage) => ({ match, passage }));
    };
    const cut = (await Promise.all(matches.map(cutUp))).flat();
    const evidence = passageReader.read(
      content,
      cut.map(({ passage }) => passage),
    );
    // A passage with none of the words is a hit only as a part of a function that has some.
    const matching = new Set(evidence.map(({ terms, passage }) => (terms ? passage.around : undefined)));
    return cut.flatMap(({ match: { file, chunk }, passage: { start, end, startLine, endLine, around } }, i) =>
      evidence[i].terms || !ranking.hasTerms(chunk) || (around && matching.has(around))
        ? { file, chunk, score: 0, earlier: 0, evidence: evidence[i], start, end, startLine, endLine }
        : [],
    );
  };
  return ranking.order(await Promise.all([...groupBy(chunks, ({ file }) => file).values()].map(inFile)));
}

/** A match that is in no definition counts as one of its own. */
export const definitionOf = (match: RankedChunk): object => match.evidence?.definition ?? match;

/** How many of the best matches lie within `limit` definitions. */
export function countInDefinitions(matches: readonly RankedChunk[], limit: number): number {
  const seen = new Set<unknown>();
  const beyond = matches.findIndex((match) => seen.add(definitionOf(match)).size > limit);
  return beyond < 0 ? matches.length : beyond;
}
