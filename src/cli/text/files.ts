/** What an index holds and leaves out, as text. */
import { countMatches } from '../../core/inclusion/typed-patterns';
import { matchCount, printable } from '../../core/wording';
import type { FileEntry, Repo } from '../../engine/api';
import { pathText } from './format';
import { paint } from './paint';

/** Files that are indexed with a caveat, such as another encoding, are listed too. */
export function withReasons(files: readonly FileEntry[]): FileEntry[] {
  return files.filter(({ reason }) => reason);
}

export function filesText(files: readonly FileEntry[]): string {
  const why = ({ status, reason }: FileEntry): string =>
    reason ? `\t${paint.dim(`${status === 'indexed' ? '' : 'Left out: '}${printable(reason)}`)}` : '';
  return files.map((file) => paint.path(pathText(file.path)) + why(file)).join('\n');
}

export function skippedText(files: readonly FileEntry[], { isPartial = false } = {}): string {
  const lines = withReasons(files).map(
    ({ path, reason }) => `${paint.path(pathText(path))}\t${printable(reason ?? '')}`,
  );
  if (isPartial) lines.unshift('This list is partial until the build has read every file.');
  return lines.join('\n') || 'Nothing is left out.';
}

export const excludePatternsOf = ({ settings }: Repo): string[] => [
  ...settings.exclude,
  ...(settings.excludeByAgent ?? []),
];

/** A pattern that matches nothing is most often mistyped. */
export function patternLines(repo: Repo, files: readonly FileEntry[]): string[] {
  const paths = files.map(({ path }) => path);
  return excludePatternsOf(repo).map((pattern) =>
    printable(`The pattern ${pattern} matches ${matchCount(countMatches(pattern, paths))}.`),
  );
}
