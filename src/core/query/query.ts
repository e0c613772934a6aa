/** Reads a query into words to rank by and conditions to obey. docs/query-language.md is its manual. */
import { groupBy } from '../collections';
import { identifiersIn } from '../keyword/terms';
import { languageNamed } from '../languages';
import { type Paste, readPaste } from '../paste/paste';
import { type Condition, conditionsIn, type Expression, failClosed, isInvalid, join, negate } from './expression';
import { IS_VALUES } from './filters';
import { type Pattern, phrasePattern, regexPattern } from './pattern';
import { LONGEST, type ReadAs, readingOf } from './reading';
import { type FilterName, historyTypeIn, type Token, tokenise } from './tokens';

/** A file or a commit has only one of these, so two of a kind can only mean "either". */
const SINGLE_VALUED: readonly FilterName[] = ['repo', 'rev', 'lang', 'ext', 'author'];
/** These filters configure the whole query, and are not conditions on files. */
const SETTINGS: readonly FilterName[] = ['case', 'like', 'type'];

export interface Query {
  readAs: ReadAs;
  /** What was read as text. Its title is then `text`. */
  paste?: Paste;
  /** The words that are ranked. */
  text: string;
  /** The conditions that a file must meet. */
  expression: Expression;
  /** The place that `like:` names. */
  like: string | undefined;
  /** If set, commit messages or diffs are searched instead of the code. */
  type?: 'commit' | 'diff';
  notices: string[];
}

/** Plain words are used for ranking. If negated or ORed with a condition, they become the phrases `asPhrases`. */
interface Words {
  name: 'words';
  text: string;
  asPhrases: Expression;
}

/** Pieces that must all hold. */
type Conjunction = (Expression | Words)[];

const textOf = (pieces: Conjunction): string =>
  pieces.flatMap((piece) => (piece.name === 'words' ? piece.text : [])).join(' ');

/** Only the start of an input past the limit is read. The service refuses such an input before it searches. */
export function parseQuery(typed: string, readAs?: ReadAs): Query {
  const reading = readingOf(typed, readAs);
  const query = parseSyntax(reading.syntax);
  if (reading.readAs === 'query') return query;
  const paste = readPaste(reading.text.slice(0, LONGEST.text));
  const text = [paste.title, paste.frames[0]?.text, paste.prose, paste.code].find(
    (one) => one && identifiersIn(one).length > 0,
  );
  return { ...query, readAs: 'text', paste, text: text?.slice(0, LONGEST.query) ?? '' };
}

/** A text of a few tokens, such as `-Wall`, is best found as it stands. Undefined for any other text. */
export function asVerbatim(query: Query, typed: string, readAs?: ReadAs): Query | undefined {
  const text = readingOf(typed, readAs).text.trim();
  if (!query.paste || query.paste.frames.length > 0 || !/^\S{1,200}(?: -\S{1,200}){0,3}$/.test(text)) return undefined;
  const phrase: Condition = { name: 'text', pattern: phrasePattern(text, true) };
  return { ...query, paste: undefined, text: '', expression: join('and', [query.expression, phrase]) };
}

export function parseSyntax(typed: string): Query {
  const tokens = tokenise(typed.slice(0, LONGEST.query));
  const setting = (name: FilterName): string | undefined =>
    tokens.findLast((token) => token.kind === 'filter' && token.name === name && !token.negated)?.value;
  const parser = new Parser(tokens, /^(yes|true)$/i.test(setting('case') ?? ''));
  if (tokens.length > 0 && tokens.every(({ kind, negated }) => kind === 'word' && negated))
    parser.notices.add(
      `These are the files without “${tokens[0].value}”. To find the dash too, write "-${tokens[0].value}".`,
    );
  const pieces = tokens.every(({ kind }) => kind === 'or')
    ? tokens.map(({ value }) => parser.word(value))
    : parser.conjunction();
  const text = textOf(pieces);
  const type = historyTypeIn(tokens);
  // Text such as `=>` has no terms to rank by, and diffs are not ranked, so both are matched as a phrase.
  const isLiteral = text !== '' && (type === 'diff' || identifiersIn(text).length === 0);
  const conditions = [...pieces.filter((piece) => piece.name !== 'words'), ...(isLiteral ? [parser.word(text)] : [])];
  const query: Query = {
    readAs: 'query',
    text: isLiteral ? '' : text,
    expression: failClosed(parser.all(conditions), isInvalid),
    like: setting('like') || undefined,
    ...(type && { type }),
    notices: [...parser.notices],
  };
  if (!type || !query.like) return query;
  query.notices.push(`like:${query.like} is about the code as it is now, so no commit meets it.`);
  return matchingNothing(query);
}

/** OR binds more tightly than the implicit AND between neighbours. */
class Parser {
  readonly notices = new Set<string>();
  readonly #tokens: Token[];
  readonly #matchCase: boolean;
  /** How many negations enclose the token that is being read. */
  #negations = 0;

  constructor(tokens: readonly Token[], matchCase: boolean) {
    this.#tokens = tokens.filter(({ kind }) => kind !== 'and');
    this.#matchCase = matchCase;
  }

