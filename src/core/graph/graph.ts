/** The definitions and references of one snapshot. A reference is resolved in its own file, then by imports, then guessed by name. */
import { type Definition, isTypeLike } from '../chunking/outline';
import { remembered } from '../collections';
import { familyOf } from '../languages';
import { compareText, type RepoPath } from '../paths';
import { type GraphFile, type Import, type Reference, referencesIn } from './links';
import type { Modules } from './modules';
import { importsDefault, NAME_KEY } from './names';

export interface CodeSymbol extends Definition {
  file: GraphFile;
}

export interface Resolution {
  targets: CodeSymbol[];
  /** False for a guess by name. */
  resolved: boolean;
}

export interface Use extends Reference {
  file: GraphFile;
}

const SELF = new Set(['this', 'self', '$this', 'Self', 'cls', 'static']);
/** Where `save()` can mean `this.save()`. */
const IMPLICIT_SELF = new Set(['java', 'c', 'csharp', 'ruby', 'swift']);
const SEPARATORS: Record<string, string | undefined> = { python: '.', rust: '::' };
/** Methods of the standard collections and strings. A guess for one of these is nearly always wrong. */
const EVERYDAY_METHODS = new Set(
  `add append catch clear close concat contains delete entries equals filter find forEach format get has includes indexOf items join keys length map
  match next pop push remove replace set size slice some sort split test then toString trim values write`.split(/\s+/),
);
const MOST_REEXPORTS = 6;
const NOTHING: Resolution = { targets: [], resolved: false };

/** Where a graph finds its files. It looks only at those that a question leads to. */
export interface GraphSource {
  /** In order of path. */
  files: ReadonlyMap<RepoPath, GraphFile>;
  modules: Modules;
  /** By a key of `NAME_KEY`, in order of path. */
  filesWith(key: string): readonly GraphFile[];
}

export class Graph {
  readonly files: ReadonlyMap<RepoPath, GraphFile>;
  readonly modules: Modules;
  readonly #source: GraphSource;
  readonly #byName = new Map<string, CodeSymbol[]>();
  readonly #byFile = new Map<GraphFile, CodeSymbol[]>();

  constructor(source: GraphSource) {
    this.files = source.files;
    this.modules = source.modules;
    this.#source = source;
  }

  allSymbols(): CodeSymbol[] {
    return [...this.files.values()].flatMap((file) => this.symbolsIn(file));
  }

  named(name: string): CodeSymbol[] {
    return remembered(this.#byName, name, () =>
      this.filesDefining(name).flatMap((file) => this.symbolsIn(file).filter((symbol) => symbol.name === name)),
    );
  }

  filesDefining(name: string): readonly GraphFile[] {
    return this.#source.filesWith(NAME_KEY.defines + name);
  }

  symbolsIn(file: GraphFile): CodeSymbol[] {
    return remembered(this.#byFile, file, () =>
      file.definitions.filter(({ kind }) => kind !== 'section').map((definition) => ({ ...definition, file })),
    );
  }

  /** The innermost one. */
  symbolAround(file: GraphFile, line: number): CodeSymbol | undefined {
    return this.symbolsIn(file).findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
  }

