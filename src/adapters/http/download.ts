/** Wraps `fetch` with an idle timeout. An overall deadline would abort large downloads that are making progress. */
import { joinBytes } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { byteSize } from '../../core/wording';

export interface DownloadOptions extends RequestInit {
  /** The name to use in error messages. */
  host: string;
  idleTimeoutMs: number;
  maxBytes?: number;
  onBytes?(received: number): void;
  /** Replaces the global `fetch`. */
  send?: typeof fetch;
}

export interface Download {
  response: Response;
  /** Yields the body's chunks as they arrive. */
  parts(): AsyncGenerator<Uint8Array>;
  read(): Promise<Uint8Array<ArrayBuffer>>;
}

/** Rejects with 'unreachable' where the browser gives no reason: no network, no such host, or no CORS headers. */
export async function download(url: string, options: DownloadOptions): Promise<Download> {
  const { host, idleTimeoutMs, maxBytes = Number.POSITIVE_INFINITY, onBytes, signal, send = fetch, ...init } = options;
  const aborter = new AbortController();
  const withIdleTimeout = async <T>(step: Promise<T>, broken: string): Promise<T> => {
    const silent = `${host} sent nothing for ${idleTimeoutMs / 1000} seconds. Check the connection and try again.`;
    const timer = setTimeout(() => aborter.abort(new TidemarkError('timeout', silent)), idleTimeoutMs);
    try {
      return await step;
    } catch (error) {
      signal?.throwIfAborted();
      aborter.signal.throwIfAborted();
      throw new TidemarkError('unreachable', broken, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  };

  const either = AbortSignal.any(signal ? [signal, aborter.signal] : [aborter.signal]);
  const response = await withIdleTimeout(
    send(url, { referrerPolicy: 'no-referrer', ...init, signal: either }),
    `Cannot reach ${host}. Check the address and the connection.`,
  );
  async function* parts(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader();
    let received = 0;
    while (reader) {
      const { done, value } = await withIdleTimeout(reader.read(), `The connection to ${host} was cut. Try again.`);
      if (done) break;
      received += value.length;
      onBytes?.(received);
      if (received > maxBytes) {
        aborter.abort();
        throw new TidemarkError('too-large', `The download from ${host} is over the limit of ${byteSize(maxBytes)}.`);
      }
      yield value;
    }
  }
  return { response, parts, read: () => allBytes(parts()) };
}

export async function allBytes(
  parts: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<Uint8Array<ArrayBuffer>> {
  const all: Uint8Array[] = [];
  for await (const part of parts) all.push(part);
  return joinBytes(all);
}
