import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, parse, relative, resolve, sep } from 'node:path';
import { checkoutTop, realFolder } from '../adapters/node/checkout-top';
import { realPath } from '../adapters/node/disk-paths';
import { TidemarkError } from '../core/errors';
import { contentId } from '../core/hash';
import { tidyPath } from '../core/paths';
import { parseRemoteAddress } from '../core/source/remote-address';

export type Target =
  /** `top` is the root of the enclosing checkout, or the folder itself if there is none. */
  | { kind: 'folder'; where: string; top: string }
  /** `address` is the same for every spelling of the URL. */
  | { kind: 'remote'; where: string; address: string };

export function folderTarget(path: string): Target {
  const where = realFolder(path);
  return { kind: 'folder', where, top: checkoutTop(where) };
}

/** The home folder and the root of a disk are indexed only on request, unless they are checkouts. */
export function isNoProject(folder: string): boolean {
  return (folder === homedir() || folder === parse(folder).root) && !existsSync(resolve(folder, '.git'));
}

/** `owner/repo` is a path here, so that a mistyped folder never contacts GitHub. */
export const isUrl = (typed: string): boolean => /^([\w+]+:\/\/|[\w.-]+@[\w.-]+:)/.test(typed);

export function targetOf(typed: string): Target {
  if (!isUrl(typed)) return folderTarget(typed);
  const { identity, refAndFolder } = parseRemoteAddress(typed);
  return { kind: 'remote', where: typed, address: contentId([identity, ...refAndFolder].join('/')).slice(0, 16) };
}

/** Like `targetOf`, but accepts a deleted folder, so that its index can still be removed. */
export function targetEvenIfDeleted(typed: string): Target {
  return isUrl(typed) || existsSync(typed)
    ? targetOf(typed)
    : { kind: 'folder', where: resolve(typed), top: resolve(typed) };
}

/** Converts an absolute or relative path to one that is relative to the target. */
export function pathIn({ kind, where }: Target, typed: string): string {
  // Among several repos, a search prints each path after its repo's name or URL.
  if (kind === 'remote') return tidyPath(`${typed}/`.startsWith(`${where}/`) ? typed.slice(where.length) : typed);
  if (!isAbsolute(typed)) return tidyPath(typed);
  return tidyPath(relative(where, realPath(typed)));
}

export function parseLineRange(typed: string): [number, number] {
  const [, from, to = from] = /^(\d+)(?:[,-](\d+))?$/.exec(typed.trim()) ?? [];
  if (!from) throw new TidemarkError('bad-argument', `“${typed}” is not a range of lines. Write it as 10,20.`);
  return [Number(from), Number(to)];
}

/** Returns the root of the current checkout, and `file` resolved from the working directory if it exists there. */
export function wholeCheckout(file: string | undefined): { source: string; file: string | undefined } {
  return { source: checkoutTop(realFolder('.')), file: file && existsSync(file) ? resolve(file) : file };
}

export function scopeNotices(target: Target): string[] {
  return target.kind === 'folder' && target.top !== target.where
    ? [`Only this sub-folder is covered. The whole checkout is ${target.top}.`]
    : [];
}

/** Drops duplicates and sub-folders of other targets, whose lines would otherwise be counted twice. */
export function outermost(targets: readonly Target[]): Target[] {
  const covers = (outer: Target, inner: Target): boolean =>
    outer.where === inner.where ||
    (outer.kind === 'folder' &&
      inner.kind === 'folder' &&
      outer.top === inner.top &&
      inner.where.startsWith(outer.where + sep));
  return targets.filter((one, i) => !targets.some((other, n) => covers(other, one) && (n < i || !covers(one, other))));
}