  /** Every reference with this name, and those that an import has given another. */
  usesOf(name: string): Use[] {
    const exporters = this.#source.filesWith(NAME_KEY.exportsAsDefault + name);
    const importers = (exporters.length > 0 ? this.#source.filesWith(NAME_KEY.importsDefault) : []).filter(
      ({ language }) => familyOf(language) === familyOf(exporters[0].language),
    );
    const files = [...new Set([...this.#source.filesWith(NAME_KEY.mentions + name), ...importers])];
    const aliasesIn = (file: GraphFile): string[] =>
      (file.links?.imports ?? []).flatMap(({ source, names }) =>
        names.flatMap(([imported, local]) => {
          const isOfIt = importsDefault(imported)
            ? exporters.length > 0 && exporters.includes(this.modules.resolve(file, source)[0])
            : imported === name;
          return isOfIt && local !== name ? local : [];
        }),
      );
    return files
      .sort((a, b) => compareText(a.path, b.path))
      .flatMap((file) =>
        [name, ...aliasesIn(file)].flatMap((word) =>
          referencesIn(file, word).map((reference) => ({ ...reference, file })),
        ),
      );
  }

  resolve(use: Use): Resolution {
    const certain = this.#certainly(use);
    if (certain === 'outside') return NOTHING;
    if (certain.length > 0) return { targets: certain, resolved: true };
    const family = familyOf(use.file.language);
    // In a language with modules, a name that is neither here nor imported is a local or a built-in, and so is a capitalised owner.
    const hasModules = use.file.links?.imports.length && (family === 'javascript' || family === 'python');
    if ((hasModules && /^([A-Z]|$)/.test(use.qualifier)) || (use.qualifier !== '' && EVERYDAY_METHODS.has(use.name)))
      return NOTHING;
    const targets = this.named(use.name).filter(
      (symbol) => familyOf(symbol.file.language) === family && mayBe(symbol, use),
    );
    const here = targets.filter(({ file }) => file === use.file);
    return { targets: here.length > 0 ? here : targets, resolved: false };
  }

  #certainly(use: Use): CodeSymbol[] | 'outside' {
    const { file, name, qualifier, line } = use;
    if (qualifier === '') return this.#bareName(use);
    if (SELF.has(qualifier)) {
      const owner = this.symbolsIn(file).findLast(
        (around) => around.kind === 'method' && around.startLine <= line && line <= around.endLine,
      )?.container;
      return this.named(name).filter(
        (symbol) => symbol.file === file && owner !== undefined && symbol.container === owner,
      );
    }
    const modules = this.#modulesCalled(file, qualifier);
    if (modules.length > 0) return modules.flatMap((module) => this.#exported(module, name, 0));
    const owners = this.#bareName({ ...use, name: qualifier, qualifier: '', kind: 'use' });
    if (owners === 'outside') return owners;
    const belongs = ({ container, file: home }: CodeSymbol): boolean =>
      owners.some((owner) => owner.name === container && (owner.file === home || isTypeLike(owner)));
    return this.named(name).filter(belongs);
  }

  #bareName(use: Use): CodeSymbol[] | 'outside' {
    const { file, name, line } = use;
    const seesMembers = IMPLICIT_SELF.has(familyOf(file.language));
    const own = this.symbolsIn(file);
    const scopeOf = (symbol: CodeSymbol): CodeSymbol | undefined =>
      own.findLast(
        (outer) =>
          outer.name === symbol.container && outer.startLine <= symbol.startLine && symbol.endLine <= outer.endLine,
      );
    const visible = this.named(name).filter((symbol) => {
      if (symbol.file !== file || !mayBe(symbol, use) || (symbol.kind === 'method' && !seesMembers)) return false;
      const scope = scopeOf(symbol);
      return !scope || (scope.startLine <= line && line <= scope.endLine);
    });
    if (visible.length > 0)
      return visible.filter(
        ({ container }) => container === (visible.findLast((symbol) => symbol.container) ?? visible[0]).container,
      );

    const imports = file.links?.imports ?? [];
    const imported = this.#throughImports(file, imports, name, 0);
    if (imported.length > 0) return imported;
    if (
      imports.some(
        ({ source, names }) =>
          names.some(([, local]) => local === name) && this.modules.resolve(file, source).length === 0,
      )
    )
      return 'outside';
    const siblings = this.modules.siblings(file);
    return this.named(name).filter((symbol) => !symbol.container && siblings.includes(symbol.file));
  }

  #throughImports(file: GraphFile, imports: readonly Import[], name: string, depth: number): CodeSymbol[] {
    return imports.flatMap(({ source, names }) => {
      const binding = names.find(([, local]) => local === name) ?? names.find(([, local]) => local === '*');
      if (!binding) return [];
      const wanted = binding[1] === '*' ? name : binding[0] === '*' ? 'default' : binding[0];
      const modules = this.modules.resolve(file, source);
      // A package's files are searched all at once; only a single module can pass a name on.
      if (modules.length === 1) return this.#exported(modules[0], wanted, depth + 1);
      return this.named(wanted).filter((symbol) => !symbol.container && modules.includes(symbol.file));
    });
  }

  #exported(module: GraphFile, wanted: string, depth: number): CodeSymbol[] {
    const name = wanted === 'default' ? (module.links?.defaultExport ?? wanted) : wanted;
    const isOuter = ({ container, kind }: CodeSymbol): boolean =>
      !container || (module.language === 'ruby' && kind !== 'method');
    const own = this.named(name).filter((symbol) => symbol.file === module && isOuter(symbol));
    const isPassedOn =
      depth < (['javascript', 'python', 'rust'].includes(familyOf(module.language)) ? MOST_REEXPORTS : 0);
    return own.length > 0 || !isPassedOn ? own : this.#throughImports(module, module.links?.imports ?? [], name, depth);
  }

  /** The files that a name stands for, where it is a module's. */
  #modulesCalled(file: GraphFile, name: string): GraphFile[] {
    return (file.links?.imports ?? []).flatMap(({ source, names }) => {
      const imported = names.find(([, local]) => local === name)?.[0];
      if (imported === undefined) return [];
      return imported === '*' ? this.modules.resolve(file, source) : this.submodule(file, source, imported);
    });
  }

  /** `from package import module` names a file, not a definition. */
  submodule(file: GraphFile, source: string, name: string): GraphFile[] {
    const separator = SEPARATORS[file.language];
    return separator
      ? this.modules.resolve(file, source.endsWith('.') ? source + name : source + separator + name)
      : [];
  }
}

/** A constructor shares its class's name, and only a call can mean a function. */
function mayBe(symbol: CodeSymbol, { kind, qualifier }: Reference): boolean {
  if (kind === 'type' || kind === 'inherits') return isTypeLike(symbol);
  return symbol.name !== symbol.container && (qualifier !== '' || kind === 'call' || symbol.kind !== 'method');
}
