/** Reads the stack traces in a text. */
import { fileName } from '../paths';
import { FORMATS, type FrameFormat, type Printed } from './frame-formats';
import { type FunctionName, functionNameOf } from './function-names';

/** Only the ends of a longer row are read, which keeps the time linear in the text. */
const ROW_ENDS = { head: 400, tail: 200 };
const MAY_BE_FRAME = /\d|\(/;
/** Where a frame begins, in a trace whose line breaks were lost. */
const FRAME_START = /\s(?=File "|at (?:async |new )?[^\s(]{1,200}(?: ?\(|:\d+:\d)|#\d+ |from \S{1,200}:\d)/g;
const PYTHON_HEADING = /most recent call|^_{3,} .* _{3,}$|^During handling of|was the direct cause of/;
const OTHER_HEADING =
  /Caused by|Suppressed:|\[cause\]|goroutine \d|backtrace:|by thread|a block of size|was alloc'd at|(?:Error|Exception):/;
const CAUSE = /Caused by|\[cause\]/;

export interface TraceFrame extends FunctionName {
  text: string;
  kind: FrameFormat['kind'];
  /** With forward slashes, and without a URL's scheme or query. */
  path?: string;
  line?: number;
  column?: number;
  source?: string;
  excerpt?: string;
  parameters?: string;
  /** The names by which its line may call the next frame inwards. Undefined for the innermost frame. */
  callees?: string[];
  /** On the JVM, it has the same method as the next frame inwards, and so may be code that the compiler made. */
  mayBeBridge?: boolean;
}

export interface Traces {
  /** Innermost first. Of chained traces, the root cause comes first. */
  frames: TraceFrame[];
  /** The rows that are neither a frame nor a frame's code. */
  otherRows: string[];
}

type Read = Printed & Pick<TraceFrame, 'text' | 'kind'>;

interface Trace {
  frames: Read[];
  /** The row that introduces it. */
  heading: string;
}

const shortened = (row: string): string =>
  row.length > ROW_ENDS.head + ROW_ENDS.tail ? `${row.slice(0, ROW_ENDS.head)} ${row.slice(-ROW_ENDS.tail)}` : row;

function splitAtFrames(row: string): string[] {
  const pieces = row.split(FRAME_START);
  return pieces.length > 2 ? pieces.map((piece) => piece.trimEnd()) : [row];
}

function frameAt(rows: readonly string[], at: number): Read | undefined {
  const row = rows[at];
  if (!MAY_BE_FRAME.test(row)) return undefined;
  for (const { kind, pattern, read = (found: Printed): Printed => found } of FORMATS) {
    const match = pattern.exec(row);
    const found = match && read({ ...match.groups }, (offset) => rows[at + offset] ?? '', match.index);
    if (!found) continue;
    const whole =
      kind === 'go' && !match.groups?.name
        ? [rows[at - 1], row]
        : kind === 'rust' && found.path
          ? [row, rows[at + 1]]
          : [row];
    return { ...found, kind, text: whole.map((one) => one.trim()).join('\n') };
  }
  return undefined;
}

export function readTraces(given: readonly string[]): Traces {
  const whole = given.flatMap(splitAtFrames);
  const rows = whole.map(shortened);
  const traces: Trace[] = [];
  const otherRows: string[] = [];
  let heading: string | undefined = '';
  for (let at = 0; at < rows.length; at++) {
    const frame = frameAt(rows, at);
    if (frame?.kind === 'go' && frame.text.includes('\n')) otherRows.pop();
    // A logger's or a compiler's row has a message beside its place, and so has the first row of a trace in Ruby or PHP.
    if (!frame || frame.kind === 'location' || /': |Uncaught /.test(rows[at])) otherRows.push(whole[at]);
    if (!frame) {
      // pytest shows the error, and the source around each frame, within one trace.
      const isInPython = heading === undefined && traces.at(-1)?.frames[0].kind === 'python';
      if (
        PYTHON_HEADING.test(rows[at]) ||
        (!isInPython && OTHER_HEADING.test(rows[at]) && !PYTHON_HEADING.test(heading ?? ''))
      )
        heading = rows[at];
      continue;
    }
    if (heading !== undefined || traces.at(-1)?.frames[0].kind !== frame.kind)
      traces.push({ frames: [], heading: heading ?? '' });
    (traces.at(-1) as Trace).frames.push(frame);
    heading = undefined;
    if ((frame.kind === 'rust' && frame.path) || (frame.source && rows[at + 1]?.endsWith(frame.source))) at++;
  }
  return { frames: withoutRepeats(rootCausesFirst(traces).flatMap(framesOf)), otherRows };
}

/** Python, .NET and PHP print a root cause first, whereas the JVM and Node append it. */
function rootCausesFirst(traces: readonly Trace[]): Trace[] {
  const chains: Trace[][] = [];
  for (const trace of traces) {
    if (CAUSE.test(trace.heading) && chains.length > 0) chains[chains.length - 1].push(trace);
    else chains.push([trace]);
  }
  return chains.flatMap((chain) => chain.reverse());
}

function framesOf({ frames, heading }: Trace): TraceFrame[] {
  const isOutermostFirst =
    /most recent call last/.test(heading) || (frames[0].kind === 'python' && !/most recent call first/.test(heading));
  const inOrder = isOutermostFirst ? frames.toReversed() : frames;
  // PHP names the function that a frame calls, so the next frame outwards names the one that it is in.
  const names = inOrder.map(({ name }, i) => functionNameOf(name ?? inOrder[i + 1]?.callee ?? ''));
  return inOrder.map(({ text, kind, path, line, column, source, excerpt, parameters, callee }, i) => {
    const inner = callee ? functionNameOf(callee) : kind === 'location' ? undefined : names[i - 1];
    const isConstructor = /^(?:__init__|__construct|initialize|constructor)$/.test(inner?.name ?? '');
    const callees = inner && [inner.name, inOrder[i - 1]?.alias, isConstructor && inner.qualifiers.at(-1)];
    // Ruby gives a function that is written in C the place of its caller.
    let own = i;
    while (kind === 'ruby' && inOrder[own + 1]?.line === line && inOrder[own + 1].path === path && own < i + 3) own++;
    return {
      ...names[own],
      mayBeBridge: kind === 'jvm' && inOrder[i - 1]?.name === inOrder[i].name,
      text,
      kind,
      path: path && tidyFramePath(path),
      line: Number(line) || undefined,
      column: Number(column) || undefined,
      source: source || undefined,
      excerpt,
      parameters,
      callees:
        own > i
          ? [names[own - 1].name ?? []].flat()
          : inner?.isClosure
            ? []
            : callees?.filter((name): name is string => Boolean(name)),
    };
  });
}

function tidyFramePath(printed: string): string {
  const path = printed.replace(/^.*\), |\?.*/g, '').replaceAll('\\', '/');
  if (!path.includes('://')) return path;
  // In a URL, a space in a path is encoded.
  return path
    .replace(/^.*:\/\/[^/]*/, '')
    .replace(/%([2-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** A heading or a summary often repeats the place of a frame, and sometimes adds its code. */
function withoutRepeats(frames: readonly TraceFrame[]): TraceFrame[] {
  const placeOf = ({ path = '', line }: TraceFrame): string => `${fileName(path)}:${line}`;
  const inTraces = new Map(frames.filter(({ kind }) => kind !== 'location').map((frame) => [placeOf(frame), frame]));
  const seen = new Set<string>();
  return frames.filter((frame) => {
    if (frame.kind !== 'location') return true;
    const same = inTraces.get(placeOf(frame));
    if (same) same.source ??= frame.source;
    return !same && seen.size < seen.add(`${frame.path}:${frame.line}`).size;
  });
}
