/** One folder or URL, and its repo in the service. */
import { join, sep } from 'node:path';
import { hasCode, TidemarkError } from '../core/errors';
import type { ModelChoice } from '../core/models/choice';
import { parseRemoteAddress } from '../core/source/remote-address';
import { isLoginRefused, loginsFor } from '../core/source/token';
import { printable } from '../core/wording';
import type { Repo, RepoSettings } from '../engine/api';
import type { Service } from '../service/api';
import { modelFromEnvironment } from './environment';
import type { Target } from './target';
import { placeOf, refChange } from './text/format';

const modelsBrought = new WeakMap<Service, { model: string; told: Promise<void> }>();

/** A connection is told again only if the model has changed, since that ends the work under way for it. */
export function bringModel(service: Service, choice: ModelChoice): Promise<void> {
  const [model, last] = [JSON.stringify(choice), modelsBrought.get(service)];
  const told = last?.model === model ? last.told : service.bringModel(choice);
  modelsBrought.set(service, { model, told });
  return told;
}

export interface Begun {
  repo: Repo;
  /** Its first build has started since it was asked for, so no scan need follow. */
  isNew: boolean;
}

export interface CatchingUp {
  force?: boolean;
  fully?: boolean;
  /** An ignored file that comes or goes does not make an index stale, but its list of what is left out. */
  listsAll?: boolean;
}

export class Codebase {
  readonly service: Service;
  readonly target: Target;

  constructor(service: Service, target: Target) {
    this.service = service;
    this.target = target;
  }

  /** `enclosing` is the repo of a sub-folder's whole checkout. */
  async find(): Promise<{ own?: Repo; enclosing?: Repo }> {
    const [repos, { target }] = [await this.service.repos(), this];
    if (target.kind === 'remote')
      return { own: repos.findLast(({ settings }) => settings.addresses?.includes(target.address)) };
    const at = (folder: string): Repo | undefined => repos.find(({ path }) => path === folder);
    return { own: at(target.where), enclosing: target.top === target.where ? undefined : at(target.top) };
  }

  /** Its own repo, and those of its sub-folders and refs. */
  async repos(): Promise<Repo[]> {
    const { own } = await this.find();
    const repos = await this.service.repos();
    const folders = repos.filter(({ id, path }) => id === own?.id || path?.startsWith(join(this.target.where, sep)));
    // A page can have added other refs of a folder.
    const isRefOfOne = ({ source, sourceId }: Repo): boolean =>
      source.kind === 'revision' && folders.some((folder) => folder.sourceId === sourceId);
    return [...folders, ...repos.filter(isRefOfOne)];
  }

  /** Removes them all, and gives what they were. */
  async clear(): Promise<Repo[]> {
    const removed = await this.repos();
    for (const { id } of removed) await this.service.remove(id);
    return removed;
  }

  /** For what a page has added, which no folder or typed URL leads to. */
  async clearListedAs(place: string): Promise<Repo[]> {
    const removed = (await this.service.repos()).filter((repo) => placeOf(repo) === place);
    for (const { id } of removed) await this.service.remove(id);
    return removed;
  }

  /** Compares an index with its source, and changes nothing else. */
  async check({ id, index }: Repo): Promise<void> {
    const { service, target } = this;
    if (!index || target.kind === 'folder') return void (await service.check(id, { onlyReports: true }));
    const { user, token } = parseRemoteAddress(target.where);
    for (const login of loginsFor(user, process.env.TIDEMARK_GIT_TOKEN || token)) {
      const { error } = await service.setToken(id, login.token ?? '');
      if (!isLoginRefused(error)) return;
    }
  }

  /** The ref that the next build is of, if that is not the index's. A host that is out of reach is for `check` to report. */
  async otherRef({ ref }: Repo): Promise<string | undefined> {
    if (this.target.kind === 'folder') return undefined;
    const meant = await this.service.refMeantBy({ url: this.target.where }).catch(() => null);
    return meant && meant !== ref ? meant : undefined;
  }

  /** Adds it if need be, and applies the environment. It waits for no build. */
  async begin(
    patterns: Pick<Partial<RepoSettings>, 'exclude' | 'excludeByAgent'> = {},
    model = modelFromEnvironment(),
  ): Promise<Begun> {
    const { service, target } = this;
    await bringModel(service, model);
    const { own, enclosing } = await this.find();
    // The user's come last, so that an agent's negation cannot lift them.
    const excludeAbove = enclosing && [...(enclosing.settings.excludeByAgent ?? []), ...enclosing.settings.exclude];
    const lists = { ...patterns, ...(excludeAbove && { excludeAbove }) };
    const repo =
      target.kind === 'remote'
        ? await this.#addRemote(own, target.address)
        : (own ?? (await service.addLocal({ kind: 'folder', location: target.where }, { settings: lists })));
    const differs = ([name, list]: [string, string[]]): boolean =>
      String(repo.settings[name as keyof RepoSettings] ?? '') !== String(list);
    const configured = Object.entries(lists).some(differs) ? await service.configure(repo.id, lists) : repo;
    if (target.kind === 'folder') service.watch(repo.id).catch(() => {});
    return { repo: configured, isNew: !own && !repo.index };
  }

  /** Resolves when the index is of the source as it was at the call, or later. Rejects if there is no index then. */
  async catchUp({ repo: begun, isNew }: Begun, { force, fully, listsAll }: CatchingUp = {}): Promise<Repo> {
    const { service } = this;
    const { id } = begun;
    // How a build ends is in the repo's last build.
    if (!isNew)
      await (force
        ? service.rebuild(id)
        : listsAll && begun.source.kind === 'folder'
          ? service.update(id)
          : service.catchUp(id));
    const repo = await service.settled(id, { fully });
    if (!repo.index && repo.lastBuild?.error)
      throw new TidemarkError(repo.lastBuild.error.code, repo.lastBuild.error.message);
    return repo;
  }

  /** The URL may by now mean another ref, as after a change of the default branch. Out of reach, the index still answers. */
  async #addRemote(known: Repo | undefined, address: string): Promise<Repo> {
    const { service, target } = this;
    try {
      const repo = await service.addByAddress({ url: target.where, token: process.env.TIDEMARK_GIT_TOKEN }, address);
      if (!known || known.id === repo.id) return repo;
      console.error(printable(refChange(known, repo.ref)));
      if (repo.index && known.settings.addresses?.length === 1) await service.remove(known.id);
      return repo;
    } catch (error) {
      if (known?.index && hasCode(error, 'unreachable', 'timeout', 'host-error')) return known;
      throw error;
    }
  }
}
