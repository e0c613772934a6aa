/** Finds what is outside a folder on disk: the checkout that contains it, and the ignore file that its config names. */

import { join, parse, relative, resolve } from 'node:path';
import type { DiskContext } from '../folder/folder';
import { checkoutTop } from './checkout-top';
import { realPath, withSlashes } from './disk-paths';
import { globalIgnoreRules } from './global-ignore';

/** `observe` is called for each file outside the folder that affects the result of a scan. */
export function diskContextOf(location: string, observe: (file: string) => unknown): DiskContext {
  const root = (): string => realPath(location);
  return {
    placeInCheckout: () => withSlashes(relative(checkoutTop(root()), root())),
    placeOnDisk: (top) => withSlashes(relative(parse(root()).root, join(root(), top))),
    locate: (from, target) => withSlashes(relative(root(), resolve(root(), from, target))),
    async excludesFileOfRepo(top) {
      // No environment is passed, because each client has its own and the scan is shared.
      const { rules, scope } = await globalIgnoreRules(join(root(), top), { GIT_CONFIG_NOSYSTEM: '1' }, observe);
      return scope === 'repo' ? rules : undefined;
    },
  };
}
