import type { EngineHandlers } from '../engine/engine';
import type { Bus, Client, Environment } from '../engine/ports';
import type { SearcherHandlers } from '../engine/search/searcher';

/** Calls a function of the engine or of the searcher for a client. That part may live in another thread. */
export type PartCall = (client: Client, name: string, ...args: unknown[]) => Promise<unknown>;

/** What a host gives to make a service of. */
export interface Parts {
  engine: PartCall;
  searcher: PartCall;
  listen: Bus['listen'];
  /** For a client of the daemon: the variables that decide which files are left out of its answers. */
  environment?: Environment;
  close?(): void | Promise<void>;
}

/** Calls one of a part's functions by its name, with the arguments that follow its context. */
type Caller<Handlers> = <Name extends keyof Handlers & string>(
  name: Name,
  ...args: Handlers[Name] extends (context: never, ...args: infer Args) => unknown ? Args : never
) => Handlers[Name] extends (...args: never) => infer Result ? Result : never;

export type EngineCaller = Caller<EngineHandlers>;
export type SearcherCaller = Caller<SearcherHandlers>;
