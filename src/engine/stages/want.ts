/** What a question needs from a build that is still running. docs/architecture.md describes the stages. */
import { quickHash } from '../../core/hash';
import type { RepoPath } from '../../core/paths';
import type { Expression } from '../../core/query/expression';
import type { Mention } from '../../core/query/mention';
import type { Stage } from '../../core/segment/segment';
import type { RunningDraft } from '../storage/records';

/** The files that have the mention must reach the stage. */
export interface MentionWant {
  kind: 'mention';
  stage: Stage;
  mention: Mention;
  /** A query's conditions, of which those on paths rule files out. */
  within?: Expression;
  /** If such files have more bytes, only some reach the text stage, and none is parsed. */
  mostBytes?: number;
}

export type Want =
  | MentionWant
  /** These files must be parsed. */
  | { kind: 'files'; paths: RepoPath[] }
  /** Every file must have its terms. A build of a single pass gets there only by ending. */
  | { kind: 'ranking' }
  /** The listing must be of the source as it is now, or later. */
  | { kind: 'listing'; id: string };

/** For a guess at a name, the files that have it are parsed if they are at most this large. That takes a second or two. */
export const NAME_BYTES = 12e6;

/** A draft records wants by hash, so that no query is stored. */
export const keyOfWant = (want: Want): number => quickHash(JSON.stringify(want));

export function isMet({ done, hasTextStage, met }: RunningDraft, want: Want): boolean {
  if (want.kind === 'ranking') return hasTextStage && done !== 'listing';
  const stage = want.kind === 'mention' ? want.stage : 'syntax';
  return (want.kind !== 'listing' && (done === 'syntax' || done === stage)) || met.includes(keyOfWant(want));
}

/** The searcher's reply to a call that it cannot answer in full yet. The service has the wants met, and calls again. */
export class Unmet {
  readonly unmet: [repoId: string, wants: Want[]][];

  constructor(unmet: Unmet['unmet']) {
    this.unmet = unmet;
  }
}
