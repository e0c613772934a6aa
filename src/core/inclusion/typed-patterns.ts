/** Interprets patterns as people type them into settings, where strict gitignore syntax would often match nothing. */
import picomatch from 'picomatch/posix.js';
import type { RepoPath } from '../paths';
import { Patterns } from './patterns';

/** `./src` is anchored at the root. Brackets also match literally, since frameworks have folders like `app/[id]`. */
export function asGitignore(typed: readonly string[]): string {
  return typed
    .map((pattern) => pattern.replace(/^(!?)\.\//, '$1/'))
    .flatMap((pattern) => [...new Set([pattern, pattern.replace(/(?<!\\)[[\]]/g, '\\$&')])])
    .join('\n');
}

/** Tests whether a pattern may match inside an excluded folder. It must name a dependency folder to enter it. */
export function mayMatchInside(pattern: string, folder: RepoPath, isDependency: boolean): boolean {
  if (/^\s*($|[#!])/.test(pattern)) return false;
  if (!pattern.replace(/\/$/, '').includes('/')) return !isDependency;
  const steps = pattern.split('/').filter((step) => step !== '' && step !== '.');
  const names = folder.split('/');
  const fits = (step: string, name: string): boolean =>
    step === name || picomatch.isMatch(name, step, { dot: true, nobrace: true });
  const reaches = (step: number, name: number, isNamed: boolean): boolean => {
    if (step === steps.length) return false;
    if (name === names.length) return true;
    if (steps[step] !== '**')
      return fits(steps[step], names[name]) && reaches(step + 1, name + 1, isNamed || names[name] === steps[step]);
    // `**` can match the rest of the path, except in a dependency folder that the pattern has not named.
    if (!isDependency || (isNamed && step === steps.length - 1)) return true;
    return names.some((_, next) => next >= name && reaches(step + 1, next, isNamed));
  };
  return reaches(0, 0, false);
}

export interface PatternMatches {
  files: number;
  /** The matching folders that were not scanned, whose files are therefore unknown. */
  folders: number;
}

/** `paths` are those of a repo's Files view. */
export function countMatches(pattern: string, paths: readonly RepoPath[]): PatternMatches {
  const typed = pattern.replace(/^!/, '');
  const patterns = Patterns.of(asGitignore([typed]), '');
  const matches = (path: RepoPath): boolean => Boolean(patterns.match(path, false)?.ignored);
  const isAnchored = typed.replace(/\/$/, '').includes('/');
  const folders = paths.filter((path) => path.endsWith('/'));
  return {
    files: paths.filter((path) => !path.endsWith('/') && matches(path)).length,
    folders: folders.filter((path) => matches(path) || (isAnchored && mayMatchInside(typed, path.slice(0, -1), true)))
      .length,
  };
}
