/** Answers the calls that reach a source or change a repo. Searching is apart, in `Searcher`, so that a build never delays it. */
import { isBuilding } from './build/record';
import { createContext } from './context';
import { refill } from './external/publish';
import * as builds from './handlers/builds';
import * as comparisons from './handlers/comparisons';
import type { CallContext } from './handlers/context';
import * as history from './handlers/history';
import * as repos from './handlers/repos';
import * as settings from './handlers/settings';
import * as stages from './handlers/stages';
import { changedPaths, newSearchCaches, searchCommits } from './history/search';
import { pastLinesOf, withLastChanges } from './history/trace';
import { fillWithOwnModel } from './models/own-filler';
import type { Client, EnginePorts } from './ports';
import { exportIndex } from './sharing/export';
import { storedBytes } from './storage/size';
import { Background } from './upkeep/background';
import { Upkeep } from './upkeep/upkeep';

const HANDLERS = {
  ...repos,
  ...builds,
  ...stages,
  ...settings,
  ...history,
  ...comparisons,
  searchCommits,
  changedPaths,
  pastLinesOf,
  withLastChanges,
  fillWithOwnModel,
  exportIndex,
  storedBytes,
};

export type EngineHandlers = typeof HANDLERS;

export class Engine {
  /** The host uses this to start background work and to wait for it. */
  readonly upkeep: Upkeep;
  readonly #context: CallContext;

  /** A guest, which works for one client alone, leaves its background jobs to its `host`. */
  constructor(ports: EnginePorts, host?: Engine) {
    const context = createContext(ports);
    this.upkeep = new Upkeep(context, host?.upkeep.background ?? new Background(context));
    this.#context = { ...context, upkeep: this.upkeep, historyCaches: newSearchCaches() };
  }

  /** Every call names its client, so that none can answer without that client's patterns. */
  async call(client: Client, name: string, ...args: unknown[]): Promise<unknown> {
    return Reflect.get(HANDLERS, name)({ ...this.#context, client }, ...args);
  }

  /** Marks the builds that a killed process has left as interrupted, without resuming them. */
  async endAbandonedBuilds(): Promise<void> {
    for (const { id } of (await this.#context.repos.all()).filter(isBuilding))
      await this.upkeep.builds.endIfAbandoned(id);
  }

  /** Writes the rows of a repo's index to the external index again. */
  refill(repoId: string): Promise<void> {
    return refill(this.#context, repoId);
  }
}
