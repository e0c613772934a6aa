/** Reads the text that each match shows, and the definition that it is in. */
import { shared } from '../../core/async';
import { commentRows } from '../../core/chunking/comment-rows';
import { Lines } from '../../core/chunking/lines';
import { type Definition, definitionAround } from '../../core/chunking/outline';
import { signatureIn } from '../../core/chunking/signature';
import { inGroupsOf } from '../../core/collections';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import type { Ranking } from '../../core/rank/rank';
import type { Hit } from '../api';
import type { Needs } from './context';
import { type ChunkMatch, type LineMatch, lineExcerpt, linesAround, type Match } from './matches';

/** How many lines of code a hit is extended by, if the query names its function or it is in the doc comment. */
const CODE_ROWS = { named: 40, documented: 4 };
const READ_AT_ONCE = 200;

type Part = Pick<Hit, 'startLine' | 'endLine' | 'text'>;

export interface Excerpt {
  match: Match;
  /** What gave the match its score, unless it brings its own `why`. */
  ranking: Ranking | undefined;
  definition: Definition | undefined;
  shown: Part & Pick<Hit, 'language' | 'cell' | 'signature' | 'matches' | 'linesInFile' | 'before' | 'after'>;
}

const hasGrown = ({ match, shown }: Excerpt): boolean => !('line' in match) && shown.endLine > match.endLine;

/** Whether an excerpt was extended beyond its own match, and now contains the other match. */
export function covers(excerpt: Excerpt, other: Match): boolean {
  const { match, shown } = excerpt;
  if ('line' in other || match.file !== other.file) return false;
  return hasGrown(excerpt) && shown.startLine <= other.startLine && other.endLine <= shown.endLine;
}

export class ExcerptReader {
  readonly #context: Needs<'cache' | 'reader' | 'corpus' | 'pace'>;
  readonly #ranking: Ranking | undefined;
  readonly #linesAround: number;
  readonly #texts = new Map<string, Promise<Lines>>();

  constructor(
    context: Needs<'cache' | 'reader' | 'corpus' | 'pace'>,
    ranking: Ranking | undefined,
    linesAround: number,
  ) {
    this.#linesAround = linesAround;
    this.#context = context;
    this.#ranking = ranking;
  }

