/** What a folder's .git says, read without its index file, whose newer forms no library for the browser reads. */
import pMap from 'p-map';
import { hasCode, toFailure } from '../../core/errors';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { decodeText } from '../../core/inclusion/content';
import { joinPath, type RepoPath } from '../../core/paths';
import { isCommitId, parseRemoteAddress, shortRef } from '../../core/source/remote-address';
import type { Head } from '../../engine/ports';
import type { Folder } from '../folder/folder';
import type { Committed } from '../folder/working-tree';
import { historyUnavailable, LocalObjects } from './local-objects';
import type { GitTreeEntry } from './objects';

const MOST_COMMITS = 200_000;
const READS_IN_FLIGHT = 16;

export class LocalGit {
  readonly objects: LocalObjects;
  readonly #folder: Folder;
  /** By tree id: those of the last HEAD, nearly all of which the next HEAD shares. */
  #trees = new Map<string, Map<string, GitTreeEntry>>();
  #lastCount: { between: string; distance: Distance } | undefined;

  constructor(folder: Folder) {
    this.#folder = folder;
    this.objects = new LocalObjects(folder);
  }

  /** Trouble with the history is reported and not thrown, since the files can be indexed without it. */
  async head(): Promise<Head> {
    try {
      return await this.#readHead();
    } catch (error) {
      if (hasCode(error, 'no-permission')) throw error;
      return { commit: null, ref: null, historyProblem: toFailure(error) };
    }
  }

  async exclude(): Promise<string> {
    return (await this.#text('info/exclude')) ?? '';
  }

  async treeOf(commit: string): Promise<Committed> {
    const committed = new Map<RepoPath, Map<string, GitTreeEntry>>();
    const trees = new Map<string, Map<string, GitTreeEntry>>();
    const read = async ([path, id]: [RepoPath, string]): Promise<[RepoPath, string][]> => {
      const entries = this.#trees.get(id) ?? new Map((await this.objects.tree(id)).map((entry) => [entry.name, entry]));
      trees.set(id, entries);
      committed.set(path, entries);
      return [...entries.values()]
        .filter(({ kind }) => kind === 'folder')
        .map((entry) => [joinPath(path, entry.name), entry.id]);
    };
    let level: [RepoPath, string][] = [['', (await this.objects.commit(commit)).tree]];
    while (level.length > 0) level = (await pMap(level, read, { concurrency: READS_IN_FLIGHT })).flat();
    this.#trees = trees;
    return committed;
  }

  /** Reads ever more generations behind both commits until the count is exact. */
  async distance(indexed: string | null, head: string): Promise<Distance> {
    const between = `${indexed} ${head}`;
    if (this.#lastCount?.between === between) return this.#lastCount.distance;
    const shallow = new Set((await this.#text('shallow'))?.split('\n'));
    const graph = new Map<string, Commit>();
    let unread = indexed ? [indexed, head] : [head];
    for (let generation = 1, measureAt = 1; graph.size < MOST_COMMITS; generation++) {
      for (const commit of await pMap(unread, (id) => this.objects.commit(id), { concurrency: READS_IN_FLIGHT })) {
        graph.set(commit.id, shallow.has(commit.id) ? { ...commit, parents: [] } : commit);
      }
      unread = [...new Set(unread.flatMap((id) => graph.get(id)?.parents ?? []))].filter((id) => !graph.has(id));
      if (generation < measureAt && unread.length > 0) continue;
      measureAt *= 2;
      const everything = (): Distance => ({
        ahead: 0,
        behind: graph.size,
        missing: [...ancestry(graph, head)].flatMap((id) => graph.get(id) ?? []),
      });
      const distance = indexed ? measureDistance(graph, indexed, head) : unread.length === 0 && everything();
      if (!distance) continue;
      this.#lastCount = { between, distance };
      return distance;
    }
    throw historyUnavailable(`the count needs more than ${MOST_COMMITS.toLocaleString('en')} commits`);
  }

  async #readHead(): Promise<Head> {
    const [head, config = '', entries] = await Promise.all([
      this.#text('HEAD'),
      this.#text('config'),
      this.#folder.list('.git'),
    ]);
    if (await this.#folder.open('.git'))
      throw historyUnavailable('it is a linked worktree or a submodule, whose history lies outside the folder');
    if (head === undefined) return { commit: null, ref: null };
    if (/^\s*objectformat\s*=\s*sha256/im.test(config)) throw historyUnavailable('it uses SHA-256 object ids');
    if (/^\s*refstorage\s*=\s*reftable/im.test(config)) throw historyUnavailable('it keeps its refs in a reftable');

    const packed = (await this.#text('packed-refs')) ?? '';
    const resolve = async (ref: string): Promise<string | null> => {
      const packedAt = packed.indexOf(` ${ref}\n`);
      return (await this.#text(ref))?.trim() ?? (packedAt < 0 ? null : packed.slice(packedAt - 40, packedAt));
    };
    const branch = /^ref: (.+)/.exec(head)?.[1];
    const commit = branch ? await resolve(branch) : head.trim();
    if (commit !== null && !isCommitId(commit)) throw historyUnavailable('HEAD is damaged');
    if (commit) await this.treeOf(commit);

    const has = (name: string): boolean => entries?.some((entry) => entry.name === name) ?? false;
    const ofOrigin = /^ref: refs\/remotes\/origin\/(.+)/.exec(
      (await this.#text('refs/remotes/origin/HEAD')) ?? '',
    )?.[1];
    return {
      commit,
      ref: branch ? shortRef(branch) : null,
      origin: originIn(config),
      defaultBranch:
        ofOrigin ?? ((await resolve('refs/heads/main')) ? 'main' : (await resolve('refs/heads/master')) && 'master'),
      operation: has('rebase-merge') || has('rebase-apply') ? 'rebase' : has('MERGE_HEAD') ? 'merge' : undefined,
    };
  }

  /** Git replaces these files by renaming, which can fall between opening and reading. */
  async #text(name: string, tries = 3): Promise<string | undefined> {
    const file = await this.#folder.open(`.git/${name}`);
    return file
      ?.read()
      .then(decodeText, (error: unknown) => (tries > 1 ? this.#text(name, tries - 1) : Promise.reject(error)));
  }
}

/** Without credentials. A remote that is a path on this machine is none that a browser could reach. */
function originIn(config: string): string | undefined {
  const url = /\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S*[@:]\S*)/m.exec(config)?.[1];
  try {
    return url && parseRemoteAddress(url).url;
  } catch {
    return undefined;
  }
}
