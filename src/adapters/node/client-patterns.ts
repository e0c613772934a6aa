/** What a client's environment leaves out. The files are read for each call, so an edit holds from the next answer on. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { decodeText } from '../../core/inclusion/content';
import type { ClientPatterns } from '../../core/inclusion/scope';
import type { Environment } from '../../engine/ports';
import { checkoutTop } from './checkout-top';
import { globalIgnoreRules } from './global-ignore';

const NEEDED = /^(CUSTOM_IGNORE_PATTERNS|PATH|XDG_CONFIG_HOME|GIT_CONFIG_\w+|HOME\w*|USERPROFILE)$/i;

/** The variables that `patternsIn` reads, for a client to send to the daemon. */
export function patternEnvironment(): Environment {
  const needed = Object.entries(process.env).filter(([name]) => NEEDED.test(name));
  return { ...Object.fromEntries(needed), homedir: homedir() };
}

/** `folder` is the source's place on disk, if it has one. */
export async function patternsIn(environment: Environment, folder: string | undefined): Promise<ClientPatterns> {
  const excludeByEnvironment = claudeContextPatterns(environment);
  const global = folder === undefined ? undefined : await globalIgnoreRules(checkoutTop(folder), environment);
  const globalIgnore = global?.scope === 'user' ? patternsAmong(global.rules.split('\n')) : [];
  return {
    ...(excludeByEnvironment.length > 0 && { excludeByEnvironment }),
    ...(globalIgnore.length > 0 && { globalIgnore }),
  };
}

/** The three places in which Claude Context keeps exclusions for all codebases. Its `.env` also has keys, which are not used. */
function claudeContextPatterns({ homedir: home = '', CUSTOM_IGNORE_PATTERNS }: Environment): string[] {
  const read = (name: string): string => {
    const file = join(home, '.context', name);
    return existsSync(file) ? decodeText(readFileSync(file)) : '';
  };
  const saved = (parseEnv(read('.env')) as Environment).CUSTOM_IGNORE_PATTERNS;
  const listed = [saved, CUSTOM_IGNORE_PATTERNS].flatMap((list) => list?.split(',') ?? []);
  return patternsAmong([...read('.contextignore').split('\n'), ...listed].map((line) => line.trim()));
}

const patternsAmong = (lines: string[]): string[] =>
  lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
