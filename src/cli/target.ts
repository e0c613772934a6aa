import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { checkoutTop, realFolder } from '../adapters/node/checkout-top';
import { TidemarkError } from '../core/errors';
import { contentId } from '../core/hash';
import { tidyPath } from '../core/paths';
import { parseRemoteAddress } from '../core/source/remote-address';

export type Target =
  /** `top` is that of the checkout that it belongs to, or else itself. */
  | { kind: 'folder'; where: string; top: string }
  /** `address` is the same for every spelling of the URL. */
  | { kind: 'remote'; where: string; address: string };

export function folderTarget(path: string): Target {
  const where = realFolder(path);
  return { kind: 'folder', where, top: checkoutTop(where) };
}

/** `owner/repo` is a path here, so that a mistyped folder never contacts GitHub. */
const isUrl = (typed: string): boolean => /^([\w+]+:\/\/|[\w.-]+@[\w.-]+:)/.test(typed);

export function targetOf(typed: string): Target {
  if (!isUrl(typed)) return folderTarget(typed);
  const { identity, refAndFolder } = parseRemoteAddress(typed);
  return { kind: 'remote', where: typed, address: contentId([identity, ...refAndFolder].join('/')).slice(0, 16) };
}

/** The index of a folder that has been deleted can still be removed. */
export function targetOrTrace(typed: string): Target {
  return isUrl(typed) || existsSync(typed)
    ? targetOf(typed)
    : { kind: 'folder', where: resolve(typed), top: resolve(typed) };
}

/** A path in the source, from one that is relative to it or absolute. */
export function pathIn({ kind, where }: Target, typed: string): string {
  if (kind !== 'folder' || !isAbsolute(typed)) return tidyPath(typed);
  return tidyPath(relative(where, existsSync(typed) ? realpathSync.native(typed) : typed));
}

export function linesIn(typed: string): [number, number] {
  const [, from, to = from] = /^(\d+)(?:[,-](\d+))?$/.exec(typed.trim()) ?? [];
  if (!from) throw new TidemarkError('bad-argument', `“${typed}” is no range of lines. Write it as 10,20.`);
  return [Number(from), Number(to)];
}
