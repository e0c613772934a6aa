import { Lines } from '../../core/chunking/lines';
import { definitionAround } from '../../core/chunking/outline';
import { remembered } from '../../core/collections';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import type { CorpusFile } from '../../core/rank/corpus';
import type { Ranking } from '../../core/rank/rank';
import type { Hit } from '../api';
import type { Needs } from './context';
import { type ChunkMatch, type LineMatch, lineExcerpt } from './matches';

export async function toHits(
  { cache, reader, repos }: Needs<'cache' | 'reader' | 'repos'>,
  matches: readonly (ChunkMatch | LineMatch)[],
  explaining: Ranking | undefined,
): Promise<Hit[]> {
  const docs = matches.map(({ file }) => file.content.doc);
  const [texts, definitions, upstreams] = await Promise.all([
    cache.texts(docs, reader),
    cache.definitions(docs, reader),
    Promise.all(repos.map((repo) => cache.upstreamOf(repo))),
  ]);
  const linesOf = new Map<CorpusFile, Lines>();
  const excerpt = (match: ChunkMatch | LineMatch, text: string) => {
    if (!('line' in match)) {
      const { start, end, startLine, endLine } = match;
      return { start, startLine, endLine, text: text.slice(start, end) };
    }
    const { file, line, inFile } = match;
    const lines = remembered(linesOf, file, () => new Lines(text));
    const place = { start: lines.start(line - 1), startLine: line, endLine: line };
    return { ...place, ...lineExcerpt(lines, match), linesInFile: inFile.lines.length };
  };
  return matches.map((match, i) => {
    const { repoId, path } = match.file;
    const { start, ...shown } = excerpt(match, texts[i]);
    const cells = languageOfPath(path) === 'notebook' ? cellsIn(texts[i]) : [];
    const cell = cells.findLast(({ heading }) => heading <= start);
    return {
      repoId,
      path,
      ...shown,
      score: match.score,
      upstream: upstreams[repos.findIndex(({ id }) => id === repoId)](path),
      language: cell?.language ?? docs[i].language,
      ...(cell && { cell: cell.number }),
      blob: docs[i].key.slice(0, docs[i].key.indexOf(':')),
      symbol: definitionAround(definitions[i], (shown.startLine + shown.endLine) >> 1)?.name,
      ...(explaining && { why: explaining.explain(match) }),
    };
  });
}
