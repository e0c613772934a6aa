/** `fetch` that gives up on silence. A deadline for the whole would end large downloads that are going well. */
import { joinBytes } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { byteSize } from '../../core/wording';

export interface DownloadOptions extends RequestInit {
  /** Who is named when it goes wrong. */
  host: string;
  patienceMs: number;
  maxBytes?: number;
  onBytes?(received: number): void;
}

export interface Download {
  response: Response;
  read(): Promise<Uint8Array<ArrayBuffer>>;
}

/** Rejects with 'unreachable' where the browser gives no reason: no network, no such host, or no CORS headers. */
export async function download(url: string, options: DownloadOptions): Promise<Download> {
  const { host, patienceMs, maxBytes = Number.POSITIVE_INFINITY, onBytes, signal, ...init } = options;
  const giveUp = new AbortController();
  const patiently = async <T>(step: Promise<T>, broken: string): Promise<T> => {
    const silent = `${host} sent nothing for ${patienceMs / 1000} seconds. Check the connection and try again.`;
    const timer = setTimeout(() => giveUp.abort(new TidemarkError('timeout', silent)), patienceMs);
    try {
      return await step;
    } catch {
      signal?.throwIfAborted();
      giveUp.signal.throwIfAborted();
      throw new TidemarkError('unreachable', broken);
    } finally {
      clearTimeout(timer);
    }
  };

  const either = AbortSignal.any(signal ? [signal, giveUp.signal] : [giveUp.signal]);
  const response = await patiently(
    fetch(url, { referrerPolicy: 'no-referrer', ...init, signal: either }),
    `Cannot reach ${host}. Check the address and the connection.`,
  );
  const read = async (): Promise<Uint8Array<ArrayBuffer>> => {
    const reader = response.body?.getReader();
    const parts: Uint8Array[] = [];
    let received = 0;
    while (reader) {
      const { done, value } = await patiently(reader.read(), `The connection to ${host} was cut. Try again.`);
      if (done) break;
      parts.push(value);
      received += value.length;
      onBytes?.(received);
      if (received > maxBytes) {
        giveUp.abort();
        throw new TidemarkError('too-large', `The download from ${host} is over the limit of ${byteSize(maxBytes)}.`);
      }
    }
    return joinBytes(parts);
  };
  return { response, read };
}
