/** What a filter's value means for a file or a repo. */
import picomatch from 'picomatch/posix.js';
import { type Language, languageNamed } from '../languages';
import type { RepoPath } from '../paths';

export const IS_VALUES = ['test', 'doc', 'changed', 'source', 'example', 'config', 'generated'] as const;

/** Matches a substring, or a glob if there is a wildcard. A leading `/` or `^` anchors the start, and `$` the end. */
export function pathTest(value: string): (path: RepoPath) => boolean {
  const isAnchored = /^(\^|\.?\/)/.test(value);
  const wanted = value
    .replace(/^(\^|\.?\/)|\$$/g, '')
    .replaceAll('\\.', '.')
    .toLowerCase()
    .normalize();
  const sought = `${isAnchored ? '\n' : ''}${wanted}${value.endsWith('$') ? '\n' : ''}`;
  const contains = (path: RepoPath): boolean => `\n${path.toLowerCase().normalize()}\n`.includes(sought);
  if (!/[*?{[]/.test(wanted)) return contains;
  const escaped = wanted.replaceAll('[!', '[^').replace(/[()|+@!]/g, '\\$&');
  const glob = (start: string, options = {}): ((path: string) => boolean) =>
    picomatch([start + escaped, `${start}${escaped}/**`], { dot: true, nocase: true, ...options });
  // A path matches as a git pathspec (anchored, `*` crosses folders) or as a plain glob at any depth.
  const [asGit, anywhere] = [glob('', { bash: true }), glob(isAnchored ? '' : '**/')];
  // Frameworks name folders `[id]`, so brackets with no other wildcard are also tried as a literal substring.
  const otherwise = /[*?{]/.test(wanted) ? (path: RepoPath) => anywhere(path.normalize()) : contains;
  return (path) => asGit(path.normalize()) || otherwise(path);
}

export function languageTest(value: string): (language: Language) => boolean {
  const wanted = languageNamed(value);
  return (language) => language === wanted || (language === 'tsx' && wanted === 'typescript');
}

export function extensionTest(value: string): (path: RepoPath) => boolean {
  const ending = `.${value.replace(/^\*?\./, '').toLowerCase()}`;
  return (path) => path.toLowerCase().endsWith(ending);
}
