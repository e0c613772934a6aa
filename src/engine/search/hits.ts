import { shared } from '../../core/async';
import { Lines } from '../../core/chunking/lines';
import { definitionAround } from '../../core/chunking/outline';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import type { Ranking } from '../../core/rank/rank';
import type { StoredDoc } from '../../core/segment/reader';
import type { Hit } from '../api';
import type { Needs } from './context';
import { type ChunkMatch, type LineMatch, lineExcerpt } from './matches';

type Excerpt = Pick<Hit, 'startLine' | 'endLine' | 'text' | 'matches' | 'linesInFile'> & { start: number };

export async function toHits(
  { cache, reader, repos }: Needs<'cache' | 'reader' | 'repos'>,
  matches: readonly (ChunkMatch | LineMatch)[],
  explaining: Ranking | undefined,
): Promise<Hit[]> {
  const wholeTexts = new Map<string, Promise<Lines>>();
  const wholeText = (doc: StoredDoc): Promise<Lines> =>
    shared(wholeTexts, doc.key, async () => new Lines((await cache.texts([doc], reader))[0]));
  const excerptOf = async (match: ChunkMatch | LineMatch, doc: StoredDoc): Promise<Excerpt> => {
    if (!('line' in match)) {
      const { start, end, startLine, endLine } = match;
      return { start, startLine, endLine, text: await cache.excerpt(doc, start, end, reader) };
    }
    const [{ line, inFile }, lines] = [match, await wholeText(doc)];
    const place = { start: lines.start(line - 1), startLine: line, endLine: line };
    return { ...place, ...lineExcerpt(lines, match), linesInFile: inFile.lines.length };
  };

  const docs = matches.map(({ file }) => file.content.doc);
  const [excerpts, definitions, upstreams] = await Promise.all([
    Promise.all(matches.map((match, i) => excerptOf(match, docs[i]))),
    cache.definitions(docs, reader),
    Promise.all(repos.map((repo) => cache.upstreamOf(repo))),
  ]);
  const hits: Hit[] = [];
  for (const [i, match] of matches.entries()) {
    const [{ repoId, path }, { start, ...shown }, doc] = [match.file, excerpts[i], docs[i]];
    const cells = languageOfPath(path) === 'notebook' ? cellsIn((await wholeText(doc)).text) : [];
    const cell = cells.findLast(({ heading }) => heading <= start);
    hits.push({
      repoId,
      path,
      ...shown,
      score: match.score,
      upstream: upstreams[repos.findIndex(({ id }) => id === repoId)](path),
      language: cell?.language ?? doc.language,
      ...(cell && { cell: cell.number }),
      blob: doc.key.slice(0, doc.key.indexOf(':')),
      symbol: definitionAround(definitions[i], (shown.startLine + shown.endLine) >> 1)?.name,
      ...(explaining && { why: explaining.explain(match) }),
    });
  }
  return hits;
}
