/** Resolves a use to its target symbols, and says how certain that is. */
import { remembered } from '../collections';
import { AMBIGUOUS, Guesser, MOST_CANDIDATES, type Resolution } from './guesser';
import { Lookup } from './lookup';
import { chooseOverloads } from './overloads';
import { type Binding, isSymbol, type Use } from './scopes';
import { semanticsOf } from './semantics';
import type { GraphSource } from './source';

export class Resolver {
  readonly lookup: Lookup;
  readonly #guesser: Guesser;
  readonly #resolved = new Map<Use, Resolution>();

  constructor(source: GraphSource) {
    this.lookup = new Lookup(source);
    this.#guesser = new Guesser(this.lookup);
  }

  readonly resolve = (use: Use): Resolution => remembered(this.#resolved, use, () => this.#resolve(use));

  #resolve(use: Use): Resolution {
    const { found, isCertain } = chooseOverloads(this.lookup.types, use, this.lookup.find(use));
    if (found.length === 0) return this.#guesser.guess(use);
    const bindings = found.map(({ binding }) => binding);
    const targets = [...bindings, ...this.#constructors(use, bindings), ...this.#declarations(bindings)].filter(
      isSymbol,
    );
    // The receiver may have unknown types besides the inferred ones, as a parameter with a default value does.
    const isOpen = use.of && this.lookup.types.evaluate(use.of).some((value) => value.is === 'unknown');
    const isSure = isCertain && !use.isGuess && !isOpen && !found.some((one) => one.isGuess);
    if (targets.length > 0) return { targets, certainty: isSure ? 'certain' : 'likely' };
    const [{ role, value, owner }] = bindings;
    if (role === 'alias' && value?.op === 'use' && value !== use && this.lookup.find(value).length === 0)
      return this.#resolve(value);
    // An untyped literal can still be passed where a declared type has this key.
    return owner && !owner.definition ? AMBIGUOUS : { targets: [], certainty: 'certain' };
  }

  /** Finds the called constructors in languages that name a constructor after its class. */
  #constructors(use: Use, bindings: readonly Binding[]): Binding[] {
    if (!use.args || !semanticsOf(use.scope.file).hasOverloads) return [];
    const all = bindings
      .flatMap(({ members, name }) => members?.names?.get(name) ?? [])
      .map((binding) => ({ binding }));
    const { found, isCertain } = chooseOverloads(this.lookup.types, use, all);
    return isCertain || found.length <= MOST_CANDIDATES ? found.map(({ binding }) => binding) : [];
  }

  /** Finds the trait's declaration of an associated type, since a rename must change both. */
  #declarations(bindings: readonly Binding[]): Binding[] {
    return bindings.flatMap(({ role, owner, name }) =>
      (role === 'type' && owner?.extended ? (owner.bases ?? []) : [])
        .flatMap(this.lookup.types.evaluate)
        .flatMap((trait) => this.lookup.membersOf(trait, name).map(({ binding }) => binding)),
    );
  }
}
