import type { Channel } from '../service/wire';

/** Two ends in one process. Each must `receive` in the tick in which it is made. */
export function channelPair(): [Channel, Channel] {
  const handlers: Parameters<Channel['receive']>[] = [];
  let isClosed = false;
  const end = (own: number): Channel => ({
    send: (message) => isClosed || queueMicrotask(() => handlers[1 - own][0](message)),
    receive(...given) {
      handlers[own] = given;
    },
    close() {
      if (!isClosed) queueMicrotask(() => handlers.map(([, onClose]) => onClose()));
      isClosed = true;
    },
  });
  return [end(0), end(1)];
}

/** Calls `use` once the first message has come. The channel that it gets delivers that message too. */
export function onFirstMessage(channel: Channel, use: (first: Uint8Array, channel: Channel) => void): void {
  let handlers: Parameters<Channel['receive']> | undefined;
  const receive: Channel['receive'] = (...given) => {
    handlers = given;
  };
  channel.receive(
    (message) => {
      if (!handlers) use(message, { ...channel, receive });
      handlers?.[0](message);
    },
    () => handlers?.[1](),
  );
}
