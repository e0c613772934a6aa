/** Which types extend or implement which, and which methods override which. */
import { remembered } from '../collections';
import type { Edge, Graph } from './graph';
import { hasSameParameters } from './overloads';
import { positionOf } from './positions';
import { type Binding, type CodeSymbol, isSymbol } from './scopes';
import { isConstructor, semanticsOf } from './semantics';
import { mapUntilLoaded, retryUntilLoaded } from './source';
import { declared } from './values';

export class Hierarchy {
  readonly #graph: Graph;
  readonly #overridden = new Map<CodeSymbol, Promise<CodeSymbol[]>>();
  readonly #overrides = new Map<string, Promise<Map<CodeSymbol, CodeSymbol[]>>>();
  readonly #interfaceMethods = new Map<string, Promise<CodeSymbol[]>>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Subtypes and implementers of a type; overrides and implementations of a method. */
  async implementations(symbol: CodeSymbol): Promise<Edge<CodeSymbol>[]> {
    if (symbol.role === 'type') return this.#subtypes(symbol);
    const overrides = symbol.owner ? await this.#overridesNamed(symbol.name) : undefined;
    const found = new Set([symbol]);
    for (const member of found) for (const override of overrides?.get(member) ?? []) found.add(override);
    return [...found].slice(1).map((node) => ({ node, resolved: true }));
  }

  /** Finds the base members that this one overrides or implements, nearest first. A call to them can dispatch to it. */
  async overridden(member: CodeSymbol): Promise<CodeSymbol[]> {
    const found = new Set([member]);
    for (const one of found) for (const base of await this.#nearestOverridden(one)) found.add(base);
    return [...found].slice(1);
  }

  /** The members that these override or are overridden by, through any number of steps up and down. It has them too. */
  async family(members: Iterable<CodeSymbol>): Promise<Set<CodeSymbol>> {
    const found = new Set(members);
    for (const member of found) {
      const below = member.owner && (await this.#overridesNamed(member.name)).get(member);
      for (const other of [...(await this.#nearestOverridden(member)), ...(below ?? [])]) found.add(other);
    }
    return found;
  }

  /** For each member of this name, those that override it directly. */
  #overridesNamed(name: string): Promise<Map<CodeSymbol, CodeSymbol[]>> {
    return remembered(this.#overrides, name, async () => {
      const found = new Map<CodeSymbol, CodeSymbol[]>();
      for (const namesake of await this.#graph.named(name)) {
        for (const base of await this.#nearestOverridden(namesake)) remembered(found, base, () => []).push(namesake);
        await this.#graph.source.pace();
      }
      return found;
    });
  }

  /** Only these edges are kept, since a chain of n overrides has n² / 2 of the others. */
  #nearestOverridden(member: CodeSymbol): Promise<CodeSymbol[]> {
    return remembered(this.#overridden, member, async () => {
      const { owner, name, file } = member;
      if (!owner || isConstructor(member) || member.definition.kind === 'variant') return [];
      const { lookup } = this.#graph.resolver;
      if (file.language === 'go') {
        const methods = await remembered(this.#interfaceMethods, name, async () =>
          (await this.#graph.named(name)).filter((one) => one.owner?.isStructural),
        );
        const isMet = (method: CodeSymbol): boolean =>
          method !== member && this.#typesOf(owner).some((type) => this.#satisfies(type, method.owner as Binding));
        return retryUntilLoaded(() => methods.filter(isMet));
      }
      return retryUntilLoaded(() => {
        // In Rust, a method implements only the trait of its own `impl` block.
        const bases =
          file.language === 'rust'
            ? (owner.extended ? (owner.bases ?? []) : []).flatMap(lookup.types.evaluate)
            : this.#typesOf(owner).flatMap((type) => lookup.types.basesOf(declared(type)).flat());
        const isOverridden = (base: Binding): boolean =>
          base !== member && (!semanticsOf(file).hasOverloads || hasSameParameters(member, base));
        const [found, seen] = [new Set<CodeSymbol>(), new Set<unknown>()];
        for (const base of bases) {
          const own = lookup.ownMembersOf(base, name, seen).filter(isOverridden).filter(isSymbol);
          for (const one of own) found.add(one);
          if (base.is !== 'declared' || seen.has(base.binding)) continue;
          seen.add(base.binding);
          // A type's own member leads on to those above it, which one from a mixin or an extension may not.
          if (!own.some((one) => one.owner === base.binding)) bases.push(...lookup.types.basesOf(base).flat());
        }
        return [...found];
      });
    });
  }

  /** Returns the types that an extension (such as an `impl` block) extends, or else the owner itself. */
  #typesOf(owner: Binding): Binding[] {
    if (!owner.extended) return [owner];
    return this.#graph.resolver.lookup.find(owner.extended).map(({ binding }) => binding);
  }

  /** The methods of an embedded interface from outside the repo are unknown, and so are left out. */
  #methodsOf(wanted: Binding): Binding[] {
    return this.#graph.resolver.lookup.types
      .ancestorsOf(declared(wanted))
      .flatMap((type) => (type.is === 'declared' ? [...(type.binding.members?.names?.values() ?? [])].flat() : []))
      .filter(({ signature }) => signature);
  }

  #satisfies(type: Binding, wanted: Binding): boolean {
    return this.#methodsOf(wanted).every((method) =>
      this.#graph.resolver.lookup
        .membersOf(declared(type), method.name)
        .some(({ binding }) => binding.signature && hasSameParameters(binding, method)),
    );
  }

  async #subtypes(base: CodeSymbol): Promise<Edge<CodeSymbol>[]> {
    const found = new Map<Binding, Edge<CodeSymbol>>([[base, { node: base, resolved: true }]]);
    for (const type of base.isStructural && base.file.language === 'go' ? await this.#implementers(base) : [])
      if (!found.has(type)) found.set(type, { node: type, resolved: true });
    for (const [binding, { node, resolved: isSure }] of found) {
      for (const { use, resolved } of binding === node ? await this.#graph.referencesTo(node) : []) {
        const { heir } = use;
        if (!heir) continue;
        const [type = heir] = await retryUntilLoaded(() => this.#typesOf(heir).filter(isSymbol));
        if (!found.has(type))
          found.set(type, { node: isSymbol(type) ? type : syntheticSymbol(type, base), resolved: resolved && isSure });
      }
    }
    return [...found.values()].slice(1);
  }

  /** Go's types do not say which interfaces they implement. */
  async #implementers(wanted: CodeSymbol): Promise<CodeSymbol[]> {
    const [method] = await retryUntilLoaded(() => this.#methodsOf(wanted));
    const owners = (method ? await this.#graph.named(method.name) : []).flatMap(({ owner }) => owner ?? []);
    const found = await mapUntilLoaded(this.#graph.source, owners, (owner) =>
      this.#typesOf(owner).filter((type) => !type.isStructural && this.#satisfies(type, wanted)),
    );
    return found.flat().filter(isSymbol);
  }
}

/** Makes up a symbol for an anonymous class, or for a library's type that implements one of the repo's traits. */
function syntheticSymbol(type: Binding, base: CodeSymbol): CodeSymbol {
  const { line } = positionOf(type.file, type.at);
  const name = type.name || `anonymous ${base.name}`;
  return { ...type, name, definition: { name, kind: 'type', line, startLine: line, endLine: line } };
}
