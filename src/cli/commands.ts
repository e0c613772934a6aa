/** `index`, `search`, `status` and `skipped`. Each returns its exit code. */
import { openAsBlob } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { TidemarkError } from '../core/errors';
import { MAGIC } from '../core/index-file';
import { counted, printable } from '../core/wording';
import type { Repo, SearchMode } from '../engine/api';
import { Codebase } from './codebase';
import { budgetOf, modelLine, noticeLines, progressLine, refChange, statusText } from './format';
import { hitsText } from './hits-text';
import { skippedText, withReasons } from './skipped';
import { targetOf } from './target';

/** JSON leaves these control characters as they are. */
const asJson = (data: unknown): string =>
  JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

export const print = (json: boolean | undefined, data: unknown, text: string): unknown =>
  process.stdout.write(`${json ? asJson(data) : text}\n`);

async function withProgress<T>(codebase: Codebase, work: Promise<T>): Promise<T> {
  let last = '';
  const say = async (): Promise<void> => {
    const repo = await codebase.repo();
    const cards = repo?.index?.cardsPending ? `${counted(repo.index.cardsPending, 'file card')} to go` : '';
    const line =
      repo?.lastBuild?.status === 'running' && codebase.progress
        ? progressLine(codebase.progress)
        : (repo && modelLine(repo)) || cards;
    if (line && line !== last) console.error(line);
    last = line;
  };
  const timer = setInterval(say, process.stderr.isTTY ? 1000 : 5000);
  return work.finally(() => clearInterval(timer));
}

/** With its index built or brought up to date. */
export async function indexed(typed: string): Promise<{ codebase: Codebase; repo: Repo }> {
  const codebase = new Codebase(targetOf(typed));
  const { id } = await codebase.refresh();
  return { codebase, repo: await withProgress(codebase, codebase.settled(id)) };
}

async function refuseToOverwrite(out: string): Promise<void> {
  const stats = await stat(out).catch(() => undefined);
  if (!stats?.isFile() || stats.size === 0) return;
  if ((await (await openAsBlob(out)).slice(0, MAGIC.length).text()) !== MAGIC)
    throw new TidemarkError('would-replace', `${out} exists and is no index file. Delete it, or give another name.`);
}

export async function index(
  typed: string,
  { out, json, cards }: { out?: string; json?: boolean; cards: boolean },
): Promise<number> {
  if (out) await refuseToOverwrite(out);
  const codebase = new Codebase(targetOf(typed));
  const { id, name } = await codebase.refresh();
  console.error(`Indexing ${printable(name)}`);
  const repo = await withProgress(codebase, codebase.settled(id, cards));
  await codebase.engine.tidied();
  const isWhole = repo.lastBuild?.status === 'ok' && !repo.modelWork?.error;
  if (out && isWhole) {
    await writeFile(out, new Uint8Array(await (await codebase.engine.exportIndex(id)).arrayBuffer())).catch(
      ({ code }) => {
        throw new TidemarkError(
          'bad-argument',
          `Cannot write ${out} (${code}). Give a file in a folder that exists and can be written.`,
        );
      },
    );
  }
  print(json, repo, statusText(repo, undefined));
  if (out && isWhole) console.error(`Wrote ${out}. It contains the source code.`);
  return isWhole ? 0 : 2;
}

export async function search(
  query: string,
  typed: string,
  { json, limit, mode, weak }: { json?: boolean; limit: number; mode: SearchMode; weak?: boolean },
): Promise<number> {
  const { codebase, repo } = await indexed(typed);
  const result = await codebase.questions(repo.id).search(query, { repoId: repo.id, limit, mode, weak });
  for (const line of noticeLines(result, 'Run tidemark skipped to list them.')) console.error(line);
  print(json, { ...result, freshness: repo.freshness }, hitsText(result, budgetOf(200 * Math.max(limit, 10))));
  if (result.notes.some(({ kind }) => kind === 'too-slow')) return 2;
  return (result.commits ?? result.hits).length > 0 ? 0 : 1;
}

export async function status(typed: string, { json }: { json?: boolean }): Promise<number> {
  const codebase = new Codebase(targetOf(typed));
  const find = async (): Promise<Repo | undefined> => (await codebase.repo()) ?? codebase.enclosingRepo();
  const known = await find();
  if (known) await codebase.check(known);
  const repo = await find();
  const shown = printable(typed.replace(/(?<=:\/\/)[^/@]*@/, ''));
  print(
    json,
    repo ?? null,
    repo ? statusText(repo, undefined) : `${shown} is not indexed. Run: tidemark index ${shown}`,
  );
  const otherRef = repo && (await codebase.otherRef(repo));
  if (otherRef) console.error(printable(refChange(repo, otherRef)));
  if (otherRef || repo?.freshness.isStale) return 1;
  return repo?.freshness.isStale === false && repo.freshness.state !== 'unknown' ? 0 : 2;
}

export async function skipped(typed: string, { json }: { json?: boolean }): Promise<number> {
  const { codebase, repo } = await indexed(typed);
  const files = await codebase.engine.files(repo.id);
  print(json, withReasons(files), skippedText(files));
  return 0;
}
