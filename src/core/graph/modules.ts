/** Resolves imports to the files of one snapshot, as far as each language allows without building it. */
import { groupBy, remembered } from '../collections';
import { familyOf } from '../languages';
import { fileName, folderOf, nameWithoutExtension, nearestFirst, type RepoPath, resolvePath } from '../paths';
import type { GraphFile } from './links';
import { ScriptModules } from './script-modules';

/** These are in Python's standard library, but packages often have their own module of the same name. */
const SHADOWED_MODULES =
  /^(abc|asyncio|collections|datetime|email|enum|html|http|io|json|logging|math|os|queue|random|re|signal|socket|ssl|string|time|token|types|typing|warnings)$/;

export function isManifest(path: RepoPath): boolean {
  return /^(package\.json|[jt]sconfig.*\.json|go\.mod|Cargo\.toml)$/.test(fileName(path));
}

export class Modules {
  readonly scripts: ScriptModules;
  readonly #files: ReadonlyMap<RepoPath, GraphFile>;
  readonly #byName: Map<string, GraphFile[]>;
  readonly #byPackage: Map<string | undefined, GraphFile[]>;
  readonly #resolved = new Map<string, GraphFile[]>();
  #crateFolders: Map<string | undefined, RepoPath> | undefined;

  constructor(files: ReadonlyMap<RepoPath, GraphFile>) {
    this.#files = files;
    this.scripts = new ScriptModules(files);
    this.#byName = groupBy(files.values(), ({ path }) => fileName(path));
    this.#byPackage = groupBy(files.values(), packageOf);
  }

