/** Finds a name's declarations by its language's rules of scopes, imports, members and bases. It never guesses. */
import { remembered } from '../collections';
import type { GraphFile } from './links';
import { Memo } from './memo';
import type { Binding, FileScopes, Scope, Use } from './scopes';
import { isSameLanguageFamily, semanticsOf } from './semantics';
import type { GraphSource } from './source';
import { Types } from './types';
import { type Found, isOutside, type Module, type Value } from './values';

/** No more defining files than this are parsed, since every file can declare a namespace or a Ruby module. */
const MOST_GLOBALS = 8;

export class Lookup {
  readonly source: GraphSource;
  readonly types = new Types(this);
  readonly #found = new Memo<Use, Found[]>([]);
  readonly #sets = new Map<readonly GraphFile[], Set<GraphFile>>();
  readonly #membersByContainer = new Memo<string, Binding[]>([]);

  constructor(source: GraphSource) {
    this.source = source;
  }

  fileOf({ path }: FileScopes): GraphFile {
    return this.source.files.get(path) as GraphFile;
  }

  /** Follows imports and re-exports. An alias is returned only if it leads to a module or out of the repo. */
  find(use: Use): Found[] {
    return this.#found.of(use, () => {
      const direct = use.of
        ? this.types.evaluate(use.of).flatMap((value) => this.#membersFor(use, value))
        : this.#inScope(use);
      return bestFitting(use, distinct(direct.flatMap((found) => this.#resolveAlias(found))));
    });
  }

  membersOf(value: Value, name: string, seen = new Set<unknown>()): Found[] {
    if (value.is === 'module' && isOutside(value))
      return this.#addedToLibrary(/\b[A-Z]\w*$/.exec(value.source)?.[0] ?? '', name);
    if (value.is === 'module') return this.#exported(value, name, seen);
    if (value.is === 'library') return this.#addedToLibrary(value.name, name);
    if (value.is !== 'declared' || seen.has(value.binding)) return [];
    seen.add(value.binding);
    const own = this.#ownMembers(value.binding, name, seen).map((binding) => ({ binding, receiver: value }));
    // Assigning to an attribute that a base class has does not declare a new one.
    const isOpen =
      own.every(({ binding }) => binding.definition?.kind === 'field' && !binding.isTyped) ||
      (semanticsOf(value.binding.file).hasOverloads && own[0].binding.signature);
    if (!isOpen) return own;
    const found: Found[] = own;
    for (const base of this.types.basesOf(value)) {
      const inherited = base.flatMap((option) => this.membersOf(option, name, seen));
      found.push(...inherited);
      if (inherited.length > 0 && !semanticsOf(value.binding.file).hasOverloads) break;
    }
    return found;
  }

  /** Leaves out the members that a type inherits. */
  ownMembersOf(value: Value, name: string, seen: Set<unknown>): Binding[] {
    if (value.is === 'declared') return this.#ownMembers(value.binding, name, seen);
    return this.membersOf(value, name, seen).map(({ binding }) => binding);
  }

  /** Finds the type's extensions, but only in its own file. */
  extensionsOf(type: Binding): Binding[] {
    // `impl Trait for &T` adds nothing to `T`.
    if (type.role === 'type-parameter') return [];
    return (type.file.extensions.get(type.name) ?? []).filter((extension) => this.#extends(extension, type));
  }

  #membersFor(use: Use, value: Value): Found[] {
    // A keyword argument names a parameter of the constructor, where there is one.
    if (use.isKey && use.scope.file.language === 'python' && this.membersOf(value, '__init__').length > 0) return [];
    // A named type of Go can be a map, whose keys are constants.
    if (use.isKey && use.scope.file.language === 'go' && this.membersOf(value, use.name).length === 0)
      return this.#inScope(use)
        .filter(({ binding }) => binding.definition?.kind === 'constant')
        .map((found) => ({ ...found, isGuess: true }));
    // `from . import json` must not find the `json` that it declares.
    return this.membersOf(value, use.name).filter(({ binding }) => binding.role !== 'alias' || binding.value !== use);
  }

  #extends({ extended }: Binding, type: Binding): boolean {
    return extended !== undefined && this.find(extended).some(({ binding }) => binding === type);
  }

  #resolveAlias(found: Found): Found[] {
    const { role, value } = found.binding;
    if (role !== 'alias' || !value) return [found];
    if (value.op === 'binding') return [{ ...found, binding: value.binding }];
    if (value.op === 'module') {
      const module = this.types.moduleOf(value.file, value.source);
      const isWhole = module.files.length === 1 && this.source.scopesOf(module.files[0])?.wholeExport;
      return [
        found,
        ...(isWhole ? this.#exported(module, 'default', new Set()) : []).flatMap(this.#resolveUnlessModule),
      ];
    }
    const targets = value.op === 'use' ? this.find(value) : [];
    return targets.length > 0
      ? targets.map((target) => (found.isGuess ? { ...target, isGuess: true } : target))
      : [found];
  }

  readonly #resolveUnlessModule = (found: Found): Found[] =>
    found.binding.value?.op === 'module' ? [found] : this.#resolveAlias(found);

  #inScope(use: Use): Found[] {
    const { name, scope: innermost } = use;
    const fits = (binding: Binding): boolean => canBe(use, binding);
    const wildcards: Scope[] = [];
    for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
      const named = scope.names?.get(name)?.filter(fits) ?? [];
      // A later `let` hides an earlier one.
      const last = named.findLast(({ from }) => from !== undefined);
      if (named.length > 0) return (last ? [last] : named).map((binding) => ({ binding }));
      const members = (scope.self ? this.types.evaluate(scope.self) : [])
        .flatMap((self) => this.membersOf(self, name))
        .filter(({ binding }) => fits(binding));
      if (members.length > 0) return members;
      if (scope.wildcards) wildcards.push(scope);
    }
    const { sees } = semanticsOf(innermost.file);
    const file = this.fileOf(innermost.file);
    if (sees === 'everything') return this.#globals(use, file);
    for (const files of sees === 'package' ? this.source.modules.packagesAround(file) : []) {
      const found = this.#declaredIn(files, name, new Set()).filter(({ binding }) => fits(binding));
      if (found.length > 0) return found;
    }
    const imported = wildcards.flatMap((scope) => this.#throughWildcards(scope, name, new Set()));
    // Only the build settings say which folders make a Swift module, so all files are tried.
    return imported.length === 0 && file.language === 'swift' ? this.#globals(use, file) : imported;
  }

