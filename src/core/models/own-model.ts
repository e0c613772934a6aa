/** A model that belongs to one client, and that no repo's settings name. */
import type { ModelChoice } from './choice';

interface Work {
  done: number;
  total: number;
  error?: unknown;
}

export interface OwnModel<W extends Work = Work> {
  model: ModelChoice;
  /** By repo id: how many of the vectors are there. */
  work: Record<string, W | undefined>;
}

/** From half of the vectors on, as after an update, the rest are worth waiting for, or doing without. */
export const isMostlyDone = (work: Work | undefined): boolean => work !== undefined && 2 * work.done >= work.total;

/** The repo as that client sees it. */
export function withOwnModel<Repo extends { id: string; settings: object }>(
  repo: Repo,
  { model, work }: OwnModel,
): Repo {
  const own = work[repo.id];
  return {
    ...repo,
    settings: { ...repo.settings, model },
    servingModel: model.provider !== 'built-in' && isMostlyDone(own) ? model : undefined,
    modelWork: own && (own.error || own.done < own.total) ? own : undefined,
  };
}
