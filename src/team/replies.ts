/** Reading a request's body, and answering with JSON or a coded error. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ErrorCode, TidemarkError, toFailure } from '../core/errors';
import { byteSize } from '../core/wording';

const STATUSES: Partial<Record<ErrorCode, number>> = {
  'bad-argument': 400,
  'read-only': 403,
  'unknown-repo': 404,
  'unknown-file': 404,
  'ref-not-found': 404,
  'no-index': 409,
  'too-large': 413,
  'retriever-unavailable': 503,
  'storage-damaged': 503,
  internal: 500,
};
/** Any other error code is taken to come from a git host that the server contacted. */
const BAD_GATEWAY = 502;

/** A smaller reply takes longer to compress than to send. */
export const COMPRESSED_FROM_BYTES = 8192;

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response
    .writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' })
    .end(JSON.stringify(body ?? null));
}

export function sendError(response: ServerResponse, error: unknown): void {
  const failure = toFailure(error);
  sendJson(response, STATUSES[failure.code] ?? BAD_GATEWAY, { error: failure });
}

export async function bodyOf(request: IncomingMessage, limit: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  // The request is not destroyed, so that the error response can still be sent.
  for await (const part of request.iterator({ destroyOnReturn: false })) {
    size += part.length;
    if (size > limit) break;
    parts.push(part);
  }
  if (size <= limit) return Buffer.concat(parts);
  request.resume();
  throw new TidemarkError('too-large', `The request is over the limit of ${byteSize(limit)}.`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new TidemarkError('bad-argument', 'The request’s body is not JSON.');
  }
}
