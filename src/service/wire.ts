/** Calls, aborts and events over any channel of binary messages: a socket, or a WebSocket. */
import { cancelled, TidemarkError } from '../core/errors';
import type { EngineEvent } from '../engine/api';
import { fromWire, toWire, type WireError } from '../threads/wire-error';
import { type Call, callsThrough, type Service, signalIn } from './api';
import { decodeMessage, encodeMessage } from './codec';

export interface Channel {
  /** Sending on a closed channel does nothing. */
  send(message: Uint8Array): void;
  receive(onMessage: (message: Uint8Array) => void, onClose: () => void): void;
  close(): void;
}

/** `args` is an object keyed by position, since MessagePack would turn `undefined` in an array into null. */
type Request = { id: number; name: string; args: Record<number, unknown>; count: number } | { abort: number };
type Reply = { id: number; result?: unknown; error?: WireError } | { event: EngineEvent } | { leaving: string };

async function post(channel: Channel, message: Request | Reply): Promise<void> {
  const bytes = encodeMessage(message);
  channel.send(bytes instanceof Uint8Array ? bytes : await bytes);
}

export interface Answering {
  emit(event: EngineEvent): void;
  /** Closes the channel, and tells the client that this is no crash. */
  leave(why: string): void;
}

export function answerCalls(channel: Channel, call: Call, onClose: () => void): Answering {
  const running = new Map<number, AbortController>();
  const answer = async (bytes: Uint8Array): Promise<void> => {
    const controller = new AbortController();
    const request = decodeMessage(bytes, controller.signal) as Request;
    if ('abort' in request) return running.get(request.abort)?.abort();
    const { id, name, args, count } = request;
    running.set(id, controller);
    try {
      await post(channel, { id, result: await call(name, Array.from({ ...args, length: count })) });
    } catch (error) {
      await post(channel, { id, error: toWire(error) });
    } finally {
      running.delete(id);
      // Aborting closes the message ports that forward the signal to other threads.
      controller.abort();
    }
  };
  channel.receive(
    (bytes) => void answer(bytes).catch(() => channel.close()),
    () => {
      onClose();
      for (const controller of running.values()) controller.abort();
    },
  );
  return {
    emit: (event) => void post(channel, { event }),
    leave(leaving) {
      void post(channel, { leaving });
      channel.close();
    },
  };
}

export class ConnectionLost extends TidemarkError {
  /** The peer shut down on purpose, and did not crash. */
  readonly isPlanned: boolean;

  constructor(why: string | undefined, peer = 'Tidemark’s daemon') {
    super('interrupted', `${peer} has stopped${why ? `, as ${why}` : ''}.`);
    this.isPlanned = why !== undefined;
  }
}

export interface Connection extends Service {
  /** Resolves when the connection ends, with the error that all later calls reject with. */
  closed: Promise<TidemarkError>;
}

export function connectOver(channel: Channel, peer?: string): Connection {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  const listeners = new Set<(event: EngineEvent) => void>();
  let lastId = 0;
  let ended: TidemarkError | undefined;
  let onEnd: (error: TidemarkError) => void;
  const closed = new Promise<TidemarkError>((resolve) => {
    onEnd = resolve;
  });
  const end = (error: TidemarkError): void => {
    ended ??= error;
    for (const { reject } of waiting.values()) reject(ended);
    onEnd(ended);
  };
  channel.receive(
    (bytes) => {
      const reply = decodeMessage(bytes) as Reply;
      if ('leaving' in reply) end(new ConnectionLost(reply.leaving, peer));
      else if ('event' in reply) for (const listener of [...listeners]) listener(reply.event);
      else if (reply.error) waiting.get(reply.id)?.reject(fromWire(reply.error));
      else waiting.get(reply.id)?.resolve(reply.result);
    },
    () => end(new ConnectionLost(undefined, peer)),
  );
  const call: Call = (name, args) => {
    const [id, signal] = [++lastId, signalIn(args)];
    const abort = (): void => {
      waiting.get(id)?.reject(cancelled());
      void post(channel, { abort: id });
    };
    return new Promise((resolve, reject) => {
      if (ended || signal?.aborted) return reject(ended ?? cancelled());
      waiting.set(id, { resolve, reject });
      signal?.addEventListener('abort', abort);
      post(channel, { id, name, args: { ...args }, count: args.length }).catch((cause: Error) =>
        reject(new TidemarkError('bad-argument', `That cannot be sent to the daemon (${cause.message}).`, { cause })),
      );
    }).finally(() => {
      waiting.delete(id);
      signal?.removeEventListener('abort', abort);
    });
  };
  return {
    ...callsThrough(call),
    call,
    closed,
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      end(cancelled());
      channel.close();
    },
  };
}
