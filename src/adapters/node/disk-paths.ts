import { existsSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';

export const withSlashes = (path: string): string => path.replaceAll(sep, '/');

/** With symlinks resolved. A path that does not exist stays as it is. */
export const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
