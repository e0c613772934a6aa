/** Suggests completions for the query token that ends at the caret. */
import { LANGUAGES, languageOfPath } from '../../core/languages';
import { extensionOf } from '../../core/paths';
import { IS_VALUES } from '../../core/query/filters';
import { type FilterName, filterText, historyTypeIn, isHistoryFilter, tokenise } from '../../core/query/tokens';
import type { Repo } from '../../engine/api';

const SHOWN = 8;

export const FILTER_HELP: Record<FilterName, string> = {
  repo: 'in one repo',
  rev: 'in a branch or tag',
  path: 'a part of the path, or a glob',
  lang: 'in one language',
  ext: 'with this extension',
  symbol: 'where this name is defined',
  is: 'tests, docs or changed files',
  case: 'phrases and regexes match case',
  like: 'code similar to path:10-20',
  changed: 'in the files that differ from a branch',
  type: 'commit or diff, to search the history',
  author: 'commits by a name or an address',
  after: 'commits from a date on: 2024-05, 2w',
  before: 'commits before a date',
};

export interface Completion {
  text: string;
  help?: string;
  /** The typed text may be an ordinary word, so the arrow keys move to the hits instead of the completions. */
  isGuess?: boolean;
  /** The whole query after this completion, and the caret's new position. */
  query: string;
  caret: number;
}

function valuesFor(name: FilterName, typed: string, repos: readonly Repo[], paths: readonly string[]): string[] {
  if (name === 'repo') return repos.map((repo) => repo.name);
  if (name === 'rev') return repos.flatMap(({ ref }) => ref ?? []);
  if (name === 'type') return ['commit', 'diff'];
  if (name === 'is') return [...IS_VALUES];
  if (name === 'case') return ['yes', 'no'];
  if (name === 'lang') return [...paths.map(languageOfPath), ...Object.keys(LANGUAGES)];
  if (name === 'ext') return paths.map(extensionOf).filter(Boolean);
  if (name !== 'path') return [];
  // A path is completed only to the end of the folder that is being typed.
  return paths.flatMap((path) => {
    const at = path.toLowerCase().indexOf(typed);
    return at < 0 ? [] : path.slice(0, path.indexOf('/', at + typed.length) + 1 || undefined);
  });
}

export function completionsAt(
  query: string,
  caret: number,
  repos: readonly Repo[],
  paths: readonly string[],
): Completion[] {
  const tokens = tokenise(query);
  const token = tokens.find(({ end }) => end === caret);
  if (!token) return [];
  const typed = token.value.toLowerCase();
  const inPlace = (text: string, help?: string): Completion => {
    const before = `${query.slice(0, token.start)}${token.negated ? '-' : ''}${text}${/[:/]$/.test(text) ? '' : ' '}`;
    return {
      text,
      help,
      query:
        before +
        query
          .slice(caret)
          .trimStart()
          .replace(/^(?=.)/, before.endsWith(' ') ? '' : ' '),
      caret: before.length,
    };
  };
  if (token.kind === 'word') {
    const isHistory = historyTypeIn(tokens) !== undefined;
    const starts = Object.entries(FILTER_HELP).flatMap(([name, help]) => {
      if (name === 'type')
        return isHistory
          ? []
          : [
              ['type:commit', 'search commit messages'],
              ['type:diff', 'commits that added or removed text'],
            ];
      return name === 'is' || (isHistoryFilter(name) && !isHistory) ? [] : [[`${name}:`, help]];
    });
    // `type` is a common word, so it is completed only from its colon on.
    const isWanted = (text: string): boolean =>
      text.startsWith(typed) && typed.length > (text.startsWith('type:') ? 4 : 1);
    return starts.flatMap(([text, help]) =>
      isWanted(text) ? { ...inPlace(text, help), isGuess: !typed.includes(':') } : [],
    );
  }
  if (token.kind !== 'filter') return [];
  const values = [...new Set(valuesFor(token.name, typed, repos, paths))].filter((value) =>
    value.toLowerCase().includes(typed),
  );
  if (values.some((value) => value.toLowerCase() === typed) && !typed.endsWith('/')) return [];
  return values
    .sort((a, b) => Number(b.toLowerCase().startsWith(typed)) - Number(a.toLowerCase().startsWith(typed)))
    .slice(0, SHOWN)
    .map((value) => inPlace(filterText(token.name, value)));
}
