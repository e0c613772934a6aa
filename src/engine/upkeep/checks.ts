/** Says when each repo is next checked: on opening, then as often as its settings say, and ever less often while that fails. */
import { backoff } from '../../core/async';
import { canBeChecked } from '../freshness/describe';
import type { RepoRecord } from '../storage/records';

export class CheckTimes {
  readonly #intervalMs: (() => number) | undefined;
  /** By repo id, its last scheduled check, and how many in a row had failed before that one. */
  readonly #tries = new Map<string, { at: number; failuresBefore: number }>();
  #allDueSince = Date.now();

  /** `intervalMs` takes the place of each repo's own setting. */
  constructor(intervalMs: (() => number) | undefined) {
    this.#intervalMs = intervalMs;
  }

  makeAllDue(): void {
    this.#allDueSince = Date.now();
  }

  recordAttempt(repo: RepoRecord): void {
    this.#tries.set(repo.id, { at: Date.now(), failuresBefore: this.#failuresOf(repo) });
  }

  /** Undefined for a repo that is not checked unasked. A check by any tab counts. */
  dueAt(repo: RepoRecord): number | undefined {
    const { id, index, check, settings, awaitsConsent } = repo;
    if (!index || !canBeChecked(repo) || awaitsConsent) return undefined;
    const last = Math.max(this.#tries.get(id)?.at ?? 0, Date.parse(check?.checkedAt ?? '') || 0);
    const intervalMs = this.#intervalMs?.() ?? settings.checkEveryMinutes * 60_000;
    const due = last < this.#allDueSince ? this.#allDueSince : last + backoff(intervalMs, this.#failuresOf(repo));
    return Math.max(due, check?.restUntil ?? 0);
  }

  #failuresOf({ id, check, builds, settings }: RepoRecord): number {
    const isFailing = check?.changedFiles === null || (settings.autoUpdate !== 'off' && builds[0]?.status === 'failed');
    return isFailing ? (this.#tries.get(id)?.failuresBefore ?? -1) + 1 : 0;
  }
}
