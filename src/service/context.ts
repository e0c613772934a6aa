import type { Client } from '../engine/ports';
import type { ClientModel } from './client-model';
import type { EngineCaller, SearcherCaller } from './parts';

/** The first argument of every function that answers one of the service's own calls. */
export interface ServiceContext {
  client: Client;
  engine: EngineCaller;
  searcher: SearcherCaller;
  model: ClientModel;
}
