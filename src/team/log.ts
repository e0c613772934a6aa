import { hasCode, toFailure } from '../core/errors';
import { printable } from '../core/wording';

export const log = (message: string): void => console.error(printable(message));

/** Ignores `unknown-repo`, since a repo can be removed while work on it is running. */
export function report(error: unknown): void {
  if (!hasCode(error, 'unknown-repo')) log(`tidemark: ${toFailure(error).message}`);
}
