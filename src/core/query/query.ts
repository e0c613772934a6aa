/** Reads a query into words to rank by and constraints to obey. docs/query-language.md is its manual. */
import { groupBy } from '../collections';
import { identifiersIn } from '../keyword/terms';
import { languageNamed } from '../languages';
import { IS_VALUES } from './filters';
import { type Pattern, phrasePattern, regexPattern } from './pattern';
import { type FilterName, type Token, tokenise } from './tokens';

const LONGEST_QUERY = 2000;
/** A file has only one of these, so two of a kind can only mean "either". */
const SINGLE_VALUED: readonly FilterName[] = ['repo', 'rev', 'lang', 'ext'];

export type Condition = { negated: boolean } & (
  | { name: FilterName; value: string }
  | { name: 'text'; pattern: Pattern }
);

export interface Query {
  /** The words that are ranked. */
  text: string;
  /** A file must meet one condition of every clause. */
  clauses: Condition[][];
  /** The place that `like:` names. */
  like: string | undefined;
  notices: string[];
}

export function parseQuery(typed: string): Query {
  const notices =
    typed.length > LONGEST_QUERY ? [`Only the first ${LONGEST_QUERY} characters of the query were searched.`] : [];
  const tokens = tokenise(typed.slice(0, LONGEST_QUERY));
  const setting = (name: FilterName): string | undefined =>
    tokens.findLast((token) => token.kind === 'filter' && token.name === name && !token.negated)?.value;
  const matchCase = /^(yes|true)$/i.test(setting('case') ?? '');
  const asText = (value: string, negated: boolean): Condition => ({
    name: 'text',
    negated,
    pattern: phrasePattern(value, matchCase),
  });

  /** A condition, text to rank by, or nothing. */
  const read = (token: Token): Condition | string | undefined => {
    const { value, negated } = token;
    if (token.kind === 'word') {
      if (token.mistake) notices.push(token.mistake);
      return negated ? asText(value, true) : value;
    }
    if (value === '') return undefined;
    if (token.kind === 'filter') return readFilter(token, notices);
    if (token.kind === 'phrase') return asText(value, negated);
    try {
      return { name: 'text', negated, pattern: regexPattern(value, matchCase) };
    } catch (error) {
      notices.push(
        `/${value}/ is not a valid regex (${(error as Error).message.split(': ').at(-1)}), so it was searched as text.`,
      );
      return negated ? asText(value, true) : value;
    }
  };

  const words: string[] = [];
  const clauses: Condition[][] = [];
  for (const alternatives of joinedByOr(tokens)) {
    const pieces = alternatives.flatMap((token) => read(token) ?? []);
    if (pieces.every((piece) => typeof piece === 'string')) words.push(...pieces);
    else clauses.push(pieces.map((piece) => (typeof piece === 'string' ? asText(piece, false) : piece)));
  }
  const text = words.join(' ');
  // Nothing in `=>` can be ranked, but it can be found.
  const isPunctuation = text !== '' && identifiersIn(text).length === 0;
  if (isPunctuation) clauses.push([asText(text, false)]);
  return {
    text: isPunctuation ? '' : text,
    clauses: joinRepeats(clauses),
    like: setting('like') || undefined,
    notices: [...new Set(notices)],
  };
}

function readFilter({ name, value, negated }: Token & { kind: 'filter' }, notices: string[]): Condition | undefined {
  if (name === 'case' || name === 'like') {
    if (negated) notices.push(`-${name}:${value} was left out, since ${name}: cannot be negated.`);
    return undefined;
  }
  if (name === 'lang' && !languageNamed(value)) notices.push(`No language is called “${value}”. Try ext:${value}.`);
  if (name === 'is' && !IS_VALUES.some((known) => known === value.toLowerCase())) {
    notices.push(`is:${value} was left out. It can be ${IS_VALUES.join(', ')}.`);
    return undefined;
  }
  return { name, value, negated };
}

/** `OR` joins the two pieces beside it. */
function joinedByOr(tokens: readonly Token[]): Token[][] {
  if (tokens.every(({ kind }) => kind === 'or')) return tokens.map((token) => [{ ...token, kind: 'word' }]);
  const groups: Token[][] = [];
  tokens.forEach((token, i) => {
    if (token.kind === 'or') return;
    if (tokens[i - 1]?.kind === 'or' && groups.length > 0) groups[groups.length - 1].push(token);
    else groups.push([token]);
  });
  return groups;
}

function joinRepeats(clauses: readonly Condition[][]): Condition[][] {
  const kindOf = (clause: Condition[]): unknown =>
    SINGLE_VALUED.find((name) => clause.every((condition) => condition.name === name && !condition.negated)) ?? clause;
  return [...groupBy(clauses, kindOf).values()].map((same) => same.flat());
}

/** The patterns whose lines are hits. */
export function soughtPatterns({ clauses }: Query): Pattern[] {
  return clauses
    .flat()
    .flatMap((condition) => (condition.name === 'text' && !condition.negated ? [condition.pattern] : []));
}

export function valuesOf({ clauses }: Query, name: FilterName): string[] {
  return clauses
    .flat()
    .flatMap((condition) => (condition.name === name && !condition.negated ? [condition.value] : []));
}
