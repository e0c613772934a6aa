import type { Client } from '../engine/ports';
import type { ClientModel } from './client-model';
import type { EngineCaller, SearcherCaller } from './parts';
import type { RepoFeed } from './repo-feed';

/** The first argument of every function that answers one of the service's own calls. */
export interface ServiceContext {
  client: Client;
  engine: EngineCaller;
  searcher: SearcherCaller;
  /** It does not wait for a running build, and so may answer from a part of a repo. */
  searcherAtOnce: SearcherCaller;
  model: ClientModel;
  feed: RepoFeed;
}