  #throughWildcards({ wildcards = [] }: Scope, name: string, seen: Set<unknown>): Found[] {
    for (const wildcard of wildcards) {
      const found = this.types.evaluate(wildcard).flatMap((value) => this.membersOf(value, name, seen));
      if (found.length > 0) return found;
    }
    return [];
  }

  #exported({ files, isGuess }: Module, name: string, seen: Set<unknown>): Found[] {
    const found = this.#declaredIn(files, name, seen);
    return isGuess ? found.map((one) => ({ ...one, isGuess })) : found;
  }

  /** In a package of several files, only those that define the name are parsed. */
  #declaredIn(files: readonly GraphFile[], name: string, seen: Set<unknown>): Found[] {
    const among = remembered(this.#sets, files, () => new Set(files));
    const homes = files.length < 2 ? files : this.source.filesDefining(name).filter((file) => among.has(file));
    return homes.flatMap((file) => {
      const exports = this.source.scopesOf(file)?.exports;
      if (!exports || seen.has(exports)) return [];
      seen.add(exports);
      return exports.names?.get(name)?.map((binding) => ({ binding })) ?? this.#throughWildcards(exports, name, seen);
    });
  }

  /** Resolves a name where all files share one namespace. Definitions in included files win. */
  #globals(use: Use, from: GraphFile): Found[] {
    const definers = this.source.filesDefining(use.name).filter((file) => isSameLanguageFamily(file, from));
    if (definers.length === 0) return [];
    const included = new Set(
      (use.scope.file.exports.parent?.wildcards ?? []).flatMap((wildcard) =>
        wildcard.op === 'module' ? this.source.modules.resolve(from, wildcard.source) : [],
      ),
    );
    const within = (files: readonly GraphFile[]): Binding[] =>
      files
        .flatMap((file) => this.source.scopesOf(file)?.exports.names?.get(use.name) ?? [])
        .filter((binding) => canBe(use, binding) && (!binding.isPrivate || included.has(this.fileOf(binding.file))));
    const near = within(definers.filter((file) => included.has(file)));
    if (near.length > 0) return near.map((binding) => ({ binding }));
    const outlines = this.source.definitionsOf(definers);
    const homes = definers.filter((_, i) => outlines[i].some(({ name, container }) => name === use.name && !container));
    const found = within(homes.slice(0, MOST_GLOBALS));
    const isNamespace = found.every(({ definition }) => definition?.kind === 'module');
    if (homes.length > MOST_GLOBALS && !isNamespace) return [];
    const isOneThing = isNamespace || new Set(found.map(({ file }) => file)).size === 1;
    return found.map((binding) => ({ binding, isGuess: !isOneThing || !semanticsOf(from).opens }));
  }

  #ownMembers(type: Binding, name: string, seen: Set<unknown>): Binding[] {
    const near = [type, ...this.extensionsOf(type)].flatMap(({ members }) => members?.names?.get(name) ?? []);
    const { opens, hasOverloads } = semanticsOf(type.file);
    const isDeclaredAgain = (owner: Binding): boolean =>
      opens === 'redeclares' &&
      owner.owner?.name === type.owner?.name &&
      this.fileOf(owner.file).namespace === this.fileOf(type.file).namespace;
    const far =
      opens && type.definition && (near.length === 0 || hasOverloads)
        ? this.#membersAnywhere(type.name, name).filter(
            ({ owner, file }) =>
              owner && file !== type.file && (owner.extended ? this.#extends(owner, type) : isDeclaredAgain(owner)),
          )
        : [];
    if (near.length + far.length > 0 || !type.members?.wildcards) return [...near, ...far];
    return this.#throughWildcards(type.members, name, seen).map(({ binding }) => binding);
  }

  /** Finds the members that the repo adds to a library's type, as `impl Trait for String` does. */
  #addedToLibrary(type: string, name: string): Found[] {
    if (!/^\w/.test(type)) return [];
    return this.#membersAnywhere(type, name)
      .filter(
        ({ owner, file }) => semanticsOf(file).opens && owner?.extended && this.find(owner.extended).every(isAlias),
      )
      .map((binding) => ({ binding, isGuess: true }));
  }

  #membersAnywhere(container: string, name: string): Binding[] {
    return this.#membersByContainer.of(`${container} ${name}`, () => {
      const definers = this.source.filesDefining(name).filter((file) => semanticsOf(file).opens);
      const outlines = this.source.definitionsOf(definers);
      return definers
        .filter((_, i) => outlines[i].some((one) => one.name === name && one.container === container))
        .flatMap((file) => this.source.scopesOf(file)?.symbols ?? [])
        .filter((symbol) => symbol.name === name && symbol.owner?.name === container);
    });
  }
}

