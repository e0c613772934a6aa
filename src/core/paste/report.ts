/** What a report says about the code that it concerns: its terms by field, and the names and paths that it gives. */
import { remembered } from '../collections';
import { identifiersIn, partsOf, queryTermsOf, wholeName } from '../keyword/terms';
import { isStopWord } from '../query/words';
import type { Paste } from './paste';

export const FIELDS = ['title', 'prose', 'code'] as const;
export type Field = (typeof FIELDS)[number];

/** Each term costs a read, so of a long text only the most frequent are used. */
const MOST = { terms: 250, names: 60, paths: 200 };
const URL = /\bhttps?:\/\/\S+/g;

const CODE_LIKE = /`[^`\n]{1,100}`|(?<![\w.])\w*(?:\.[a-zA-Z_]\w*)+/g;
const isCompound = (word: string): boolean => word.includes('_') || partsOf(word).length > 1;

export interface Report {
  /** Each term's weight in each field, which is 1 + log(count), or 0. */
  terms: Map<string, Record<Field, number>>;
  /** Whole names, by where they stand out: in the title, written as code, or called. */
  names: Record<'title' | 'quoted' | 'called', Set<string>>;
  /** Paths and dotted module names, in lower case, with slashes and without an extension. */
  paths: string[];
}

/** A stop word is a name too where code is quoted, as in `xr.where`. */
function namesIn(...pieces: (string[] | null)[]): Set<string> {
  const names = new Set(
    pieces
      .flatMap((piece) => piece ?? [])
      .flatMap(identifiersIn)
      .map(wholeName),
  );
  return new Set([...names].filter((name) => /^\D./.test(name)).slice(0, MOST.names));
}

export function readReport(paste: Paste): Report {
  const counts = new Map<string, Record<Field, number>>();
  for (const field of FIELDS)
    for (const word of identifiersIn(paste[field].replace(URL, ' ')))
      if (!isStopWord(word) && !/^\d/.test(word))
        for (const term of queryTermsOf(word))
          if (!/^\d+$|^[a-z]$/.test(term)) remembered(counts, term, () => ({ title: 0, prose: 0, code: 0 }))[field]++;
  const priority = ({ title, prose, code }: Record<Field, number>): number => 1000 * title + 2 * prose + code;
  const damped = (count: number): number => count && 1 + Math.log(count);
  const terms = [...counts]
    .sort(([, a], [, b]) => priority(b) - priority(a))
    .slice(0, MOST.terms)
    .map(
      ([term, { title, prose, code }]) =>
        [term, { title: damped(title), prose: damped(prose), code: damped(code) }] as const,
    );
  const prose = `${paste.title}\n${paste.prose}`.replace(URL, ' ');
  const whole = FIELDS.map((field) => paste[field]).join('\n');
  const paths = (whole.match(/(?<![\w./\\-])[\w./\\-]+/g) ?? [])
    .filter((token) => /[a-z_][./\\]+[a-z_]/i.test(token))
    .map((token) => token.toLowerCase().replace(/[.\\]/g, '/'));
  return {
    terms: new Map(terms),
    names: {
      title: namesIn(identifiersIn(paste.title).filter((word) => !isStopWord(word))),
      quoted: namesIn(prose.match(CODE_LIKE), identifiersIn(prose).filter(isCompound)),
      called: namesIn(whole.match(/(?<!\w)\w+(?=\()/g)),
    },
    paths: [...new Set(paths)].slice(0, MOST.paths),
  };
}
