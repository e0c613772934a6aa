/** A request made outside the panel. The background worker queues it, since the panel may still be opening. */

export type Errand =
  /** A click on the toolbar button has given the extension access to the tab's URL. */
  | { type: 'look' }
  | { type: 'index'; url: string }
  | { type: 'search'; query: string }
  | { type: 'selection'; text: string };

type Message = { type: 'waiting' | 'take'; windowId: number };

const send = (message: Message): Promise<Errand[] | undefined> => chrome.runtime.sendMessage(message);

/** Starts the background worker's queue. Returns a function that sends a request to a window's panel. */
export function holdErrands(): (windowId: number, errand: Errand) => void {
  const waiting = new Map<number, Errand[]>();
  chrome.runtime.onMessage.addListener(({ windowId }: Message, _, respond) => {
    respond(waiting.get(windowId));
    waiting.delete(windowId);
  });
  return (windowId, errand) => {
    waiting.set(windowId, [...(waiting.get(windowId) ?? []), errand]);
    // This fails if the panel has not loaded yet. The panel then fetches the queue when it starts.
    send({ type: 'waiting', windowId }).catch(() => {});
  };
}

export function takeErrands(windowId: number, run: (errand: Errand) => Promise<void>): void {
  const take = async (): Promise<void> => {
    for (const errand of (await send({ type: 'take', windowId })) ?? []) await run(errand);
  };
  chrome.runtime.onMessage.addListener((message: Message) => {
    if (message.type === 'waiting' && message.windowId === windowId) void take();
  });
  void take();
}
