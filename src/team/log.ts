import { hasCode, toFailure } from '../core/errors';
import { printable } from '../core/wording';

export const log = (message: string): void => console.error(printable(message));

/** A repo can be removed at any step. */
export function report(error: unknown): void {
  if (!hasCode(error, 'unknown-repo')) log(`tidemark: ${toFailure(error).message}`);
}