const isAlias = ({ binding }: Found): boolean => binding.role === 'alias';
const wantsType = ({ kind, isQualifier }: Use): boolean =>
  kind === 'type' || kind === 'inherits' || isQualifier === true;

function canBe(use: Use, { role, from, value, definition, name, owner }: Binding): boolean {
  // `use a::b` must not find the `b` that it declares.
  if ((from !== undefined && use.at < from) || (role === 'alias' && value === use)) return false;
  const { hasTypeNames, hasMethodNames } = semanticsOf(use.scope.file);
  if (role === 'function' && name === owner?.name) return false;
  if (hasTypeNames && wantsType(use))
    return role !== 'value' && role !== 'function' ? true : isValueUsedAsType(use, definition);
  if (!hasMethodNames || role === 'alias') return true;
  return use.kind === 'call' ? role === 'function' || use.args === undefined || role === 'type' : role !== 'function';
}

/** A value can appear as a type in two cases: JavaScript can extend any value, and Rust has enum variants. */
const isValueUsedAsType = ({ kind, scope }: Use, definition: Binding['definition']): boolean =>
  definition?.kind === 'variant' || (kind === 'inherits' && semanticsOf(scope.file).isDynamic === true);

/** Chooses by the kind of use when a field and a method, or a type and a value, share a name. */
function bestFitting(use: Use, found: Found[]): Found[] {
  if (found.length < 2 || (use.kind === 'import' && !use.isQualifier)) return found;
  // Each `impl` block of a type can declare an associated type of the same name, so the nearest one above wins.
  const own = found.findLast(
    ({ binding: { role, owner } }) =>
      role === 'type' && owner?.extended && owner.file === use.scope.file && owner.at < use.at,
  );
  if (own) return [own];
  const isFit = ({ binding: { role, isGetter } }: Found): boolean => {
    if (role === 'alias') return true;
    if (wantsType(use)) return role === 'type';
    if (semanticsOf(use.scope.file).isDynamic)
      return role !== 'type' || found.every((one) => one.binding.role === 'type');
    return use.kind === 'call' ? role !== 'value' : role !== 'function' || isGetter === true;
  };
  return found.some(isFit) ? found.filter(isFit) : found;
}

function distinct(found: Found[]): Found[] {
  return found.length < 2 ? found : [...new Map(found.map((one) => [one.binding, one])).values()];
}
