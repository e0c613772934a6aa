/** The webview's message channel to the extension host. */
import { Observable } from '../../client/observable';
import type { Service } from '../../service/api';
import { connectOver } from '../../service/wire';
import type { FromView, Surface, ToView } from '../messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromView): void;
  /** Returns the state that survives a reload of the window. */
  getState(): { 'view.v1'?: string } | undefined;
  setState(state: { 'view.v1': string }): void;
};

export type Message<Type> = Extract<ToView, { type: Type }>;

export const { postMessage: tell, getState, setState } = acquireVsCodeApi();

export const SURFACE = document.documentElement.dataset.surface as Surface;

export function onMessage<Type extends ToView['type']>(type: Type, act: (message: Message<Type>) => void): void {
  addEventListener('message', ({ data, origin }) => origin === window.origin && data?.type === type && act(data));
}

export const workspace = new Observable<Message<'workspace'> | undefined>(undefined);
onMessage('workspace', (message) => workspace.set(message));

export function serviceInEditor(): Service {
  tell({ type: 'ready' });
  return connectOver({
    send: (bytes) => tell({ type: 'service', bytes: bytes.slice() }),
    receive: (take) => onMessage('service', ({ bytes }) => take(bytes)),
    close: () => {},
  });
}
