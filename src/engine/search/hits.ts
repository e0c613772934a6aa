/** From matches to the hits that callers get. */
import { shared } from '../../core/async';
import { Lines } from '../../core/chunking/lines';
import { type Definition, definitionAround, qualifiedName } from '../../core/chunking/outline';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import type { CorpusFile } from '../../core/rank/corpus';
import type { Ranking } from '../../core/rank/rank';
import type { StoredDoc } from '../../core/segment/reader';
import type { Hit } from '../api';
import type { Needs } from './context';
import { intoCode } from './into-code';
import { type ChunkMatch, type LineMatch, lineExcerpt } from './matches';

const OTHER_SYMBOLS = { files: 3, each: 4 };
const LONGEST_SIGNATURE = 200;

type Match = ChunkMatch | LineMatch;
type Excerpt = Pick<Hit, 'startLine' | 'endLine' | 'text' | 'matches' | 'linesInFile'> & { start: number };

export async function toHits(
  context: Needs<'cache' | 'reader' | 'repos' | 'corpus'>,
  all: readonly Match[],
  limit: number,
  { ranking, explain }: { ranking: Ranking; explain: boolean },
): Promise<Hit[]> {
  const { cache, reader, repos } = context;
  const matches = all.slice(0, limit);
  const wholeTexts = new Map<string, Promise<Lines>>();
  const wholeText = (doc: StoredDoc): Promise<Lines> =>
    shared(wholeTexts, doc.key, async () => new Lines((await cache.texts([doc], reader))[0]));
  const excerptOf = async (match: Match, doc: StoredDoc): Promise<Excerpt> => {
    if (!('line' in match)) {
      const { start, end, startLine, endLine, evidence } = match;
      const text = evidence?.passage.rows.join('\n') ?? (await cache.excerpt(doc, start, end, reader));
      return { start, startLine, endLine, text };
    }
    const [{ line, inFile }, lines] = [match, await wholeText(doc)];
    const place = { start: lines.start(line - 1), startLine: line, endLine: line };
    return { ...place, ...lineExcerpt(lines, match), linesInFile: inFile.lines.length };
  };

  const docs = matches.map(({ file }) => file.content.doc);
  const [excerpts, outlines, upstreams] = await Promise.all([
    Promise.all(matches.map((match, i) => excerptOf(match, docs[i]))),
    cache.definitions(docs, reader),
    Promise.all(repos.map((repo) => cache.upstreamOf(repo))),
  ]);
  const definitions = matches.map((match, i) => {
    if (match.evidence) return match.evidence.definition;
    const { startLine, endLine } = excerpts[i];
    const named = outlines[i].find((one) => startLine <= one.line && one.line <= endLine && ranking.isAskedFor(one));
    return named ?? definitionAround(outlines[i], (startLine + endLine) >> 1);
  });
  const reachInto = async (excerpt: Excerpt, i: number): Promise<unknown> => {
    const [definition, doc] = [definitions[i], docs[i]];
    const isNamed = definition !== undefined && definition.line >= excerpt.startLine && ranking.isAskedFor(definition);
    return Object.assign(
      excerpt,
      await intoCode(excerpt, definition, { isNamed, language: doc.language, whole: () => wholeText(doc) }),
    );
  };
  if (!matches.some((match) => 'line' in match)) await Promise.all(excerpts.map(reachInto));
  const signatures = await Promise.all(
    matches.map(
      (match, i) =>
        definitions[i] && !('line' in match) && signatureOf(context, match.file, definitions[i], excerpts[i]),
    ),
  );
  const others = otherSymbols(all, matches);
  const hits: Hit[] = [];
  for (const [i, match] of matches.entries()) {
    const [{ repoId, path }, { start, ...shown }, doc, definition] = [match.file, excerpts[i], docs[i], definitions[i]];
    const isWithin = (hit: Hit): boolean =>
      hit.path === path &&
      hit.repoId === repoId &&
      hit.startLine <= shown.startLine &&
      shown.endLine <= hit.endLine &&
      hit.text.includes(shown.text);
    if (!('line' in match) && hits.some(isWithin)) continue;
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
      symbol: definition?.name,
      qualifiedName: definition && qualifiedName(definition),
      signature: signatures[i] || undefined,
      otherSymbols: others.get(match),
      ...(explain && { why: ranking.explain(match) }),
    });
  }
  return hits;
}

async function signatureOf(
  { cache, reader, corpus }: Needs<'cache' | 'reader' | 'corpus'>,
  { content }: CorpusFile,
  { line, endLine }: Definition,
  excerpt: Excerpt,
): Promise<Hit['signature']> {
  let { startLine, text } = excerpt;
  if (line < startLine || line > excerpt.endLine) {
    let chunk = content.first;
    while (chunk + 1 < content.end && corpus.column('endLine', chunk) < line) chunk++;
    startLine = corpus.column('startLine', chunk);
    text = await cache.excerpt(content.doc, corpus.column('start', chunk), corpus.column('end', chunk), reader);
  }
  const row = text.split('\n', line - startLine + 1)[line - startLine];
  return row === undefined ? undefined : { line, endLine, text: row.slice(0, LONGEST_SIGNATURE) };
}

/** By the first hit of each of the best files. */
function otherSymbols(all: readonly Match[], shown: readonly Match[]): Map<Match, Hit['otherSymbols']> {
  const firsts = shown.filter(({ evidence, earlier }) => evidence && earlier === 0).slice(0, OTHER_SYMBOLS.files);
  return new Map(
    firsts.flatMap((first) => {
      const named = new Set(shown.map(({ evidence }) => evidence?.definition));
      const others = all
        .slice(shown.length)
        .flatMap(({ file, evidence }) => (file === first.file && evidence?.terms && evidence.definition) || [])
        .filter((definition) => named.size < named.add(definition).size)
        .slice(0, OTHER_SYMBOLS.each);
      return others.length > 0 ? [[first, others.map((one) => ({ name: qualifiedName(one), line: one.line }))]] : [];
    }),
  );
}
