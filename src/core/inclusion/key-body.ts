/** Finds the base64 lines of a key among the quotes, operators and comment marks that code puts around them. */

/** JSON writers and URLs may escape `/`, `+` and `=`. */
const DIGIT = String.raw`(?:[A-Za-z\d+/=]|\\/|(?:\\u00|%)[23][bdfBDF])`;
const LINE_END = String.raw`\\[nr]|%0[adAD]`;
/** Escaped line ends and tabs are matched outside the group, so that their letters are not read as base64. */
const BASE64_RUN = new RegExp(String.raw`${LINE_END}|\\t|(${DIGIT}+)`, 'g');
const SHORTEST_FULL_LINE = 40;
/** These limits are in characters. Headers can precede a key's first line, and code can join its lines. */
const LONGEST = { key: 65_536, headers: 400, gap: 160 };
const ONLY_LINES = /^(?=.*(\n|\\n))(?:[\w+/=\s-]|\\[nr])*$/s;
const SHORT_LINE = String.raw`${DIGIT}{3,}(?=\s*$|[\n"'\x60<]|${LINE_END})`;
const LAST_LINE = {
  beforeFooter: new RegExp(String.raw`(?<=[\s"'\x60>]|${LINE_END})${SHORT_LINE}`, 'g'),
  /** Without a footer, the last line must be the very next line or the next concatenated string. */
  alone: new RegExp(String.raw`(?<=^(?:\n[ \t]*|\\n|(?:\\n)?["'][\s+]*["']))${SHORT_LINE}`),
};

export const stars = ({ length }: string): string => '*'.repeat(length);

/** Hides the key that follows each match of `header`. */
export function hideKeysAfter(header: RegExp, text: string): string {
  const starts = [...text.matchAll(header)];
  let [hidden, done] = ['', 0];
  starts.forEach(({ 0: matched, index }, i) => {
    const from = index + matched.length;
    const rest = text.slice(from, Math.min(from + LONGEST.key, starts[i + 1]?.index ?? text.length));
    const next = /-{4,5} ?(BEGIN|END)[ %+]/.exec(rest);
    const body = rest.slice(0, next?.index);
    hidden += text.slice(done, from) + hideBody(body, next?.[1] === 'END');
    done = from + body.length;
  });
  return hidden + text.slice(done);
}

/** Code that parses keys contains the same header and footer, so only lines that look like base64 are hidden. */
function hideBody(body: string, hasFooter: boolean): string {
  if (hasFooter && ONLY_LINES.test(body))
    return body.replace(/\\[nr]|([^\s\\]+)/g, (all, line) => (line ? stars(line) : all));
  let [hidden, done] = ['', 0];
  for (const { 1: run = '', index } of body.matchAll(BASE64_RUN)) {
    if (index - done > (done === 0 ? LONGEST.headers : LONGEST.gap)) break;
    if (run.length < SHORTEST_FULL_LINE) continue;
    if (done === 0 && !startsKey(run, body.slice(0, index))) continue;
    hidden += body.slice(done, index) + stars(run);
    done = index + run.length;
  }
  if (done === 0) return body;
  const [near, far] = [body.slice(done, done + 2 * LONGEST.gap), body.slice(done + 2 * LONGEST.gap)];
  return hidden + near.replace(hasFooter && far === '' ? LAST_LINE.beforeFooter : LAST_LINE.alone, stars) + far;
}

/** Words can stand between the header and the key, so a run that follows some must also look random. */
function startsKey(run: string, before: string): boolean {
  const hasWords = /\w/.test(before.replace(new RegExp(LINE_END, 'g'), ''));
  return !hasWords || [/[A-Z]/, /[a-z]/, /\d/].every((kind) => kind.test(run));
}
