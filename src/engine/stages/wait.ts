/** The asking side of a want. The build may run in another tab or engine, so this goes by the bus and the repo's record. */
import type { Needs } from '../context';
import type { RepoRecord } from '../storage/records';
import { isMet, type Want } from './want';

/** Calls `isOver` with the repo's record, now and after each change, until it returns true or the signal aborts. */
export async function watchRepo(
  { bus, repos }: Needs<'bus' | 'repos'>,
  repoId: string,
  signal: AbortSignal,
  isOver: (repo: RepoRecord) => boolean,
): Promise<void> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stop = bus.listen(({ type }) => type === 'changed' && onChange());
  signal.addEventListener('abort', onChange);
  try {
    while (!signal.aborted) {
      const next = new Promise<void>((resolve) => {
        wake = resolve;
      });
      if (isOver(await repos.get(repoId))) return;
      await next;
    }
  } finally {
    stop();
    signal.removeEventListener('abort', onChange);
  }
}

/** Resolves once the wants are met, or the signal aborts. With `while`, it also resolves once that is false. */
export async function askBuild(
  context: Needs<'bus' | 'repos'>,
  repoId: string,
  wants: readonly Want[],
  { signal, isOver }: { signal: AbortSignal; isOver?: (repo: RepoRecord) => boolean },
): Promise<void> {
  const id = crypto.randomUUID();
  let asked: string | undefined;
  try {
    await watchRepo(context, repoId, signal, (repo) => {
      const running = repo.draft?.running;
      if (isOver?.(repo)) return true;
      if (!running) return false;
      const unmet = wants.filter((want) => !isMet(running, want));
      // Each listing of the source hears only what is asked of it.
      if (unmet.length > 0 && asked !== running.listing)
        context.bus.send({ type: 'wanted', id, listing: running.listing, wants: unmet });
      asked = running.listing;
      return unmet.length === 0;
    });
  } finally {
    if (asked) context.bus.send({ type: 'unwanted', id });
  }
}
