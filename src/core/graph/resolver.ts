/** Says what a use stands for, and how sure that is. Where the rules of the language find nothing, it guesses by name. */
import type { Definition } from '../chunking/outline';
import { remembered } from '../collections';
import { roleOf } from '../inclusion/role';
import type { GraphFile } from './links';
import { Lookup } from './lookup';
import { chooseOverloads } from './overloads';
import { type Binding, type CodeSymbol, headOf, isSymbol, type Use } from './scopes';
import { EVERYDAY_MEMBERS, isKin, semanticsOf } from './semantics';
import type { GraphSource } from './source';
import { type Declared, declared, isOutside, type Value } from './values';

export interface Resolution {
  /** None with 'certain' means a local, or something outside the repo. None with 'ambiguous' means that it could be any. */
  targets: CodeSymbol[];
  certainty: 'certain' | 'likely' | 'ambiguous';
}

interface Candidate {
  file: GraphFile;
  definition: Definition;
  /** Declared within its type, which in Rust means a trait. */
  isInType: boolean;
}

/** A name with more possible targets says nothing about any of them. */
const MOST_RIVALS = 3;
const MOST_DEFINERS = 300;
const MOST_SUBTYPES_TRIED = 12;
const NONE: Resolution = { targets: [], certainty: 'certain' };
const AMBIGUOUS: Resolution = { targets: [], certainty: 'ambiguous' };

export const isTestFile = ({ path, language }: Pick<GraphFile, 'path' | 'language'>): boolean =>
  roleOf(path, language) === 'test';

export class Resolver {
  readonly lookup: Lookup;
  readonly #source: GraphSource;
  readonly #resolved = new Map<Use, Resolution>();
  readonly #candidates = new Map<string, Candidate[]>();

  constructor(source: GraphSource) {
    this.#source = source;
    this.lookup = new Lookup(source);
  }

