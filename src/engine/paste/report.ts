/** Ranks whole functions for a text of several rows. */
import { groupBy, memoised, sum } from '../../core/collections';
import { wholeName } from '../../core/keyword/terms';
import type { Paste } from '../../core/paste/paste';
import { readReport } from '../../core/paste/report';
import { type CorpusFile, compareFiles } from '../../core/rank/corpus';
import { type Contribution, type Filter, type RankInput, Ranking, SHORTLIST } from '../../core/rank/rank';
import { ReportEvidence } from '../../core/rank/report-evidence';
import {
  type Candidate,
  FILE_SUPPORT,
  fileSupport,
  REPORT_SIGNALS,
  type ReportFacts,
} from '../../core/rank/report-signals';
import { type SearchContext, timed } from '../search/context';
import type { ChunkMatch } from '../search/matches';
import type { LocatedFrame } from './frames';
import type { Origin } from './messages';
import { filesNamed, type ReadUnit, readCandidates } from './report-candidates';

const TERMS_HIGHLIGHTED = 15;
/** The hit of a longer function is its best run of this many rows. */
const MOST_ROWS = 60;
const FRAMES_USED = 30;

export interface ReportQuery {
  paste: Paste;
  /** The evidence for the title alone. */
  input: RankInput;
  filter: Filter;
  frames: readonly LocatedFrame[];
  origins: readonly Origin[];
  without: readonly string[];
}

function bestWindow(
  { start, startLine, rows }: ReadUnit,
  scores: readonly number[],
): Pick<ChunkMatch, 'start' | 'end' | 'startLine' | 'endLine'> {
  let [first, best, running] = [0, 0, 0];
  for (const [row, score] of scores.entries()) {
    running += score - (scores[row - MOST_ROWS] ?? 0);
    if (running > best) [first, best] = [Math.max(0, row + 1 - MOST_ROWS), running];
  }
  const lengthOf = (some: readonly string[]): number => sum(some.map(({ length }) => length + 1));
  const [from, shown] = [start + lengthOf(rows.slice(0, first)), rows.slice(first, first + MOST_ROWS)];
  return {
    start: from,
    end: from + lengthOf(shown) - 1,
    startLine: startLine + first,
    endLine: startLine + first + shown.length - 1,
  };
}

/** Gives each candidate's points for each signal. */
function contributions(
  candidates: readonly Candidate[],
  facts: ReportFacts,
  without: readonly string[],
): Contribution[][] {
  const columns = REPORT_SIGNALS.filter(({ name }) => !without.includes(name)).map((signal) => {
    const values = candidates.map((candidate) => signal.value(candidate, facts));
    // A test can match far better than any source file, and must not shrink the differences between those.
    const best = signal.isRelative
      ? Math.max(...values.filter((_, i) => candidates[i].file.role === 'source'), Math.max(...values) / 2)
      : 1;
    return { signal, values, scale: best > 0 ? signal.weight / best : 0 };
  });
  return candidates.map((_, i) =>
    columns.flatMap(({ signal: { name, label }, values, scale }) =>
      values[i] ? { signal: name, label, points: values[i] * scale } : [],
    ),
  );
}

/** Returns every candidate, best first. */
export async function rankReport(
  context: SearchContext,
  query: ReportQuery,
): Promise<{ matches: ChunkMatch[]; terms: string[] }> {
  const { corpus, terms, scratch, stats } = context;
  const { paste, input, filter, origins, without } = query;
  const report = readReport(paste);
  const [evidence, byTitle] = await timed(context, 'retrieve', () =>
    Promise.all([
      ReportEvidence.of(terms, report, scratch),
      Ranking.of(corpus, input, filter, { depth: SHORTLIST, without }).then((ranking) => ranking.best()),
    ]),
  );
  const frames = query.frames
    .flatMap(({ file, frame: { line } }) => (file && line ? { file, line } : []))
    .slice(0, FRAMES_USED);
  const messages = origins.map(({ file, endLine: line }) => ({ file, line }));
  const namedFiles = filesNamed(corpus, report.paths);

  return timed(context, 'rank', async () => {
    const places = [...frames, ...messages];
    const units = await readCandidates(context, filter, { evidence, names: report.names, byTitle, places, namedFiles });
    stats.candidates = units.length;
    const titleScores = new Map(byTitle.map(({ chunk, score }) => [chunk, score - byTitle[0].score]));
    const ofName = memoised((name) => evidence.ofName(name));
    const texts = units.map(({ rows, file }) => evidence.ofRows(rows, file.content.doc.language));
    const candidates = units.map(({ file, definition, startLine, endLine, chunks }, i): Candidate => {
      const isIn = (place: { file: CorpusFile; line: number }): boolean =>
        place.file === file && startLine <= place.line && place.line <= endLine;
      const placeOf = (at: number): number => (at < 0 ? Number.POSITIVE_INFINITY : at);
      const { title, prose, code } = evidence.docs;
      const doc = file.content.index;
      return {
        file,
        definition,
        codeRows: texts[i].codeRows,
        matches: {
          code: texts[i].code,
          comments: texts[i].comments,
          name: ofName(definition?.name ?? ''),
          container: ofName(definition?.container ?? ''),
          file: { title: title.values[doc], prose: prose.values[doc], code: code.values[doc] },
          path: ofName(
            file.path
              .replace(/\.\w+$/, '')
              .split('/')
              .slice(-2)
              .join(' '),
          ),
        },
        byTitle: Math.max(...chunks.map((chunk) => titleScores.get(chunk) ?? Number.NEGATIVE_INFINITY)),
        namedPath: namedFiles.get(file) ?? 0,
        frame: placeOf(frames.findIndex(isIn)),
        fileFrame: placeOf(frames.findIndex((frame) => frame.file === file)),
        branches: texts[i].branches,
        wroteMessage: messages.some(isIn),
      };
    });
    const byName = groupBy(units, ({ definition }) => wholeName(definition?.name ?? ''));
    const namesakes = new Map([...byName].map(([name, { length }]) => [name, length]));
    const whys = contributions(
      candidates,
      { isReport: paste.isReport, names: report.names, roles: input.words.roles, namesakes },
      without,
    );
    const scoreOf = (why: readonly Contribution[]): number => sum(why.map(({ points }) => points));
    const support = without.includes(FILE_SUPPORT.signal)
      ? []
      : fileSupport(
          whys.map(scoreOf),
          units.map(({ file }) => file),
        );
    const matches = units.map((unit, i): ChunkMatch => {
      const { file, chunks, definition } = unit;
      const why = support[i] ? [...whys[i], { ...FILE_SUPPORT, points: support[i] }] : whys[i];
      const score = Math.fround(scoreOf(why));
      return { file, chunk: chunks[0], score, earlier: 0, definition, why, ...bestWindow(unit, texts[i].rows) };
    });
    matches.sort((a, b) => b.score - a.score || compareFiles(a.file, b.file) || a.start - b.start);
    return { matches, terms: evidence.bestTerms(TERMS_HIGHLIGHTED) };
  });
}
