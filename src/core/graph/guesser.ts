/** When a language's rules cannot resolve a use, this guesses its target by name or decides that it is external. */
import type { Definition } from '../chunking/outline';
import { remembered } from '../collections';
import { roleOf } from '../inclusion/role';
import type { GraphFile } from './links';
import type { Lookup } from './lookup';
import { type CodeSymbol, headOf, type Use } from './scopes';
import { COMMON_MEMBER_NAMES, isSameLanguageFamily, semanticsOf } from './semantics';
import type { GraphSource } from './source';
import { type Declared, declared, isOutside, type Value } from './values';

export interface Resolution {
  /** If empty, 'certain' means a local or something outside the repo, and 'ambiguous' means an unknown target. */
  targets: CodeSymbol[];
  certainty: 'certain' | 'likely' | 'ambiguous';
}

interface Candidate {
  file: GraphFile;
  definition: Definition;
  /** It is declared inside its type's body, which in Rust means that the type is a trait. */
  isInType: boolean;
}

/** If a name has more candidates than this, it is ambiguous and none of them is reported. */
export const MOST_CANDIDATES = 3;
const MOST_DEFINERS = 300;
const MOST_SUBTYPES_TRIED = 12;
export const OUTSIDE: Resolution = { targets: [], certainty: 'certain' };
export const AMBIGUOUS: Resolution = { targets: [], certainty: 'ambiguous' };

export const isTestFile = ({ path, language }: Pick<GraphFile, 'path' | 'language'>): boolean =>
  roleOf(path, language) === 'test';

export class Guesser {
  readonly #lookup: Lookup;
  readonly #source: GraphSource;
  readonly #candidates = new Map<string, Candidate[]>();

  constructor(lookup: Lookup) {
    this.#lookup = lookup;
    this.#source = lookup.source;
  }

  guess(use: Use): Resolution {
    const guessed = use.of ? this.#guessMember(use, this.#lookup.types.evaluate(use.of)) : this.#guessGlobal(use);
    if (guessed !== OUTSIDE) return guessed;
    // The target may be in a file that the parse limit skipped, or the use may be in unparsed text and misread.
    return this.#source.isCut || (use.isGuess && this.#named(use).length > 0) ? AMBIGUOUS : OUTSIDE;
  }