  /** Returns no files for an external module, and several for a package. */
  resolve(from: GraphFile, source: string): GraphFile[] {
    const scope = from.language === 'rust' ? from.path : folderOf(from.path);
    return remembered(this.#resolved, `${from.language} ${scope} ${source}`, () => this.#find(from, source));
  }

  /** Resolves an alias that no indexed config maps, such as `$lib/stock`, to the nearest file with that path suffix. */
  guess(from: GraphFile, source: string): GraphFile[] {
    if (familyOf(from.language) !== 'javascript') return [];
    return remembered(this.#resolved, `guess ${folderOf(from.path)} ${source}`, () => {
      const tails = ScriptModules.suffixesOf(source).map((tail) => tail.flatMap((suffix) => this.#endingIn(suffix)));
      return this.#first(nearestFirst(from.path, tails.find((paths) => paths.length > 0) ?? []));
    });
  }

  /** Guesses whether an unresolved import is still the repo's own, as a generated file or a build alias is. */
  seemsOwn({ language }: GraphFile, source: string): boolean {
    if (language === 'rust') return /^(self|super|crate)::/.test(source);
    if (language === 'python')
      return (
        source.startsWith('.') ||
        (!SHADOWED_MODULES.test(source) && this.#endingIn(`${source.replaceAll('.', '/')}.py`).length > 0)
      );
    if (familyOf(language) !== 'javascript') return false;
    const isDependency = (): boolean =>
      (this.#byName.get('package.json') ?? []).some(({ text }) =>
        text?.includes(`"${source.split('/', 2).join('/')}"`),
      );
    return source.startsWith('.') || (/^[@~#$]/.test(source) && !isDependency());
  }

  /** Returns the packages whose definitions the file sees without importing them, nearest first. */
  packagesAround(file: GraphFile): GraphFile[][] {
    const name = packageOf(file);
    if (name === undefined) return [];
    const outer =
      file.language === 'csharp' ? [...name.matchAll(/[. ]/g)].map(({ index }) => name.slice(0, index)) : [];
    const names = [name, ...outer.reverse().map((one) => (one === 'csharp' ? 'csharp ' : one))];
    return names.map((one) => this.#byPackage.get(one) ?? []);
  }

  #find({ path, language }: GraphFile, source: string): GraphFile[] {
    const near = (relative: string): RepoPath => resolvePath(folderOf(path), relative);
    const family = familyOf(language);
    switch (family) {
      case 'javascript':
        return this.#first([this.scripts.resolve(path, source)]);
      case 'python':
        return this.#python(path, source);
      case 'go':
        return this.#go(source);
      case 'rust':
        return this.#rust(path, source);
      case 'c':
        return this.#withImplementation(this.#first([near(source), ...this.#endingIn(source)]));
      case 'ruby':
        return this.#first(source.startsWith('.') ? [near(`${source}.rb`)] : this.#endingIn(`lib/${source}.rb`));
      case 'swift':
        return this.#byPackage.get(`swift ${source}`) ?? [];
      default:
        return source.endsWith('.php')
          ? this.#first([near(source)])
          : (this.#byPackage.get(`${family} ${source}`) ?? []);
    }
  }

  #first(paths: readonly (RepoPath | undefined)[]): GraphFile[] {
    return paths.flatMap((path) => this.#files.get(path ?? '') ?? []).slice(0, 1);
  }

  #endingIn(suffix: string): RepoPath[] {
    const paths = (this.#byName.get(fileName(suffix)) ?? []).map(({ path }) => path);
    return paths.filter((path) => `/${path}`.endsWith(`/${suffix}`)).sort((a, b) => a.length - b.length);
  }

  /** What a header declares is defined in the source file of the same name. */
  #withImplementation([header]: GraphFile[]): GraphFile[] {
    if (!header) return [];
    const beside = resolvePath(folderOf(header.path), nameWithoutExtension(header.path));
    return [header, ...this.#first(['c', 'cc', 'cpp', 'cxx'].map((extension) => `${beside}.${extension}`))];
  }

  #python(from: RepoPath, source: string): GraphFile[] {
    const dots = source.search(/[^.]|$/);
    const module = source.slice(dots).replaceAll('.', '/');
    const forms = (path: string): string[] => [`${path}.py`, resolvePath(path, '__init__.py')];
    if (dots > 0) return this.#first(forms(resolvePath(folderOf(from), '../'.repeat(dots - 1) + module)));
    // `import json` does not mean some package's own json.py.
    const isTopLevel = (path: string, form: string): boolean =>
      !this.#files.has(`${path.slice(0, -form.length)}__init__.py`);
    const found = forms(module).flatMap((form) => this.#endingIn(form).filter((path) => isTopLevel(path, form)));
    return this.#first(nearestFirst(from, found));
  }

  #go(source: string): GraphFile[] {
    return (this.#byName.get('go.mod') ?? []).flatMap(({ path, text }) => {
      const module = /^module\s+"?([^\s"]+)/m.exec(text ?? '')?.[1];
      if (!module || !`${source}/`.startsWith(`${module}/`)) return [];
      const files = this.#byPackage.get(`go ${resolvePath(folderOf(path), source.slice(module.length))}`) ?? [];
      return files.filter((file) => !file.path.endsWith('_test.go'));
    });
  }

  #rust(from: RepoPath, source: string): GraphFile[] {
    // A file in tests, examples or bin is a crate's root, as lib.rs is.
    const isRoot = /(^|\/)((mod|lib|main|build)|(tests|examples|benches|bin)\/[^/]+)\.rs$/;
    const own =
      isRoot.test(from) && !/src\/.*tests\/(?!mod\.rs)/.test(from) ? folderOf(from) : from.replace(/\.rs$/, '');
    const [first, ...rest] = source.split('::');
    const steps = (parts: string[]): string =>
      parts.map((part) => (part === 'super' ? '..' : part === 'self' ? '.' : part)).join('/');
    const crate = this.#crates().get(first);
    let module = resolvePath(own, steps([first, ...rest]));
    if (first === 'crate') module = resolvePath(this.#crateRoot(from), steps(rest));
    else if (crate !== undefined) module = resolvePath(crate, `src/${steps(rest)}`);
    else if (first !== 'self' && first !== 'super') return [];
    return this.#first([`${module}.rs`, ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => resolvePath(module, name))]);
  }

  #crateRoot(from: RepoPath): RepoPath {
    for (let folder = folderOf(from); ; folder = folderOf(folder)) {
      const has = (name: string): boolean => this.#files.has(resolvePath(folder, name));
      if (has('lib.rs') || has('main.rs') || fileName(folder) === 'src') return folder;
      if (folder === '' || has('Cargo.toml')) return folderOf(from);
    }
  }

  #crates(): Map<string | undefined, RepoPath> {
    this.#crateFolders ??= new Map(
      (this.#byName.get('Cargo.toml') ?? []).map(({ path, text }) => [
        /^name\s*=\s*"(.*?)"/m.exec(text ?? '')?.[1].replaceAll('-', '_'),
        folderOf(path),
      ]),
    );
    return this.#crateFolders;
  }
}

function packageOf({ path, language, namespace }: GraphFile): string | undefined {
  if (language === 'go') return `go ${folderOf(path)}${namespace?.endsWith('_test') ? ' test' : ''}`;
  if (language === 'swift')
    return `swift ${/(?:^|\/)(?:Sources|Tests)\/([^/]+)\//.exec(path)?.[1] ?? path.split('/', 1)[0].replace(/.*\.swift$/, '')}`;
  const family = familyOf(language);
  return ['java', 'csharp', 'php'].includes(family) ? `${family} ${namespace ?? ''}` : undefined;
}
