import { Lines } from '../../core/chunking/lines';
import { joinOverlapping, type Span } from '../../core/keyword/highlight';
import { Matcher } from '../../core/query/matcher';
import { type Query, soughtPatterns } from '../../core/query/query';
import type { Needs } from './context';

const BACKTRACK_MS = 500;

/** Where the query's phrases and regexes match. Its words and filters play no part. */
export async function spansInText(
  { regexWorkers }: Needs<'regexWorkers'>,
  query: Query,
  text: string,
): Promise<Span[]> {
  const rows = new Lines(text);
  const spans: Span[] = [];
  for (const pattern of soughtPatterns(query)) {
    const matcher = new Matcher(pattern);
    const { lines } = await matcher.match([text], regexWorkers, { backtrackMs: BACKTRACK_MS });
    for (const [line, known] of lines[0])
      for (const [start, end] of known ?? matcher.spansIn(rows.row(line - 1)))
        if (start < end) spans.push([rows.start(line - 1) + start, rows.start(line - 1) + end]);
  }
  return joinOverlapping(spans);
}
