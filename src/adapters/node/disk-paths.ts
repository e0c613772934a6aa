import { existsSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';

export const withSlashes = (path: string): string => path.replaceAll(sep, '/');

/** Resolves symlinks. A path that does not exist is returned unchanged. */
export const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
