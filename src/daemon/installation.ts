/** The paths and the version of this installation, and the location of its cache. */
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file and its bundle are both two folders below the package's root. */
const ROOT = join(dirname(fileURLToPath(import.meta.url)), '../..');

/** The built app, whose model and grammars the command shares. */
export const SITE_FOLDER: string = join(ROOT, 'dist');
export const DAEMON_SCRIPT: string = join(ROOT, 'build/cli/daemon.js');
export const THREAD_SCRIPT: string = join(ROOT, 'build/cli/thread.js');

/** The variables that make `process.execPath` behave as Node. In a desktop editor, that program is Electron. */
export const AS_NODE: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};

export const VERSION: string = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version;

export const installedAt = (): number | undefined => statSync(DAEMON_SCRIPT, { throwIfNoEntry: false })?.mtimeMs;

/** The version's numbers followed by the install time, so that a later build of one version counts as newer. */
export const RELEASE: number[] = [...VERSION.split(/[.+-]/, 3).map(Number), installedAt() ?? 0];

export function isNewer(release: readonly number[]): boolean {
  return (RELEASE.map((own, i) => release[i] - own).find(Boolean) ?? 0) > 0;
}

export function cacheFolder(): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tidemark', 'v3');
}

export const isDaemonOff = (): boolean => /^(off|0|false|no)$/i.test(process.env.TIDEMARK_DAEMON ?? '');
