/** What the extension's host and its webviews say to each other. */
import type { LineRange, View } from '../client/view-format';
import type { Failure } from '../core/errors';
import type { Place } from '../engine/api';

/** The side bar shows searches and a symbol's impact. The page is an editor tab with a comparison, log or map. */
export type Surface = 'side-bar' | 'page';

export interface RootState {
  name: string;
  repoId?: string;
  failure?: Failure;
  /** Why automatic indexing is paused, if it is. */
  paused?: string;
  notices: string[];
}

export interface FilePlace {
  repoId: string;
  path: string;
  lines?: LineRange;
  /** A revision, in place of the file on disk. */
  at?: string;
}

type ServiceMessage = { type: 'service'; bytes: Uint8Array };

export type ToView =
  | ServiceMessage
  | { type: 'show'; changes: Partial<View> }
  | { type: 'impact'; repoId: string; targets: (Place & { resolved?: boolean })[] }
  | { type: 'workspace'; roots: RootState[]; unsaved: string[] };

export type FromView =
  | ServiceMessage
  | { type: 'ready' | 'close' }
  | { type: 'run'; command: 'update' | 'setKey' }
  | { type: 'open'; place: FilePlace }
  | { type: 'show'; on: Surface; changes: Partial<View> };
