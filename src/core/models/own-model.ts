/** A client can use its own embedding model, overriding the repos' settings for that client only. */
import type { ModelChoice } from './choice';

interface Work {
  done: number;
  total: number;
  error?: unknown;
}

export interface OwnModel<W extends Work = Work> {
  model: ModelChoice;
  /** The embedding progress for each repo id. */
  work: Record<string, W | undefined>;
}

/** Once half of the vectors exist, as after an update, the model is used even though the rest are missing. */
export const isMostlyDone = (work: Work | undefined): boolean => work !== undefined && 2 * work.done >= work.total;

/** Returns the repo as the client that owns the model sees it. */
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
