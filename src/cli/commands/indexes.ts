/** `index`, `status`, `files`, `skipped`, `list` and `remove`. Each command returns its exit code. */
import { openAsBlob } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { TidemarkError } from '../../core/errors';
import { MAGIC } from '../../core/index-file';
import { printable } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { Codebase, OpenedRepo } from '../codebase';
import { targetEvenIfDeleted, targetOf } from '../target';
import { filesText, skippedText, withReasons } from '../text/files';
import { placeOf, refChangeNotice, reposText, statusText } from '../text/format';
import { type PrintOptions, shell } from './output';

const withoutLogin = (typed: string): string => printable(typed.replace(/(?<=:\/\/)[^/@]*@/, ''));

async function refuseToOverwrite(out: string): Promise<void> {
  const stats = await stat(out).catch(() => undefined);
  if (!stats?.isFile() || stats.size === 0) return;
  if ((await (await openAsBlob(out)).slice(0, MAGIC.length).text()) !== MAGIC)
    throw new TidemarkError(
      'would-replace',
      `${out} exists and is not an index file. Delete it, or give another name.`,
    );
}

/** A failed build is ignored if a later check has found the index current. */
const isComplete = ({ lastBuild, freshness, modelWork, updateError }: Repo): boolean =>
  !updateError && !modelWork?.error && (lastBuild?.status === 'ok' || freshness.verdict === 'current');

export async function index(
  typed: string,
  options: PrintOptions & { out?: string; cards: boolean; force?: boolean },
): Promise<number> {
  const { out, cards, force } = options;
  if (out) await refuseToOverwrite(out);
  const target = targetOf(typed);
  const session = shell.openSession([target]);
  const catchUp = (codebase: Codebase, begun: OpenedRepo): Promise<Repo> => {
    shell.say([`Indexing ${begun.repo.name}`]);
    return shell.catchUpWithProgress(session, { force, fully: cards, defersTextStage: true })(codebase, begun);
  };
  const { repo, answer: file } = await session.ask([target], { catchUp }, async ({ service, repo }) =>
    out && isComplete(repo) ? service.exportIndex(repo.id) : undefined,
  );
  if (out && file) {
    await writeFile(out, new Uint8Array(await file.arrayBuffer())).catch(({ code }) => {
      const message = `Cannot write ${out} (${code}). Give a file in a folder that exists and can be written.`;
      throw new TidemarkError('bad-argument', message);
    });
  }
  shell.print(options, repo, () => statusText(repo, undefined));
  if (file) shell.say([`Wrote ${out}. It contains the source code.`]);
  return isComplete(repo) ? 0 : 2;
}

export async function status(typed: string, options: PrintOptions): Promise<number> {
  const target = targetOf(typed);
  const session = shell.openSession([target]);
  const { repo, otherRef } = await session.withCodebase(target, async (codebase) => {
    const find = (): Promise<Repo | undefined> => codebase.find().then(({ own, enclosing }) => own ?? enclosing);
    const known = await find();
    // A check would wait for the large update that is already on its way to the source's state.
    if (known && (!known.building || known.freshness.verdict === 'current')) await codebase.check(known);
    const repo = await find();
    return { repo, otherRef: repo && (await codebase.otherRef(repo)) };
  });
  const shown = withoutLogin(typed);
  shell.print(options, repo ?? null, () =>
    repo ? statusText(repo, session.progress.get(repo.id)) : `${shown} is not indexed. Run: tidemark index ${shown}`,
  );
  if (repo && otherRef) shell.say([refChangeNotice(repo, otherRef)]);
  return otherRef ? 1 : { current: 0, stale: 1, unknown: 2 }[repo?.freshness.verdict ?? 'unknown'];
}

export async function files(typed: string, options: PrintOptions & { skipped?: boolean }): Promise<number> {
  const { answer, repo } = await shell.askAbout(typed, ({ service, repo }) => service.files(repo.id), {
    refreshesSkipped: true,
  });
  shell.warnIfStale(repo);
  shell.print(options, options.skipped ? withReasons(answer) : answer, () =>
    (options.skipped ? skippedText : filesText)(answer),
  );
  return 0;
}

export async function list(options: PrintOptions): Promise<number> {
  const repos = await shell.openSession().client.use((service) => service.repos());
  shell.print(options, repos, () => reposText(repos));
  return 0;
}

export async function remove(typed: string, options: PrintOptions): Promise<number> {
  const removed = await shell.openSession().withCodebase(targetEvenIfDeleted(typed), async (codebase) => {
    const cleared = await codebase.clear();
    return cleared.length > 0 ? cleared : codebase.clearListedAs(typed);
  });
  shell.print(options, removed, () => removed.map((repo) => `Removed the index of ${placeOf(repo)}.`).join('\n'));
  if (removed.length === 0) shell.say([`${withoutLogin(typed)} is not indexed. tidemark list shows what is.`]);
  return removed.length > 0 ? 0 : 1;
}
