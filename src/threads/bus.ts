import type { EngineEvent } from '../engine/api';
import type { Bus } from '../engine/ports';

export function broadcastBus(channel = new BroadcastChannel('tidemark')): Bus {
  const listeners = new Set<(event: EngineEvent) => void>();
  const deliver = (event: EngineEvent): void => {
    for (const listener of [...listeners]) listener(event);
  };
  channel.onmessage = ({ data }: MessageEvent<EngineEvent>) => deliver(data);
  return {
    send(event) {
      channel.postMessage(event);
      deliver(event);
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
