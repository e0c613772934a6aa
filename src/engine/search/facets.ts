import { groupBy } from '../../core/collections';
import { LANGUAGES } from '../../core/languages';
import { compareText, folderOf, isWithin } from '../../core/paths';
import { filterText } from '../../core/query/tokens';
import type { CorpusFile } from '../../core/rank/corpus';
import type { Facet, SearchResult } from '../api';
import type { RepoRecord } from '../storage/records';

const SHOWN = 6;

/** `files` has an entry for each hit. */
export function facetsOf(files: readonly CorpusFile[], repos: readonly RepoRecord[]): SearchResult['facets'] {
  const count = <K extends string>(
    keyOf: (file: CorpusFile) => K | undefined,
    describe: (key: K) => Omit<Facet, 'count'>,
  ): Facet[] =>
    [...groupBy(files, keyOf)]
      .flatMap(([key, inside]) => (key ? [{ ...describe(key), count: inside.length }] : []))
      .sort((a, b) => b.count - a.count || compareText(a.label, b.label))
      .slice(0, SHOWN);

  // Folder facets are one level below the folder that all hits share, so that a click always narrows.
  let shared = folderOf(files[0]?.path ?? '');
  for (const { path } of files) while (!isWithin(path, shared)) shared = folderOf(shared);
  const names = new Map(repos.map(({ id, name }) => [id, name]));
  // `repo:app` also matches team/app, and `lang:typescript` TSX. Those have their own facets, so filters exclude them.
  const withoutLonger = (name: string): string[] =>
    [...new Set(names.values())]
      .filter((other) => other.endsWith(`/${name}`))
      .map((other) => `-${filterText('repo', other)}`);
  const hasTsx = files.some(({ content }) => content.doc.language === 'tsx');
  return {
    repos: count(
      ({ repoId }) => names.get(repoId),
      (name) => ({ label: name, filter: [filterText('repo', name), ...withoutLonger(name)].join(' ') }),
    ),
    languages: count(
      ({ content }) => content.doc.language,
      (language) => ({
        label: LANGUAGES[language].label,
        filter: filterText('lang', language) + (hasTsx && language === 'typescript' ? ' -lang:tsx' : ''),
      }),
    ),
    folders: count(
      ({ path }) => path.slice(0, path.indexOf('/', shared.length + 1) + 1),
      (folder) => ({ label: folder, filter: filterText('path', `^${folder}`) }),
    ),
  };
}