  readonly resolve = (use: Use): Resolution =>
    remembered(this.#resolved, use, () => {
      const resolution = this.#resolve(use);
      // What it stands for may be in a file that was not parsed.
      return resolution === NONE && this.#source.isCut ? AMBIGUOUS : resolution;
    });

  #resolve(use: Use): Resolution {
    const { found, isCertain } = chooseOverloads(this.lookup.types, use, this.lookup.find(use));
    if (found.length === 0)
      return use.of ? this.#guessMember(use, this.lookup.types.evaluate(use.of)) : this.#guessGlobal(use);
    const bindings = found.map(({ binding }) => binding);
    const targets = [...bindings, ...this.#constructors(use, bindings), ...this.#declarations(bindings)].filter(
      isSymbol,
    );
    if (targets.length > 0)
      return {
        targets,
        certainty: isCertain && !use.isGuess && !found.some((one) => one.isGuess) ? 'certain' : 'likely',
      };
    const [{ role, value, owner }] = bindings;
    if (role === 'alias' && value?.op === 'use' && value !== use && this.lookup.find(value).length === 0)
      return this.#resolve(value);
    // The key of a literal with no type can still be passed where a type has it.
    return owner && !owner.definition ? AMBIGUOUS : { targets: [], certainty: 'certain' };
  }

  /** Where one is named as its class is. */
  #constructors(use: Use, bindings: readonly Binding[]): Binding[] {
    if (!use.args || !semanticsOf(use.scope.file).hasOverloads) return [];
    const all = bindings
      .flatMap(({ members, name }) => members?.names?.get(name) ?? [])
      .map((binding) => ({ binding }));
    const { found, isCertain } = chooseOverloads(this.lookup.types, use, all);
    return isCertain || found.length <= MOST_RIVALS ? found.map(({ binding }) => binding) : [];
  }

  #guessGlobal(use: Use): Resolution {
    const { language } = use.scope.file;
    const { sees, isDynamic } = semanticsOf(use.scope.file);
    const candidates = this.#named(use);
    // A macro is in scope wherever its module has been declared.
    const isMacro = language === 'rust' && use.kind === 'call' && !use.args;
    if (use.isGuess && !isMacro) return candidates.length > 0 ? AMBIGUOUS : NONE;
    if (sees === 'everything' || isMacro || language === 'swift' || language === 'kotlin' || language === 'scala')
      return this.#narrow(use, candidates);
    if (!isDynamic) return NONE;
    // A script or a declaration file that is no module declares globals.
    const outer = candidates.filter(({ definition }) => !definition.container);
    const globals = this.#symbolsOf(outer.length > MOST_SUBTYPES_TRIED ? [] : outer).filter(
      ({ file }) => language === 'php' || file.isScript,
    );
    if (globals.length > 0 && globals.length <= MOST_RIVALS) return { targets: globals, certainty: 'likely' };
    return outer.length > 0 && language !== 'python' ? AMBIGUOUS : NONE;
  }

  #guessMember(use: Use, receivers: Value[]): Resolution {
    const { language } = use.scope.file;
    const { isDynamic } = semanticsOf(use.scope.file);
    const isKnown = receivers.length > 0 && receivers.every((value) => isOutside(value) || this.#isNominal(value));
    const isParameter =
      receivers.length > 0 && receivers.every((one) => one.is === 'declared' && one.binding.signature);
    if (use.isKey) return isKnown || isParameter ? NONE : AMBIGUOUS;
    const hasExtensions = language === 'kotlin' || language === 'csharp';
    if (isKnown && receivers.every(isOutside) && language !== 'rust' && !hasExtensions) return NONE;
    const members = this.#named(use).filter(({ definition: { container, kind } }) => container || kind === 'method');
    if (isKnown && language === 'rust') {
      const ofTraits = members.filter(({ isInType, definition }) => isInType && definition.kind === 'method');
      return ofTraits.length > 0 && use.kind !== 'import' ? this.#narrow(use, ofTraits) : NONE;
    }
    if (isKnown && hasExtensions) {
      const candidates = this.#named(use);
      if (candidates.length > MOST_DEFINERS) return AMBIGUOUS;
      const targets = this.#symbolsOf(candidates).filter(({ isExtension }) => isExtension);
      return targets.length > 0 ? { targets, certainty: 'likely' } : this.#absent(receivers, members);
    }
    if (isKnown && isDynamic) return this.#inSubtypes(receivers, members);
    if (isKnown && /^(swift|scala)$/.test(language) && !receivers.every(isOutside)) return this.#narrow(use, members);
    if (isKnown) return this.#absent(receivers, members);
    if (receivers.every((value) => value.is === 'module') && receivers.length > 0) return this.#guessExport(use);
    const isFromLibrary = receivers.length > 0 && receivers.every((value) => value.is === 'opaque' || isOutside(value));
    if (isFromLibrary && !/[a-z][A-Z_]/.test(use.name)) return AMBIGUOUS;
    return this.#narrow(use, members.length > 0 || !isDynamic ? members : this.#named(use));
  }

  /** For a name that a module of the repo does not seem to have. */
  #guessExport(use: Use): Resolution {
    if (this.lookup.types.evaluate(use).every((value) => value.is === 'module')) return NONE;
    // An exported macro of Rust is at the top of its crate, wherever it is written.
    const named = use.scope.file.language === 'rust' ? this.#named(use).slice(0, MOST_RIVALS + 1) : [];
    const targets = this.#symbolsOf(named).filter(({ role, signature }) => role === 'function' && !signature);
    return targets.length === 1 ? { targets, certainty: 'likely' } : AMBIGUOUS;
  }

  /** The trait's declaration of an associated type, which is renamed with it. */
  #declarations(bindings: readonly Binding[]): Binding[] {
    return bindings.flatMap(({ role, owner, name }) =>
      (role === 'type' && owner?.extended ? (owner.bases ?? []) : [])
        .flatMap(this.lookup.types.evaluate)
        .flatMap((trait) => this.lookup.membersOf(trait, name).map(({ binding }) => binding)),
    );
  }

  /** A type whose members are all declared, here or in a library. */
  #isNominal(value: Value): value is Declared {
    if (value.is !== 'declared' || value.binding.role !== 'type' || !value.binding.definition) return false;
    return this.lookup.types
      .ancestorsOf(value)
      .every((type) => isOutside(type) || (type.is === 'declared' && type.binding.role !== 'type-parameter'));
  }

  /** The code compiles, so a type of the repo's that has no base elsewhere and lacks the member was inferred wrongly. */
  #absent(receivers: readonly Value[], members: readonly Candidate[]): Resolution {
    const isClosed = (type: Value): boolean =>
      type.is === 'declared' && !this.lookup.types.ancestorsOf(type).some(isOutside);
    return members.length > 0 && receivers.every(isClosed) ? AMBIGUOUS : NONE;
  }

  /** The code may have checked for a subtype first. */
  #inSubtypes(receivers: readonly Value[], members: readonly Candidate[]): Resolution {
    if (members.length === 0) return NONE;
    if (members.length > MOST_SUBTYPES_TRIED) return AMBIGUOUS;
    const types = new Set(receivers.flatMap((value) => (value.is === 'declared' ? value.binding : [])));
    const targets = this.#symbolsOf(members).filter(
      ({ owner }) =>
        owner &&
        this.lookup.types
          .ancestorsOf(declared(owner))
          .some((type) => type.is === 'declared' && types.has(type.binding)),
    );
    return targets.length > 0 ? { targets, certainty: 'likely' } : AMBIGUOUS;
  }

  #narrow(use: Use, all: readonly Candidate[]): Resolution {
    const here = this.lookup.fileOf(use.scope.file);
    const receiver = (use.of?.op === 'use' ? use.of.name : use.of && headOf(use.of)?.name)
      ?.toLowerCase()
      .replace(/_/g, '');
    const isHinted = ({ definition: { container } }: Candidate): boolean => {
      const type = container?.toLowerCase().replace(/_/g, '');
      return Boolean(type && receiver && receiver.length > 2 && (type.endsWith(receiver) || receiver.endsWith(type)));
    };
    if (use.of && EVERYDAY_MEMBERS.has(use.name) && !all.some(isHinted)) return all.length > 0 ? AMBIGUOUS : NONE;
    const prefer = (among: readonly Candidate[], test: (one: Candidate) => boolean): readonly Candidate[] =>
      among.some(test) ? among.filter(test) : among;
    // A test double is no rival of what it stands in for.
    const isReal = ({ file }: Candidate): boolean => file === here || !isTestFile(file);
    let rivals = isTestFile(here) ? prefer(prefer(all, isHinted), isReal) : all.filter(isReal);
    rivals = prefer(
      rivals,
      ({ definition: { kind } }) =>
        (kind === 'method' || kind === 'function') === (use.kind === 'call') ||
        (use.kind !== 'call' && semanticsOf(here).isDynamic === true),
    );
    rivals = prefer(rivals, isHinted);
    const count = (): number =>
      new Set(rivals.map(({ file, definition }) => `${file.path} ${definition.container}`)).size;
    if (count() > MOST_RIVALS && here.language === 'rust') rivals = prefer(rivals, ({ isInType }) => isInType);
    if (count() > MOST_RIVALS) rivals = prefer(rivals, ({ file }) => file === here);
    if (rivals.length === 0 || count() > MOST_RIVALS) return AMBIGUOUS;
    const targets = this.#symbolsOf(rivals);
    const takesArguments = ({ signature }: CodeSymbol): boolean =>
      !signature ||
      !use.args ||
      semanticsOf(here).isDynamic === true ||
      use.args.length <= signature.most + Number(here.language === 'rust');
    return targets.some(takesArguments) ? { targets: targets.filter(takesArguments), certainty: 'likely' } : AMBIGUOUS;
  }

  /** From stored outlines, so that rivals can be counted without parsing them. */
  #named({ name, scope }: Use): Candidate[] {
    return remembered(this.#candidates, `${scope.file.language} ${name}`, () => {
      const files = this.#source.filesDefining(name).filter((file) => isKin(file, scope.file));
      const outlines = this.#source.definitionsOf(files.slice(0, MOST_DEFINERS));
      return outlines.flatMap((outline, i) =>
        outline
          .filter((definition) => definition.name === name && definition.kind !== 'section')
          .map((definition) => ({
            file: files[i],
            definition,
            isInType:
              scope.file.language === 'rust' &&
              outline.some(
                (type) =>
                  type.name === definition.container && type.line <= definition.line && definition.line <= type.endLine,
              ),
          })),
      );
    });
  }

  #symbolsOf(candidates: readonly Candidate[]): CodeSymbol[] {
    return candidates.flatMap(({ file, definition: { name, line } }) =>
      (this.#source.scopesOf(file)?.symbols ?? []).filter(
        (symbol) => symbol.name === name && symbol.definition.line === line,
      ),
    );
  }
}
