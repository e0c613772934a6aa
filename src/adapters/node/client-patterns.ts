/** Reads the exclude patterns of a client's environment. Each call checks the files, so an edit applies at once. */
import { existsSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { LRUCache } from 'lru-cache';
import { decodeText } from '../../core/inclusion/content';
import type { ClientPatterns } from '../../core/inclusion/scope';
import type { Environment } from '../../engine/ports';
import { checkoutTop } from './checkout-top';
import { globalIgnoreRules } from './global-ignore';
import { fileComparer } from './observations';

/** `environment` has the client's home folder as `homedir`. `folder` is the source's place on disk, if it has one. */
export async function patternsIn(environment: Environment, folder: string | undefined): Promise<ClientPatterns> {
  const excludeByEnvironment = claudeContextPatterns(environment);
  const globalIgnore = folder === undefined ? [] : await globalIgnoreOf(environment, checkoutTop(folder));
  return {
    ...(excludeByEnvironment.length > 0 && { excludeByEnvironment }),
    ...(globalIgnore.length > 0 && { globalIgnore }),
  };
}

/** A search needs these rules for every indexed folder, and a stat of git's config files is faster than a parse. */
const known = new LRUCache<string, { lines: string[]; isCurrent(): boolean }>({ max: 1000 });

async function globalIgnoreOf(environment: Environment, top: string): Promise<string[]> {
  const key = JSON.stringify([environment, top]);
  const last = known.get(key);
  if (last?.isCurrent()) return last.lines;
  const checks: (() => boolean)[] = [];
  const { rules, scope } = await globalIgnoreRules(top, environment, (file) => {
    const look = (): Stats | undefined => (existsSync(file) ? statSync(file) : undefined);
    const isSame = fileComparer(look());
    checks.push(() => isSame(look()));
  });
  const lines = scope === 'user' ? patternsAmong(rules.split('\n')) : [];
  known.set(key, { lines, isCurrent: () => checks.every((check) => check()) });
  return lines;
}

/** Reads Claude Context's global exclusions from their three places. The API keys in its `.env` are not used. */
function claudeContextPatterns({ homedir: home = '', CUSTOM_IGNORE_PATTERNS }: Environment): string[] {
  const read = (name: string): string => {
    const file = join(home, '.context', name);
    return existsSync(file) ? decodeText(readFileSync(file)) : '';
  };
  const saved = parse(read('.env')).CUSTOM_IGNORE_PATTERNS;
  const listed = [saved, CUSTOM_IGNORE_PATTERNS].flatMap((list) => list?.split(',') ?? []);
  return patternsAmong([...read('.contextignore').split('\n'), ...listed].map((line) => line.trim()));
}

const patternsAmong = (lines: string[]): string[] =>
  lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
