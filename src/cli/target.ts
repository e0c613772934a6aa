import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkoutTop } from '../adapters/node/surroundings';
import { TidemarkError } from '../core/errors';
import { parseRemoteAddress } from '../core/source/remote-address';

/** `identity` is the same for every spelling. */
export interface Target {
  kind: 'folder' | 'remote';
  where: string;
  identity: string;
  /** For a folder: the top of the checkout that it belongs to, or else itself. */
  top?: string;
}

export function folderTarget(path: string): Target {
  const stats = statSync(resolve(path), { throwIfNoEntry: false });
  if (!stats) throw new TidemarkError('source-missing', `${path} does not exist. Give the path of a folder.`);
  if (!stats.isDirectory())
    throw new TidemarkError('bad-argument', `${path} is a file, not a folder. Give the folder that holds it.`);
  const where = realpathSync.native(path);
  return { kind: 'folder', where, identity: where, top: checkoutTop(where) };
}

/** `owner/repo` is a path here, so that a mistyped folder never contacts GitHub. */
export function targetOf(typed: string): Target {
  if (!/^([\w+]+:\/\/|[\w.-]+@[\w.-]+:)/.test(typed)) return folderTarget(typed);
  const { identity, refAndFolder } = parseRemoteAddress(typed);
  return { kind: 'remote', where: typed, identity: [identity, ...refAndFolder].join('/') };
}
