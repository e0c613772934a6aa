/** What the piece of a query under the caret could become. */
import { LANGUAGES, languageOfPath } from '../../core/languages';
import { extensionOf } from '../../core/paths';
import { IS_VALUES } from '../../core/query/filters';
import { type FilterName, filterText, tokenise } from '../../core/query/tokens';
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
};

export interface Completion {
  text: string;
  help?: string;
  /** The whole query with it in place, and where the caret then goes. */
  query: string;
  caret: number;
}

function valuesFor(name: FilterName, typed: string, repos: readonly Repo[], paths: readonly string[]): string[] {
  if (name === 'repo') return repos.map((repo) => repo.name);
  if (name === 'rev') return repos.flatMap(({ ref }) => ref ?? []);
  if (name === 'is') return [...IS_VALUES];
  if (name === 'case') return ['yes', 'no'];
  if (name === 'lang') return [...paths.map(languageOfPath), ...Object.keys(LANGUAGES)];
  if (name === 'ext') return paths.map(extensionOf).filter(Boolean);
  if (name !== 'path') return [];
  // Up to the end of the folder that is being typed.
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
  const token = tokenise(query).find(({ end }) => end === caret);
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
    return Object.entries(FILTER_HELP).flatMap(([name, help]) =>
      typed.length > 1 && name.startsWith(typed) && name !== 'is' ? inPlace(`${name}:`, help) : [],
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
