/** The hits for words or a text: first the lines that it leads to directly, and then the ranked ones. */
import { Lines } from '../../core/chunking/lines';
import { isException } from '../../core/paste/log-lines';
import type { Paste } from '../../core/paste/paste';
import type { Query } from '../../core/query/query';
import { admitsFile, type Filter } from '../../core/rank/rank';
import { counted } from '../../core/wording';
import type { Frame, Note, SearchParams } from '../api';
import { type SearchContext, timed } from '../search/context';
import { ExcerptReader } from '../search/excerpts';
import type { ChunkMatch } from '../search/matches';
import { NO_HITS, type Page, pageOfRanked, type RankedQuery } from '../search/rounds';
import { type LocatedFrame, locateFrames, withMessageLines } from './frames';
import { PLAIN_WORDS } from './message-files';
import { findMessages, type Origin } from './messages';
import { rankReport } from './report';
import { chunkAt } from './report-candidates';

const FEWEST_PLAIN_WORDS = 3;
/** It exceeds any ranked score. */
const ORIGIN_SCORE = 100;
/** A report's scores are log odds, so a hit this far behind is thousands of times less likely. */
const WEAK_MARGIN = 9;
const LONGEST_ROW = 1500;
const LABELS: Record<Origin['kind'], string> = {
  message: 'It has the string that wrote the message',
  use: 'It uses that string',
  frame: 'It is the innermost frame that is indexed',
};

export interface TextPage extends Page {
  frames?: Frame[];
  /** Replaces the query's own terms. */
  terms?: string[];
  notes?: Note[];
}

async function matchesOf({ corpus, cache, reader }: SearchContext, origins: readonly Origin[]): Promise<ChunkMatch[]> {
  const distinct = origins.filter(
    (one, i) =>
      !origins
        .slice(0, i)
        .some(
          ({ file, startLine, endLine }) => file === one.file && startLine <= one.endLine && one.startLine <= endLine,
        ),
  );
  const texts = await cache.texts(
    distinct.map(({ file }) => file.content.doc),
    reader,
  );
  return distinct.map(({ kind, file, startLine, endLine }, i) => {
    const [lines, score] = [new Lines(texts[i]), ORIGIN_SCORE - i / distinct.length];
    const start = lines.start(startLine - 1);
    const end = Math.min(lines.end(endLine - 1), start + LONGEST_ROW * (1 + endLine - startLine));
    const why = [{ signal: kind, label: LABELS[kind], points: score }];
    return {
      file,
      chunk: chunkAt(corpus, file, startLine),
      score,
      earlier: 0,
      start,
      end,
      startLine,
      endLine,
      origin: kind,
      why,
    };
  });
}

function notesOnFrames(frames: readonly Frame[], isReport: boolean): Note[] {
  const count = (certainty: Frame['certainty']): number =>
    new Set(frames.flatMap((frame) => (frame.certainty === certainty ? `${frame.path}:${frame.line}` : []))).size;
  const [moved, unsure] = [count('moved'), count('unsure')];
  const doubts = [
    moved > 0 && `The text is from another version of the code: ${counted(moved, 'line has', 'lines have')} moved.`,
    unsure > 0 &&
      `${counted(unsure, 'line')} could not be confirmed, and ${unsure > 1 ? 'are guesses' : 'is a guess'}.`,
  ];
  const isUnknown = frames.length > 0 && !isReport && frames.every(({ path }) => !path);
  const message = isUnknown
    ? 'None of the files that the text points to is indexed.'
    : doubts.filter(Boolean).join(' ');
  return message ? [{ kind: 'trace', message }] : [];
}

/** The lines that go before all ranked hits. */
function leadingOrigins(
  paste: Paste | undefined,
  frames: readonly LocatedFrame[],
  origins: readonly Origin[],
  filter: Filter,
): Origin[] {
  // The error that a trace ends in matters more than what was logged around it.
  const inTrace = origins.filter((one) =>
    frames.some(({ file, kind }) => file === one.file && (kind === 'location' || isException(one.row ?? ''))),
  );
  const thrown = origins.filter(({ row }) => inTrace.some((one) => one.row === row));
  if (paste?.isReport)
    return [
      ...origins.filter(({ row, share = 0 }) => row === paste.messages[0] && share >= PLAIN_WORDS.share),
      ...thrown,
    ];
  const { file, frame } =
    frames.find(({ file }) => file && admitsFile(filter, file) && file.content.doc.chunkCount > 0) ?? {};
  const innermost: Origin[] =
    file && frame?.line ? [{ kind: 'frame', file, startLine: frame.line, endLine: frame.line }] : [];
  return frame?.certainty === 'unsure' ? [...thrown, ...origins, ...innermost] : [...thrown, ...innermost, ...origins];
}

export async function pageOfText(
  context: SearchContext,
  query: Query,
  ranked: RankedQuery,
  params: SearchParams,
): Promise<TextPage> {
  const { paste, text } = query;
  const { filter, input } = ranked;
  const { offset, limit, without, mode } = params;
  const isPlainMessage = !paste && !query.like && mode !== 'meaning' && text.split(' ').length >= FEWEST_PLAIN_WORDS;
  const [frames, origins] = await timed(context, 'retrieve', async () => {
    const frames = await locateFrames(context, paste?.frames ?? []);
    const rows = without.includes('message') ? [] : (paste?.messages ?? (isPlainMessage ? [text] : []));
    const origins = await findMessages(context, rows, { filter, frames, keyword: paste ? undefined : input.keyword });
    const strings = origins.flatMap((one) => (one.kind === 'message' ? { ...one, row: one.row ?? '' } : []));
    return [withMessageLines(frames, strings), origins] as const;
  });
  const first = await matchesOf(context, leadingOrigins(paste, frames, origins, filter));
  const isBarePlace = paste?.frames.length === 1 && paste.messages.length === 0 && !paste.prose && first.length > 0;
  const isLong = paste && mode !== 'meaning' && (paste.prose !== '' || paste.code !== '' || frames.length > 1);
  const report =
    isLong && !isBarePlace ? await rankReport(context, { paste, input, filter, frames, origins, without }) : undefined;
  const isFree = ({ file, startLine, endLine }: ChunkMatch): boolean =>
    !first.some((one) => one.file === file && one.startLine <= endLine && startLine <= one.endLine);

  const strong =
    report?.matches.filter(({ score }, _, [best]) => params.weak || score >= best.score - WEAK_MARGIN) ?? [];
  const own = [...first, ...strong.filter(isFree)];
  const read = await timed(context, 'excerpts', () =>
    new ExcerptReader(context, undefined, 0).best(own, () => offset + limit),
  );
  const rest = {
    ...params,
    offset: Math.max(0, offset - own.length),
    limit: Math.max(0, Math.min(limit, offset + limit - own.length)),
  };
  const tail =
    isBarePlace || report?.matches.length || input.words.terms.length === 0
      ? NO_HITS
      : await pageOfRanked(context, { ...ranked, isFree }, rest);
  const found = frames.map(({ frame }) => frame);
  return {
    ...tail,
    passed: [...read.excerpts.slice(0, offset), ...tail.passed],
    excerpts: [...read.excerpts.slice(offset), ...tail.excerpts],
    rest: [...read.rest, ...tail.rest],
    hasWeak: tail.hasWeak || strong.length < (report?.matches.length ?? 0),
    closest: own.length > 0 ? undefined : tail.closest,
    ...(found.length > 0 && { frames: found }),
    terms: isBarePlace ? [] : report?.terms,
    notes: notesOnFrames(found, paste?.isReport ?? false),
  };
}
