/** The one interface of the page, the command and agents. `calls.ts` declares its calls, and docs/page-api.md describes them. */
import type { GenericSchema, InferInput, InferOutput } from 'valibot';
import { TidemarkError } from '../core/errors';
import type { Abortable, EngineEvent } from '../engine/api';
import type { EngineHandlers } from '../engine/engine';
import type { SearcherHandlers } from '../engine/search/searcher';
import { CALLS, type CallName } from './calls';
import type * as serviceHandlers from './handlers';

type Handlers = { engine: EngineHandlers; searcher: SearcherHandlers; service: typeof serviceHandlers };
type HandlerOf<Name extends CallName, Part = Handlers[(typeof CALLS)[Name]['runsIn']]> = Part[Name & keyof Part];

type Inputs<Schemas> = Schemas extends [infer First extends GenericSchema, ...infer Rest]
  ? undefined extends InferInput<First>
    ? [InferInput<First>?, ...Inputs<Rest>]
    : [InferInput<First>, ...Inputs<Rest>]
  : [];
type Outputs<Schemas extends GenericSchema[]> = { [Place in keyof Schemas]: InferOutput<Schemas[Place]> };

/**
 * Arguments and results are plain data and blobs. A call whose options have a `signal` rejects as soon as that aborts.
 * A call whose function does not take what its schemas give has the type `never`, so that no use of it compiles.
 */
export type Calls = {
  [Name in CallName]: HandlerOf<Name> extends (
    context: never,
    ...args: Outputs<(typeof CALLS)[Name]['args']>
  ) => infer Result
    ? (...args: Inputs<(typeof CALLS)[Name]['args']>) => Result
    : never;
};

export interface Service extends Calls {
  /** Makes any call by its name. */
  call: Call;
  /** Returns a function that stops listening. */
  listen(listener: (event: EngineEvent) => void): () => void;
  /** Ends this client's calls, which reject with `cancelled`, as do all later ones. */
  close(): Promise<void>;
}

export type Call = (name: string, args: unknown[]) => Promise<unknown>;

export const isCallName = (name: string): name is CallName => Object.hasOwn(CALLS, name);

export function assertCallName(name: string): asserts name is CallName {
  if (!isCallName(name)) throw new TidemarkError('bad-argument', `There is no call “${name}”.`);
}

/** Gives a method for every call, each of which goes through `call`. */
export function callsThrough(call: Call): Calls {
  return Object.fromEntries(
    Object.keys(CALLS).map((name) => [name, (...args: unknown[]) => call(name, args)]),
  ) as Calls;
}

export const signalIn = (args: readonly unknown[]): AbortSignal | undefined =>
  args.map((arg) => (arg as Abortable | null)?.signal).find((signal) => signal instanceof AbortSignal);

/** Adds the signal to the call's options, if it has any. Options that are no object are left for the call to refuse. */
export function withSignal(name: string, args: readonly unknown[], signal: AbortSignal): unknown[] {
  const schemas: readonly { type: string; wrapped?: { type: string; entries?: object } }[] = isCallName(name)
    ? CALLS[name].args
    : [];
  const at = schemas.findIndex(({ wrapped }) => wrapped?.entries && 'signal' in wrapped.entries);
  const options = args[at] ?? {};
  const isObject = typeof options === 'object' && !Array.isArray(options);
  return Object.assign([...args], at >= 0 && isObject && { [at]: { ...options, signal } });
}
