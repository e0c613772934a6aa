import { fileName, type RepoPath } from '../paths';
import type { SkipReason } from './skip-reason';

const LOCK_FILE =
  /(\.lock|\.lockb|\.lockfile|[-.]lock\.(json|ya?ml|hcl)|^npm-shrinkwrap\.json|^go\.(work\.)?sum|^package\.resolved)$/i;
const MINIFIED_NAME = /(\.min\.(js|mjs|css)|\.(js|mjs|cjs|css|ts)\.map)$/i;

export function reasonByName(path: RepoPath): SkipReason | undefined {
  if (LOCK_FILE.test(fileName(path))) return { kind: 'lock-file' };
  return MINIFIED_NAME.test(path) ? { kind: 'minified' } : undefined;
}
