/** Migrates earlier versions' stores, one for each folder or URL, into the single store without parsing again. */
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLONES } from '../adapters/node/disk-files';
import { decodeRecord } from '../adapters/node/record-codec';
import { isDraft, readSealed } from '../adapters/node/sealed-file';
import { inGroupsOf } from '../core/collections';
import { keepModel } from '../engine/models/filler';
import type { EnginePorts, Write } from '../engine/ports';
import { isFileTable, type RepoRecord, TABLES } from '../engine/storage/records';

/** The newer cache comes first, since it was migrated from the older. */
const EARLIER = ['v2', 'v1'];
const RECORDS_AT_ONCE = 500;

const namesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => !isDraft(name)) : [];

function readRecord(folder: string, table: string, name: string): unknown {
  const bytes = readSealed(join(folder, table, name), () => {});
  return bytes && decodeRecord(bytes, folder);
}

export async function takeOverEarlierCaches(cache: string, ports: Pick<EnginePorts, 'store' | 'bus'>): Promise<void> {
  for (const earlier of EARLIER.map((version) => join(cache, '..', version)))
    for (const name of namesIn(earlier))
      await takeOver(join(earlier, name), name, cache, ports).catch((error: unknown) =>
        console.error(`The cache in ${join(earlier, name)} is left for the next start:`, error),
      );
}

/** The repos are written last and the folder is deleted after that, so an interrupted migration can resume. */
async function takeOver(
  folder: string,
  address: string,
  cache: string,
  { store, bus }: Pick<EnginePorts, 'store' | 'bus'>,
): Promise<void> {
  const repos = namesIn(join(folder, 'repos'))
    .flatMap((name) => (readRecord(folder, 'repos', name) as RepoRecord | undefined) ?? [])
    .map((repo) => adapted(repo, address, readRecord(folder, 'locations', repo.sourceId)));
  const present = await store.all('repos');
  const twins = repos.map((repo) => present.find(({ id, path }) => id === repo.id || (path && path === repo.path)));
  // A twin that was added at another time means that an earlier version is still in use, so its cache stays.
  if (repos.length === 0 || twins.some((twin, i) => twin && twin.addedAt !== repos[i].addedAt)) return;
  bus.send({ type: 'migration', done: 0, total: 1 });
  if (!twins.some(Boolean)) {
    for (const table of TABLES.filter((name) => !isFileTable(name) && !/^(repos|preferences|secrets)$/.test(name)))
      for (const names of inGroupsOf(RECORDS_AT_ONCE, namesIn(join(folder, table)))) {
        const records = names.map((name) => ({
          table,
          key: decodeURIComponent(name),
          value: readRecord(folder, table, name),
        }));
        await store.write(records.filter(({ value }) => value !== undefined) as Write[]);
      }
    await store.write(repos.map((repo) => ({ table: 'repos', key: repo.id, value: repo })));
  }
  for (const inner of [CLONES, ...TABLES.filter(isFileTable)])
    for (const name of namesIn(join(folder, inner)))
      if (!existsSync(join(cache, inner, name))) renameSync(join(folder, inner, name), join(cache, inner, name));
  rmSync(folder, { recursive: true, force: true });
}

/** Resets the repo's model, which came from a command's environment: each client now supplies its own. */
function adapted(repo: RepoRecord, address: string, location: unknown): RepoRecord {
  const { settings, servingModel, source } = repo;
  for (const model of [servingModel, settings.model])
    if (model && model.provider !== 'built-in') keepModel(repo, model);
  return {
    ...repo,
    ...(typeof location === 'string' && { path: location }),
    servingModel: undefined,
    modelWork: undefined,
    settings: {
      ...settings,
      model: { provider: 'built-in' },
      ...(source.kind === 'remote' ? { addresses: [address] } : { autoUpdate: 'always' }),
    },
  };
}
