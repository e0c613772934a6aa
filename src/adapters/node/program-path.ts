/** Filters PATH down to the folders in which a project cannot have planted a program. */

import { delimiter, isAbsolute, relative, sep } from 'node:path';
import { realPath } from './disk-paths';

function isWithin(folder: string, path: string): boolean {
  const steps = relative(folder, realPath(path));
  return !isAbsolute(steps) && steps.split(sep)[0] !== '..';
}

/** An empty or relative entry means the working directory, and npm adds every `node_modules/.bin` above it. */
export function trustedPath(env: NodeJS.ProcessEnv, projects: readonly string[]): string[] {
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !entry.split(/[/\\]/).includes('node_modules'))
    .filter((entry) => !projects.some((project) => isWithin(project, entry)));
}
