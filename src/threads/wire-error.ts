/** Serialises an error with its code, stack and causes, to send it between threads or processes. */
import { type Failure, TidemarkError, toFailure } from '../core/errors';

type Link = Pick<Error, 'name' | 'message' | 'stack'>;

export interface WireError extends Failure {
  stack: string | undefined;
  /** The direct cause comes first. */
  causes: Link[];
}

const MOST_CAUSES = 8;

export function toWire(error: unknown): WireError {
  const causes: Link[] = [];
  // `toFailure` rewords an error that has no code, so the original is kept as the first cause.
  let cause = error instanceof TidemarkError ? error.cause : error;
  for (; cause instanceof Error && causes.length < MOST_CAUSES; cause = cause.cause)
    causes.push({ name: cause.name, message: cause.message, stack: cause.stack });
  return { ...toFailure(error), stack: error instanceof Error ? error.stack : undefined, causes };
}

export function fromWire({ code, message, limit, repoId, stack, causes }: WireError): TidemarkError {
  const options = causes.reduceRight<ErrorOptions>(
    (inner, link) => ({ cause: Object.assign(new Error(link.message, inner), link) }),
    {},
  );
  return Object.assign(new TidemarkError(code, message, { ...options, limit }), { repoId }, stack && { stack });
}
