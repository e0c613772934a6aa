/** Stable: programs branch on these, so a code is never renamed. */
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
  | 'worker-crashed'
  | 'interrupted'
  | 'cancelled'
  | 'internal';

/** An error as data, which survives storage and the trip between threads. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

export class TidemarkError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.name = 'TidemarkError';
    this.code = code;
  }
}

export function toFailure(error: unknown): Failure {
  if (error instanceof TidemarkError) return { code: error.code, message: error.message };
  const name = error instanceof Error ? error.name : '';
  if (name === 'AbortError') return { code: 'cancelled', message: 'Cancelled.' };
  if (name === 'QuotaExceededError') {
    return {
      code: 'storage-full',
      message: 'The browser has no storage left for Tidemark. Remove a repo or free disk space, then try again.',
    };
  }
  return { code: 'internal', message: error instanceof Error ? error.message : String(error) };
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return codes.includes(toFailure(error).code);
}