  /**
   * Of the best matches, as many as `countOf` says. A match that a better one has grown over is dropped, and the next
   * takes its place; `rest` is what follows them.
   */
  async best(
    all: readonly Match[],
    countOf: (matches: readonly Match[]) => number,
  ): Promise<{ excerpts: Excerpt[]; rest: readonly Match[] }> {
    const read = new Map<Match, Promise<Excerpt>>();
    for (let matches = all; ; ) {
      const excerpts: Excerpt[] = [];
      for (const group of inGroupsOf(READ_AT_ONCE, matches.slice(0, countOf(matches)))) {
        await this.#context.pace();
        const reading = group.map((match) =>
          shared(read, match, () => ('line' in match ? this.#ofLine(match) : this.#ofChunk(match))),
        );
        excerpts.push(...(await Promise.all(reading)));
      }
      // A dropped match covers nothing, or the order would depend on how many matches were read at once.
      const grown: Excerpt[] = [];
      const left = matches.filter((match, place) => {
        if (grown.some((better) => covers(better, match))) return false;
        if (place < excerpts.length && hasGrown(excerpts[place])) grown.push(excerpts[place]);
        return true;
      });
      if (left.length === matches.length) return { excerpts, rest: matches.slice(excerpts.length) };
      matches = left;
    }
  }

  async #ofLine(match: LineMatch): Promise<Excerpt> {
    const { line, inFile } = match;
    const [lines, definition] = await Promise.all([this.#wholeText(match), this.#definitionOf(match, line, line)]);
    const shown = { startLine: line, endLine: line, ...lineExcerpt(lines, match), linesInFile: inFile.lines.length };
    const around = this.#linesAround > 0 && linesAround(lines, line, this.#linesAround);
    const language = await this.#languageAt(match, lines.start(line - 1));
    return { match, ranking: this.#ranking, definition, shown: { ...shown, ...around, ...language } };
  }

  async #ofChunk(match: ChunkMatch): Promise<Excerpt> {
    const { cache, reader } = this.#context;
    const { file, start, end, startLine, endLine, evidence } = match;
    const text = evidence?.passage.rows.join('\n') ?? (await cache.excerpt(file.content.doc, start, end, reader));
    const definition = evidence
      ? evidence.definition
      : (match.definition ?? (await this.#definitionOf(match, startLine, endLine)));
    const own = { startLine, endLine, text };
    const part = definition && this.#ranking ? await this.#intoCode(match, own, definition) : own;
    const signature = definition && (await this.#signatureOf(match, part, definition));
    const shown = { ...part, signature, ...(await this.#languageAt(match, start)) };
    return { match, ranking: this.#ranking, definition, shown };
  }

  #wholeText({ file: { content } }: Match): Promise<Lines> {
    const { cache, reader } = this.#context;
    return shared(this.#texts, content.doc.key, async () => new Lines((await cache.texts([content.doc], reader))[0]));
  }

  async #definitionOf({ file }: Match, startLine: number, endLine: number): Promise<Definition | undefined> {
    const [outline] = await this.#context.cache.definitions([file.content.doc], this.#context.reader);
    const named = outline.find((one) => startLine <= one.line && one.line <= endLine && this.#ranking?.isAskedFor(one));
    return named ?? definitionAround(outline, (startLine + endLine) >> 1);
  }

  async #languageAt(match: Match, offset: number): Promise<Pick<Hit, 'language' | 'cell'>> {
    const { path, content } = match.file;
    const cells = languageOfPath(path) === 'notebook' ? cellsIn((await this.#wholeText(match)).text) : [];
    const cell = cells.findLast(({ heading }) => heading <= offset);
    return { language: cell?.language ?? content.doc.language, ...(cell && { cell: cell.number }) };
  }

  /** Extends a hit on a function's signature or doc comment into the body, since it is of little use alone. */
  async #intoCode(match: Match, part: Part, definition: Definition): Promise<Part> {
    const [{ startLine, endLine, text }, { language }] = [part, match.file.content.doc];
    if (!/function|method/.test(definition.kind) || definition.endLine <= endLine) return part;
    const isNamed = definition.line >= startLine && this.#ranking?.isAskedFor(definition);
    const isComment = commentRows(text.split('\n'), language);
    const isDoc = isComment[isComment.length - 1] && isComment.filter(Boolean).length >= isComment.length / 2;
    if (!isNamed && !isDoc) return part;
    const lines = await this.#wholeText(match);
    const first = Math.min(startLine, definition.startLine);
    const rows = lines.text.slice(lines.start(first - 1), lines.end(definition.endLine - 1)).split('\n');
    const comments = commentRows(rows, language);
    let [last, wanted] = [endLine, CODE_ROWS[isNamed ? 'named' : 'documented']];
    for (; last < definition.endLine && wanted > 0; last++)
      if (!comments[last + 1 - first] && rows[last + 1 - first].trim()) wanted--;
    return { startLine, endLine: last, text: rows.slice(startLine - first, last - first + 1).join('\n') };
  }

  /** Reads the signature from the hit's text if it is there, and otherwise from the chunks that contain it. */
  async #signatureOf({ file }: Match, part: Part, { line, endLine }: Definition): Promise<Hit['signature']> {
    const { cache, reader, corpus } = this.#context;
    const rowsOf = ({ text, startLine }: Omit<Part, 'endLine'>): string[] =>
      line < startLine ? [] : text.split('\n', endLine - startLine + 1).slice(line - startLine);
    const own = signatureIn(rowsOf(part));
    if (own !== undefined) return { line, endLine, text: own };
    const { doc, first, end } = file.content;
    let chunk = first;
    while (chunk + 1 < end && corpus.column('endLine', chunk) < line) chunk++;
    const [from, to] = [corpus.column('start', chunk), corpus.column('end', Math.min(chunk + 1, end - 1))];
    const rows = rowsOf({
      startLine: corpus.column('startLine', chunk),
      text: await cache.excerpt(doc, from, to, reader),
    });
    return rows.length > 0 ? { line, endLine, text: signatureIn(rows) ?? rows[0] } : undefined;
  }
}
