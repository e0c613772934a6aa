/** Programs branch on these codes, so a code is never renamed. */
export type ErrorCode =
  | 'bad-argument'
  | 'bad-url'
  | 'unknown-repo'
  | 'unknown-file'
  | 'repo-not-found'
  | 'ref-not-found'
  | 'root-not-found'
  | 'empty-repo'
  | 'auth-required'
  | 'offline'
  | 'unreachable'
  | 'proxy-needed'
  | 'relay-not-trusted'
  | 'timeout'
  | 'not-git'
  | 'host-error'
  | 'unsupported-git'
  | 'history-unavailable'
  | 'no-permission'
  | 'source-missing'
  | 'source-changed'
  | 'bad-index-file'
  | 'newer-index-file'
  | 'would-replace'
  | 'may-replace'
  | 'bad-key'
  | 'cors-refused'
  | 'model-failed'
  | 'no-index'
  | 'rate-limited'
  | 'needs-archive'
  | 'offline-unavailable'
  | 'bad-pack'
  | 'bad-archive'
  | 'too-large'
  | 'asset-unavailable'
  | 'storage-full'
  | 'storage-unavailable'
  | 'storage-damaged'
  | 'retriever-unavailable'
  | 'read-only'
  | 'worker-crashed'
  | 'interrupted'
  | 'cancelled'
  | 'internal';

/** An error as data, which survives storage and the trip between threads. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** Names the size limit that was hit, if exclude patterns cannot help: a download's, or that of `deepenHistory`. */
  limit?: 'download' | 'history';
  /** With the limit `history`, the repo to deepen. */
  repoId?: string;
}

export class TidemarkError extends Error {
  readonly code: ErrorCode;
  readonly limit: Failure['limit'];
  repoId: Failure['repoId'];

  constructor(code: ErrorCode, message: string, { limit, ...options }: ErrorOptions & Pick<Failure, 'limit'> = {}) {
    super(message, options);
    this.name = 'TidemarkError';
    this.code = code;
    this.limit = limit;
  }
}

export function toFailure(error: unknown): Failure {
  if (error instanceof TidemarkError) {
    const { code, message, limit, repoId } = error;
    return { code, message, ...(limit && { limit }), ...(repoId && { repoId }) };
  }
  const name = error instanceof Error ? error.name : '';
  if (name === 'AbortError') return { code: 'cancelled', message: 'Cancelled.' };
  if (name === 'QuotaExceededError') {
    return {
      code: 'storage-full',
      message: 'The browser has no storage left for Tidemark. Remove a repo or free disk space, then try again.',
    };
  }
  if (name === 'NotReadableError' || name === 'NotFoundError')
    return {
      code: 'source-missing',
      message: 'The file has been moved or changed since it was chosen. Choose it again.',
    };
  const message = error instanceof Error ? error.message : String(error);
  // A plain Error has a message written for users. Subclasses such as TypeError come from the platform.
  return {
    code: 'internal',
    message:
      name === 'Error'
        ? message
        : `Tidemark hit an unexpected error. Try again, and report it if it keeps happening (${message}).`,
  };
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return codes.includes(toFailure(error).code);
}

/** A handler for `catch` that gives undefined for these codes, and throws any other error again. */
export const ignoringCodes =
  (...codes: ErrorCode[]) =>
  (error: unknown): undefined => {
    if (!hasCode(error, ...codes)) throw error;
    return undefined;
  };

export const cancelled = (): TidemarkError => new TidemarkError('cancelled', 'Cancelled.');

export function partNotLoaded(): TidemarkError {
  return new TidemarkError('asset-unavailable', 'A part of the app could not be loaded. Reload the page.');
}

/** Retries once if stored records were lost or garbage-collected meanwhile. `attempt` must recreate them. */
export function retryIfStorageDamaged<T>(attempt: () => Promise<T>): Promise<T> {
  return attempt().catch((error: unknown) => (hasCode(error, 'storage-damaged') ? attempt() : Promise.reject(error)));
}
