/** A request made outside the panel. The background worker queues it, since the panel may still be opening. */

export type PanelRequest =
  /** A click on the toolbar button has given the extension access to the tab's URL. */
  | { type: 'look' }
  | { type: 'index'; url: string }
  | { type: 'search'; query: string }
  | { type: 'selection'; text: string };

type Message = { type: 'waiting' | 'take'; windowId: number };

const send = (message: Message): Promise<PanelRequest[] | undefined> => chrome.runtime.sendMessage(message);

/** Starts the background worker's queue. Returns a function that sends a request to a window's panel. */
export function queuePanelRequests(): (windowId: number, request: PanelRequest) => void {
  const waiting = new Map<number, PanelRequest[]>();
  chrome.runtime.onMessage.addListener(({ windowId }: Message, _, respond) => {
    respond(waiting.get(windowId));
    waiting.delete(windowId);
  });
  return (windowId, request) => {
    waiting.set(windowId, [...(waiting.get(windowId) ?? []), request]);
    // This fails if the panel has not loaded yet. The panel then fetches the queue when it starts.
    send({ type: 'waiting', windowId }).catch(() => {});
  };
}

export function receivePanelRequests(windowId: number, run: (request: PanelRequest) => Promise<void>): void {
  const take = async (): Promise<void> => {
    for (const request of (await send({ type: 'take', windowId })) ?? []) await run(request);
  };
  chrome.runtime.onMessage.addListener((message: Message) => {
    if (message.type === 'waiting' && message.windowId === windowId) void take();
  });
  void take();
}
