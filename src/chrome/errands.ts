/** What the user has asked for outside the panel. It waits in the background worker, since the panel may only be opening. */

export type Errand =
  /** The click has let the extension see the tab's address. */
  | { type: 'look' }
  | { type: 'index'; url: string }
  | { type: 'search'; query: string }
  | { type: 'selection'; text: string };

type Message = { type: 'waiting' | 'take'; windowId: number };

const send = (message: Message): Promise<Errand[] | undefined> => chrome.runtime.sendMessage(message);

/** For the background worker. Gives how to hand one to a window's panel. */
export function holdErrands(): (windowId: number, errand: Errand) => void {
  const waiting = new Map<number, Errand[]>();
  chrome.runtime.onMessage.addListener(({ windowId }: Message, _, respond) => {
    respond(waiting.get(windowId));
    waiting.delete(windowId);
  });
  return (windowId, errand) => {
    waiting.set(windowId, [...(waiting.get(windowId) ?? []), errand]);
    // A panel that is not there yet asks by itself.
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
