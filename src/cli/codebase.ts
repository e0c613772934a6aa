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
import { placeOf, refChangeNotice } from './text/format';

const sentModels = new WeakMap<Service, { model: string; sent: Promise<void> }>();

/** The model is sent again only if it has changed, since sending it cancels the embedding that is running. */
export function bringModel(service: Service, choice: ModelChoice): Promise<void> {
  const [model, last] = [JSON.stringify(choice), sentModels.get(service)];
  const sent = last?.model === model ? last.sent : service.bringModel(choice);
  sentModels.set(service, { model, sent });
  return sent;
}

export interface OpenedRepo {
  repo: Repo;
  /** The first build began after this request, so no scan is needed. */
  isNew: boolean;
}

export interface CatchUpOptions {
  force?: boolean;
  fully?: boolean;
  /** No question is expected before the build has ended. */
  defersTextStage?: boolean;
  /** Also refreshes the list of skipped files, which can change while the index is current. */
  refreshesSkipped?: boolean;
  /** The question can be answered during a large build, for which it then waits at most `patienceMs`. */
  early?: { patienceMs?: number };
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

  /** Lists the target's own repo, and those of its sub-folders and refs. */
  async repos(): Promise<Repo[]> {
    const { own } = await this.find();
    const repos = await this.service.repos();
    const folders = repos.filter(({ id, path }) => id === own?.id || path?.startsWith(join(this.target.where, sep)));
    // A page can have added other refs of a folder.
    const isRefOfOne = ({ source, sourceId }: Repo): boolean =>
      source.kind === 'revision' && folders.some((folder) => folder.sourceId === sourceId);
    return [...folders, ...repos.filter(isRefOfOne)];
  }

  /** Removes those repos, and returns them. */
  async clear(): Promise<Repo[]> {
    const removed = await this.repos();
    for (const { id } of removed) await this.service.remove(id);
    return removed;
  }

  /** Removes repos by their listed name, for those that a page has added and that have no folder or URL. */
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

  /** Gives the URL's present ref if it differs from the index's. `check` reports an unreachable host. */
  async otherRef({ ref }: Repo): Promise<string | undefined> {
    if (this.target.kind === 'folder') return undefined;
    const meant = await this.service.refMeantBy({ url: this.target.where }).catch(() => null);
    return meant && meant !== ref ? meant : undefined;
  }

  /** Adds the target if it is new, and applies the patterns and the model. It waits for no build. */
  async begin(
    patterns: Pick<Partial<RepoSettings>, 'exclude' | 'excludeByAgent'> = {},
    model = modelFromEnvironment(),
  ): Promise<OpenedRepo> {
    const { service, target } = this;
    await bringModel(service, model);
    const { own, enclosing } = await this.find();
    // The user's patterns come last, so that an agent's negation cannot lift them.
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
  async catchUp(
    { repo: begun, isNew }: OpenedRepo,
    { force, fully, defersTextStage, refreshesSkipped, early }: CatchUpOptions = {},
  ): Promise<Repo> {
    const { service } = this;
    const { id } = begun;
    // A failed build is reported in `lastBuild`.
    const call = force ? 'rebuild' : refreshesSkipped && begun.source.kind === 'folder' ? 'update' : 'catchUp';
    const building = early ? await service.searchable(id, { ...early, isNew }) : null;
    if (building) return building;
    if (!early && !isNew) await service[call](id);
    const repo = await service.settled(id, { fully, defersTextStage });
    if (!repo.index && repo.lastBuild?.error)
      throw new TidemarkError(repo.lastBuild.error.code, repo.lastBuild.error.message);
    return repo;
  }

  /** The URL may now mean another default branch. If the host is unreachable, the existing index is used. */
  async #addRemote(known: Repo | undefined, address: string): Promise<Repo> {
    const { service, target } = this;
    try {
      const repo = await service.addByAddress({ url: target.where, token: process.env.TIDEMARK_GIT_TOKEN }, address);
      if (!known || known.id === repo.id) return repo;
      console.error(printable(refChangeNotice(known, repo.ref)));
      if (repo.index && known.settings.addresses?.length === 1) await service.remove(known.id);
      return repo;
    } catch (error) {
      if (known?.index && hasCode(error, 'unreachable', 'timeout', 'host-error')) return known;
      throw error;
    }
  }
}
