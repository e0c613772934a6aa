/** Answers the calls that only read stored indexes. It shares no thread with a build. */

import * as graph from '../graph/handlers';
import type { Client, SearchPorts } from '../ports';
import { Unmet } from '../stages/want';
import * as search from './handlers';
import { createSearcherContext, type SearcherContext } from './reading';

const HANDLERS = { ...search, ...graph };

export type SearcherHandlers = typeof HANDLERS;

export class Searcher {
  readonly #context: SearcherContext;

  constructor(ports: SearchPorts) {
    this.#context = createSearcherContext(ports);
  }

  /** Every call names its client, so that none can answer without that client's patterns. */
  async call(client: Client, name: string, ...args: unknown[]): Promise<unknown> {
    try {
      return await Reflect.get(HANDLERS, name)({ ...this.#context, client }, ...args);
    } catch (thrown) {
      if (thrown instanceof Unmet) return thrown;
      throw thrown;
    }
  }
}
