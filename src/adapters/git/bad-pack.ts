import { hasCode, TidemarkError, toFailure } from '../../core/errors';

/** Blames the pack for an error in reading it, unless the work was cancelled or its worker failed. */
export function throwBadPack(error: unknown): never {
  if (hasCode(error, 'cancelled', 'worker-crashed', 'asset-unavailable')) throw error;
  throw new TidemarkError(
    'bad-pack',
    `The download is damaged or incomplete: ${toFailure(error).message}. Try again.`,
    { cause: error },
  );
}
