/** Recognises private keys by their content: a file that is one, and one that is pasted into other text. */
import type { Literals } from '../ngram/trigrams';

const PEM_HEADER = /-{4,5} ?BEGIN [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)? ?-{4,5}/;
const PUTTY_HEADER = /Private-Lines: \d+/;
/** A whole PEM file in base64, as kubeconfigs and Kubernetes secrets hold it. It may be a certificate. */
const ENCODED_PEM = /(?=(LS0tLS1CRUdJTi[A-Za-z\d+/]{46}))/;
const KEY_START = new RegExp([PEM_HEADER, PUTTY_HEADER, ENCODED_PEM].map(({ source }) => source).join('|'), 'g');
const AGE_KEY = /(?<=AGE-SECRET-KEY-1)[A-Z\d]{58}/g;

const MARKS = ['PRIVATE KEY', 'Private-Lines: ', 'LS0tLS1CRUdJTi', 'AGE-SECRET-KEY-1'];
/** A text that has none of these has no key. */
export const KEY_LITERALS: Literals = { any: MARKS };

/** JSON writers may escape `/`, `+` and `=`. */
const DIGIT = String.raw`(?:[A-Za-z\d+/=]|\\/|\\u00[23][bdfBDF])`;
/** The escapes of line ends are matched only to be passed over. */
const BASE64_RUN = new RegExp(String.raw`\\[nrt]|(${DIGIT}+)`, 'g');
const SHORTEST_FULL_LINE = 40;
/** In characters. Before its first line a key can have headers, and between lines the code that joins them. */
const LONGEST = { key: 65_536, headers: 400, gap: 160 };
const ONLY_LINES = /^(?=.*(\n|\\n))(?:[\w+/=\s-]|\\[nr])*$/s;
const LAST_LINE = new RegExp(String.raw`(?<=[\s"'\x60>]|\\n)${DIGIT}{3,}(?=\s*$|[\n"'\x60<]|\\[nr])`, 'g');

const stars = ({ length }: string): string => '*'.repeat(length);
const mayHoldKey = (text: string): boolean => MARKS.some((mark) => text.includes(mark));

/** `start` is the beginning of the file. Comments and certificates can come before the key. */
export function isKeyFile(start: string): boolean {
  if (!mayHoldKey(start)) return false;
  const [first = ''] = start.match(/^(?!#)\S.*/m) ?? [];
  if (/^(PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1)/.test(first)) return true;
  return /^(-{4,5} ?BEGIN |Bag Attributes)/.test(first) && new RegExp(`^${PEM_HEADER.source}`, 'm').test(start);
}

/** Puts an asterisk for each character of a key, so that every line and column stays where it is. */
export function hideKeys(text: string): string {
  if (!mayHoldKey(text)) return text;
  const starts = [...text.matchAll(KEY_START)].filter(([, encoded]) => !encoded || PEM_HEADER.test(atob(encoded)));
  let [hidden, done] = ['', 0];
  starts.forEach(({ 0: header, index }, i) => {
    const from = index + header.length;
    const rest = text.slice(from, Math.min(from + LONGEST.key, starts[i + 1]?.index ?? text.length));
    const next = /-{4,5} ?(BEGIN|END) /.exec(rest);
    const body = rest.slice(0, next?.index);
    hidden += text.slice(done, from) + hideBody(body, next?.[1] === 'END');
    done = from + body.length;
  });
  return (hidden + text.slice(done)).replace(AGE_KEY, stars);
}

/** Code that reads keys has the same first and last line as a key, so only what looks like base64 lines is hidden. */
function hideBody(body: string, isClosed: boolean): string {
  if (isClosed && ONLY_LINES.test(body))
    return body.replace(/\\[nr]|([^\s\\]+)/g, (all, line) => (line ? stars(line) : all));
  let [hidden, done] = ['', 0];
  for (const { 1: run = '', index } of body.matchAll(BASE64_RUN)) {
    if (index - done > (done === 0 ? LONGEST.headers : LONGEST.gap)) break;
    if (run.length < SHORTEST_FULL_LINE) continue;
    if (done === 0 && !startsKey(run, body.slice(0, index))) continue;
    hidden += body.slice(done, index) + stars(run);
    done = index + run.length;
  }
  const rest = body.slice(done);
  return hidden + (isClosed && done > 0 && rest.length <= 2 * LONGEST.gap ? rest.replace(LAST_LINE, stars) : rest);
}

/** Words can stand between the header and the key, so a run that follows some must also look random. */
function startsKey(run: string, before: string): boolean {
  return !/\w/.test(before.replace(/\\[nr]/g, '')) || [/[A-Z]/, /[a-z]/, /\d/].every((kind) => kind.test(run));
}