  #guessGlobal(use: Use): Resolution {
    const { language } = use.scope.file;
    const { sees, isDynamic } = semanticsOf(use.scope.file);
    const candidates = this.#named(use);
    // A macro is in scope wherever its module has been declared.
    const isMacro = language === 'rust' && use.kind === 'call' && !use.args;
    if (use.isGuess && !isMacro) return candidates.length > 0 ? AMBIGUOUS : OUTSIDE;
    if (sees === 'everything' || isMacro || language === 'swift' || language === 'kotlin' || language === 'scala')
      return this.#narrow(use, candidates);
    // A pattern or an initialiser can name a member without a qualifier.
    const mayBeMember =
      sees === 'package' &&
      language !== 'go' &&
      use.kind === 'use' &&
      candidates.some(({ definition }) => definition.kind !== 'class' && definition.kind !== 'type');
    if (!isDynamic) return mayBeMember ? AMBIGUOUS : OUTSIDE;
    // A script or a declaration file that is no module declares globals.
    const outer = candidates.filter(({ definition: { container = 'window' } }) =>
      /^(window|globalThis|global)$/.test(container),
    );
    const globals = this.#symbolsOf(outer.length > MOST_SUBTYPES_TRIED ? [] : outer).filter(
      ({ file, owner }) => language === 'php' || file.isScript || owner?.extended,
    );
    if (globals.length > 0 && globals.length <= MOST_CANDIDATES) return { targets: globals, certainty: 'likely' };
    return outer.length > 0 && language !== 'python' ? AMBIGUOUS : OUTSIDE;
  }

  #guessMember(use: Use, receivers: Value[]): Resolution {
    const { language } = use.scope.file;
    const { isDynamic } = semanticsOf(use.scope.file);
    // These languages can add members to a library's types, and C's macros can hide one of the repo's types.
    const isLibraryKnown = !/^(swift|scala|ruby|c|cpp)$/.test(language);
    const isKnown =
      receivers.length > 0 &&
      receivers.every((value) => (isLibraryKnown && isOutside(value)) || this.#isNominal(value));
    const isParameter =
      receivers.length > 0 && receivers.every((one) => one.is === 'declared' && one.binding.signature);
    // A library's generic type can have keys that the repo declares, as in `Record<keyof Flags, string>`.
    const isGeneric = receivers.some((value) => value.is === 'library' && value.args.length > 0);
    if (use.isKey) return (isKnown && !isGeneric) || isParameter ? OUTSIDE : AMBIGUOUS;
    const hasExtensions = language === 'kotlin' || language === 'csharp';
    if (isKnown && receivers.every(isOutside) && language !== 'rust' && !hasExtensions) return OUTSIDE;
    const members = this.#named(use).filter(({ definition: { container, kind } }) => container || kind === 'method');
    if (isKnown && language === 'rust') {
      const ofTraits = members.filter(({ isInType, definition }) => isInType && definition.kind === 'method');
      return ofTraits.length > 0 && use.kind !== 'import' ? this.#narrow(use, ofTraits) : OUTSIDE;
    }
    if (isKnown && hasExtensions) {
      const candidates = this.#named(use);
      if (candidates.length > MOST_DEFINERS) return AMBIGUOUS;
      const targets = this.#symbolsOf(candidates).filter(({ isExtension }) => isExtension);
      return targets.length > 0 ? { targets, certainty: 'likely' } : this.#guessMissingMember(receivers, members);
    }
    if (isKnown && isDynamic) return this.#inSubtypes(receivers, members);
    if (isKnown && /^(swift|scala)$/.test(language)) return this.#narrow(use, members);
    if (isKnown) return this.#guessMissingMember(receivers, members);
    if (receivers.every((value) => value.is === 'module') && receivers.length > 0)
      return this.#guessExport(use, receivers);
    const isFromLibrary = receivers.length > 0 && receivers.every((value) => value.is === 'opaque' || isOutside(value));
    if (isFromLibrary && !/[a-z][A-Z_]/.test(use.name)) return AMBIGUOUS;
    return this.#narrow(use, members.length > 0 || !isDynamic ? members : this.#named(use));
  }

  /** Guesses the target of a name that was not found among the exports of one of the repo's modules. */
  #guessExport(use: Use, receivers: readonly Value[]): Resolution {
    const isLost = receivers.some((value) => value.is === 'module' && value.isLost);
    if (isLost)
      return this.#narrow(
        { ...use, of: undefined },
        this.#named(use).filter(({ definition }) => !definition.container),
      );
    if (this.#lookup.types.evaluate(use).every((value) => value.is === 'module')) return OUTSIDE;
    // Rust exports a macro from the root of its crate, wherever it is defined.
    const named = use.scope.file.language === 'rust' ? this.#named(use).slice(0, MOST_CANDIDATES + 1) : [];
    const targets = this.#symbolsOf(named).filter(({ role, signature }) => role === 'function' && !signature);
    return targets.length === 1 ? { targets, certainty: 'likely' } : AMBIGUOUS;
  }

  /** Tests for a type whose members are all declared, in the repo or in a library. */
  #isNominal(value: Value): value is Declared {
    if (value.is !== 'declared' || value.binding.role !== 'type' || !value.binding.definition) return false;
    return this.#lookup.types
      .ancestorsOf(value)
      .every((type) => isOutside(type) || (type.is === 'declared' && type.binding.role !== 'type-parameter'));
  }

  /** The code presumably compiles, so if a type with no external base lacks the member, its inference was wrong. */
  #guessMissingMember(receivers: readonly Value[], members: readonly Candidate[]): Resolution {
    const isClosed = (type: Value): boolean =>
      type.is === 'declared' && !this.#lookup.types.ancestorsOf(type).some(isOutside);
    return members.length > 0 && receivers.every(isClosed) ? AMBIGUOUS : OUTSIDE;
  }

  /** Looks for the member in subtypes, since dynamic code may have narrowed the receiver's type first. */
  #inSubtypes(receivers: readonly Value[], members: readonly Candidate[]): Resolution {
    if (members.length === 0) return OUTSIDE;
    if (members.length > MOST_SUBTYPES_TRIED) return AMBIGUOUS;
    const types = new Set(receivers.flatMap((value) => (value.is === 'declared' ? value.binding : [])));
    const targets = this.#symbolsOf(members).filter(
      ({ owner }) =>
        owner &&
        this.#lookup.types
          .ancestorsOf(declared(owner))
          .some((type) => type.is === 'declared' && types.has(type.binding)),
    );
    return targets.length > 0 ? { targets, certainty: 'likely' } : AMBIGUOUS;
  }

  #narrow(use: Use, all: readonly Candidate[]): Resolution {
    const here = this.#lookup.fileOf(use.scope.file);
    const receiver = (use.of?.op === 'use' ? use.of.name : use.of && headOf(use.of)?.name)
      ?.toLowerCase()
      .replace(/_/g, '');
    const isHinted = ({ definition: { container } }: Candidate): boolean => {
      const type = container?.toLowerCase().replace(/_/g, '');
      return Boolean(type && receiver && receiver.length > 2 && (type.endsWith(receiver) || receiver.endsWith(type)));
    };
    if (use.of && COMMON_MEMBER_NAMES.has(use.name) && !all.some(isHinted)) return all.length > 0 ? AMBIGUOUS : OUTSIDE;
    const prefer = (among: readonly Candidate[], test: (one: Candidate) => boolean): readonly Candidate[] =>
      among.some(test) ? among.filter(test) : among;
    // A mock in a test file does not compete with the real definition.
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
    if (count() > MOST_CANDIDATES && here.language === 'rust') rivals = prefer(rivals, ({ isInType }) => isInType);
    if (count() > MOST_CANDIDATES) rivals = prefer(rivals, ({ file }) => file === here);
    if (rivals.length === 0 || count() > MOST_CANDIDATES) return AMBIGUOUS;
    const targets = this.#symbolsOf(rivals);
    const takesArguments = ({ signature }: CodeSymbol): boolean =>
      !signature ||
      !use.args ||
      semanticsOf(here).isDynamic === true ||
      use.args.length <= signature.most + Number(here.language === 'rust');
    return targets.some(takesArguments) ? { targets: targets.filter(takesArguments), certainty: 'likely' } : AMBIGUOUS;
  }

  /** Reads stored outlines, so that candidates can be counted without parsing their files. */
  #named({ name, scope }: Use): Candidate[] {
    return remembered(this.#candidates, `${scope.file.language} ${name}`, () => {
      const files = this.#source.filesDefining(name).filter((file) => isSameLanguageFamily(file, scope.file));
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
