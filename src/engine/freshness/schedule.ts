import pLimit from 'p-limit';
import type { Needs } from '../context';
import type { RepoRecord } from '../storage/records';
import { canBeChecked } from './describe';

const MOST_DOUBLINGS = 4;
const CHECKS_AT_ONCE = 4;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Checks every indexed repo on opening, and then as often as its settings say; ever less often while that fails. */
export class CheckSchedule {
  readonly #context: Needs<'repos'>;
  readonly #check: (repoId: string) => Promise<RepoRecord>;
  readonly #lastTry = new Map<string, number>();
  readonly #failures = new Map<string, number>();
  readonly #underWay = new Set<string>();
  readonly #inTurn = pLimit(CHECKS_AT_ONCE);
  #dueSince = Date.now();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(context: Needs<'repos'>, check: (repoId: string) => Promise<RepoRecord>) {
    this.#context = context;
    this.#check = check;
  }

  /** Call it whenever a repo or its settings may have changed. */
  async plan(): Promise<void> {
    const repos = (await this.#context.repos.all()).filter(
      (repo) => repo.index && canBeChecked(repo) && !repo.awaitsConsent && !this.#underWay.has(repo.id),
    );
    clearTimeout(this.#timer);
    const now = Date.now();
    for (const repo of repos) if (this.#dueAt(repo) <= now) void this.#run(repo.id);
    const next = Math.min(...repos.map((repo) => this.#dueAt(repo)));
    this.#timer = setTimeout(() => void this.plan(), Math.min(next - now, LONGEST_TIMEOUT_MS));
  }

  /** For when the user comes back to the tab, or the network does. */
  async checkSoon(): Promise<void> {
    this.#dueSince = Date.now();
    await this.plan();
  }

  /** A check by any tab counts. */
  #dueAt(repo: RepoRecord): number {
    const { id, check, settings } = repo;
    const failures = isFailing(repo) ? (this.#failures.get(id) ?? 0) : 0;
    const last = Math.max(this.#lastTry.get(id) ?? 0, Date.parse(check?.checkedAt ?? '') || 0);
    const due =
      last < this.#dueSince
        ? this.#dueSince
        : last + settings.checkEveryMinutes * 60_000 * 2 ** Math.min(failures, MOST_DOUBLINGS);
    return Math.max(due, check?.restUntil ?? 0);
  }

  async #run(repoId: string): Promise<void> {
    this.#underWay.add(repoId);
    this.#lastTry.set(repoId, Date.now());
    // A check records its own failure; it rejects only if the repo is gone.
    const repo = await this.#inTurn(() => this.#check(repoId)).catch(() => undefined);
    this.#failures.set(repoId, repo && isFailing(repo) ? (this.#failures.get(repoId) ?? 0) + 1 : 0);
    this.#underWay.delete(repoId);
    await this.plan();
  }
}

function isFailing({ check, builds, settings }: RepoRecord): boolean {
  return check?.changedFiles === null || (settings.autoUpdate !== 'off' && builds[0]?.status === 'failed');
}
