import { Lines } from '../../core/chunking/lines';
import { definitionAround } from '../../core/chunking/outline';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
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
  // A line is found by counting, and so is a notebook's cell. A chunk needs only its own text.
  const isPartial = (match: ChunkMatch | LineMatch): match is ChunkMatch =>
    !('line' in match) && languageOfPath(match.file.path) !== 'notebook';
  const wholeDocs = [...new Set(docs.filter((_, i) => !isPartial(matches[i])))];
  const [parts, wholes, definitions, upstreams] = await Promise.all([
    Promise.all(
      matches.map((match, i) => (isPartial(match) ? cache.excerpt(docs[i], match.start, match.end, reader) : '')),
    ),
    cache.texts(wholeDocs, reader),
    cache.definitions(docs, reader),
    Promise.all(repos.map((repo) => cache.upstreamOf(repo))),
  ]);
  const linesOf = new Map(wholeDocs.map((doc, i) => [doc, new Lines(wholes[i])]));
  const excerpt = (match: ChunkMatch | LineMatch, i: number) => {
    const lines = linesOf.get(docs[i]) as Lines;
    if (!('line' in match)) {
      const { start, end, startLine, endLine } = match;
      return { start, startLine, endLine, text: parts[i] || (lines?.text.slice(start, end) ?? '') };
    }
    const { line, inFile } = match;
    const place = { start: lines.start(line - 1), startLine: line, endLine: line };
    return { ...place, ...lineExcerpt(lines, match), linesInFile: inFile.lines.length };
  };
  return matches.map((match, i) => {
    const { repoId, path } = match.file;
    const { start, ...shown } = excerpt(match, i);
    const cells = languageOfPath(path) === 'notebook' ? cellsIn(linesOf.get(docs[i])?.text ?? '') : [];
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