  /** Parses up to a closing bracket or the end of the query. */
  conjunction(): Conjunction {
    const groups: Conjunction[][] = [];
    for (let isJoined = false; this.#tokens.length > 0 && this.#tokens[0].kind !== 'close'; ) {
      const isOr = this.#tokens[0].kind === 'or';
      if (isOr) this.#tokens.shift();
      else if (isJoined && groups.length > 0) groups[groups.length - 1].push(this.#operand());
      else groups.push([this.#operand()]);
      isJoined = isOr;
    }
    return groups.flatMap((group): Conjunction[number] | Conjunction => {
      const alternatives = group.filter(({ length }) => length > 0);
      const pieces = alternatives.flat();
      if (alternatives.length < 2) return pieces;
      const either = join(
        'or',
        alternatives.map((alternative) => this.all(alternative)),
      );
      return pieces.every(({ name }) => name === 'words')
        ? { name: 'words', text: textOf(pieces), asPhrases: either }
        : either;
    });
  }

  all(pieces: Conjunction): Expression {
    const kindOf = (operand: Expression): unknown =>
      SINGLE_VALUED.find((kind) =>
        (operand.name === 'or' ? operand.operands : [operand]).every(({ name }) => name === kind),
      ) ?? operand;
    const operands = pieces.map((piece) => (piece.name === 'words' ? piece.asPhrases : piece));
    return join(
      'and',
      [...groupBy(operands, kindOf).values()].map((same) => join('or', same)),
    );
  }

  word(text: string): Words {
    return { name: 'words', text, asPhrases: this.#phrase(text) };
  }

  #operand(): Conjunction {
    const token = this.#tokens.shift() as Token;
    const isNegated = token.negated || token.kind === 'not';
    if (isNegated) this.#negations++;
    const pieces = token.kind === 'not' ? this.#operand() : token.kind === 'open' ? this.#group() : this.#piece(token);
    if (isNegated) this.#negations--;
    return isNegated && pieces.length > 0 ? [negate(this.all(pieces))] : pieces;
  }

  #group(): Conjunction {
    const pieces = this.conjunction();
    if (!this.#tokens.shift()) this.notices.add('A bracket is not closed, so it groups the rest of the query.');
    return pieces;
  }

  #piece(token: Token): Conjunction {
    const { value } = token;
    if (token.kind === 'word' && token.mistake) this.notices.add(token.mistake);
    if (value === '') return [];
    if (token.kind === 'filter') return this.#filter(token);
    if (token.kind === 'phrase') return [this.#phrase(value)];
    if (token.kind !== 'regex') return [this.word(value)];
    if (token.flags.includes('x'))
      this.notices.add(`The flag x is not supported, so the spaces in /${value}/ are matched literally.`);
    try {
      return [{ name: 'text', pattern: regexPattern(value, token.flags, this.#matchCase) }];
    } catch (error) {
      const why = (error as Error).message.split(': ').at(-1);
      this.notices.add(`/${value}/ is not a valid regex (${why}), so it was searched as text.`);
      return [this.word(value)];
    }
  }

  #phrase(text: string): Condition {
    return { name: 'text', pattern: phrasePattern(text, this.#matchCase) };
  }

  #filter({ name, value }: Token & { kind: 'filter' }): Condition[] {
    const problem = problemWith(name, value, this.#negations > 0);
    if (problem) this.notices.add(problem);
    if (name === 'path' && /\||\.\+|\\[^.]|\$\/$/.test(value))
      this.notices.add(`path:${value} was read as text or a glob, with / between folders. It cannot be a regex.`);
    if (/^\([^)]*$/.test(value))
      this.notices.add(`${name}:${value} was read as one value. For either of two, write (${name}:a OR ${name}:b).`);
    if (problem) return [{ name, value, isInvalid: true }];
    return SETTINGS.includes(name) ? [] : [{ name, value }];
  }
}

/** Returns a notice if the filter is invalid. */
function problemWith(name: FilterName, value: string, isNegated: boolean): string | undefined {
  const isOneOf = (known: readonly string[]): boolean => known.includes(value.toLowerCase());
  const unknown = (known: string): string => `${name}:${value} matches nothing. It can be ${known}.`;
  if (isNegated && SETTINGS.includes(name))
    return `-${name}:${value} matches nothing, since ${name}: cannot be negated.`;
  if (name === 'is' && !isOneOf(IS_VALUES)) return unknown(IS_VALUES.join(', '));
  if (name === 'case' && !isOneOf(['yes', 'true', 'no', 'false'])) return unknown('yes or no');
  if (name === 'type' && !isOneOf(['commit', 'diff'])) return unknown('commit or diff');
  if (name === 'lang' && !languageNamed(value)) return `No language is called “${value}”. Try ext:${value}.`;
  return undefined;
}

/** Makes the query match nothing. This is for a `like:` that cannot be resolved to any code. */
export function matchingNothing(query: Query): Query {
  const like: Condition = { name: 'like', value: query.like ?? '', isInvalid: true };
  return { ...query, expression: join('and', [query.expression, like]) };
}

/** Returns the phrases and regexes that are not negated. Their matching lines are the hits. */
export function soughtPatterns({ expression }: Query): Pattern[] {
  return conditionsIn(expression, { sought: true }).flatMap((one) => (one.name === 'text' ? [one.pattern] : []));
}

export function valuesOf({ expression }: Query, name: FilterName): string[] {
  return conditionsIn(expression, { sought: true }).flatMap((one) => (one.name === name ? [one.value] : []));
}
