import type { Engine } from '../engine/engine';
import type { Histories } from '../engine/history/histories';
import type { Bus, Environment } from '../engine/ports';
import type { Searcher } from '../engine/search/searcher';

/** Runs a call on a part that may live in another thread. */
export type Ask<Part> = <T>(use: (part: Part) => Promise<T>) => Promise<T>;

export type Methods<Class> = { [Name in keyof Class as Name extends 'history' ? never : Name]: Class[Name] };

/** What a host gives to make a service of. */
export interface Parts {
  engine: Ask<Methods<Engine>>;
  history: Ask<Methods<Histories>>;
  searcher: Ask<Methods<Searcher>>;
  listen: Bus['listen'];
  /** For a client of the daemon: the variables that decide which files are left out of its answers. */
  environment?: Environment;
  close?(): void | Promise<void>;
}
