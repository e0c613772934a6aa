/** Finds the file behind a JavaScript or TypeScript import: by path, tsconfig `paths`, `imports`, or a package in the repo. */
import { parse } from 'jsonc-parser';
import { remembered } from '../collections';
import { fileName, folderOf, type RepoPath, resolvePath } from '../paths';
import type { GraphFile } from './links';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.mts', '.cjs', '.cts', '.d.ts', '.vue', '.svelte', '.json'];

type Json = Record<string, unknown>;
const asObject = (value: unknown): Json => (typeof value === 'object' && value !== null ? (value as Json) : {});

/** Every path in a value of `exports`, `imports` or `paths`, however its conditions nest. */
function leaves(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(asObject(value)).flatMap(leaves);
}

/** Looks a specifier up in a table whose keys may hold one `*`. */
function mapped(table: unknown, specifier: string): string[] {
  return Object.entries(asObject(table)).flatMap(([key, targets]) => {
    const [before, after] = key.split('*');
    if (after === undefined) return key === specifier ? leaves(targets) : [];
    if (!specifier.startsWith(before) || !specifier.endsWith(after)) return [];
    return leaves(targets).map((target) =>
      target.split('*').join(specifier.slice(before.length, specifier.length - after.length)),
    );
  });
}

export class ScriptModules {
  readonly #files: ReadonlyMap<RepoPath, GraphFile>;
  readonly #manifests = new Map<RepoPath, Json>();
  readonly #packages = new Map<unknown, RepoPath>();

  constructor(files: ReadonlyMap<RepoPath, GraphFile>) {
    this.#files = files;
    const manifests = [...files.keys()].filter((path) => fileName(path) === 'package.json');
    // Test fixtures reuse the names of real packages but lie deeper, so the shortest path wins.
    for (const path of manifests.sort((a, b) => b.length - a.length))
      this.#packages.set(this.#json(path).name, folderOf(path));
  }

  /** Lists the path suffixes that an unmapped alias could mean, likeliest first. A plain package name has none. */
  static suffixesOf(specifier: string): RepoPath[][] {
    const path = specifier.replace(/^[$~#@]\/?/, '');
    const isAlias = /^([$~#]|@\/)/.test(specifier);
    if (path === '' || path.startsWith('.') || (!isAlias && !path.includes('/'))) return [];
    const rest = path.slice(path.indexOf('/') + 1);
    return (isAlias && /^\W\w/.test(specifier) ? [path, rest] : [path]).map(candidatePaths);
  }

  resolve(from: RepoPath, written: string): RepoPath | undefined {
    const specifier = written.replace(/\?.*/, '');
    const candidates = specifier.startsWith('.')
      ? [resolvePath(folderOf(from), specifier)]
      : [...this.#aliased(from, specifier), ...this.#inPackage(specifier)];
    return this.#firstFile(candidates);
  }

  /** Finds the source files of the executables and the main export of the package in this folder. */
  entriesOf(folder: RepoPath): { programs: RepoPath[]; library: RepoPath | undefined } {
    const { bin, main, module, exports } = this.#json(resolvePath(folder, 'package.json'));
    const offered = leaves([asObject(exports)['.'] ?? exports, module, main]);
    return {
      programs: leaves(bin).flatMap((entry) => this.#firstFile(sourcesOf(folder, [entry])) ?? []),
      library: this.#firstFile(sourcesOf(folder, [...offered, ...(bin ? [] : ['./src/index', './index'])])),
    };
  }

  #firstFile(candidates: readonly RepoPath[]): RepoPath | undefined {
    return candidates.flatMap(candidatePaths).find((path) => this.#files.has(path));
  }

  #aliased(from: RepoPath, specifier: string): RepoPath[] {
    const found: RepoPath[] = [];
    for (let folder = from; folder !== ''; ) {
      folder = folderOf(folder);
      const here = (name: string): RepoPath => resolvePath(folder, name);
      found.push(...mapped(this.#json(here('package.json')).imports, specifier).map(here));
      for (const name of ['tsconfig.json', 'tsconfig.app.json', 'jsconfig.json'])
        found.push(...this.#byConfig(here(name), specifier, 0));
    }
    return found;
  }

  #byConfig(path: RepoPath, specifier: string, depth: number): RepoPath[] {
    const config = this.#json(path);
    const { baseUrl, paths } = asObject(config.compilerOptions);
    const base = resolvePath(folderOf(path), typeof baseUrl === 'string' ? baseUrl : '.');
    const parents =
      depth < 4
        ? leaves(config.extends).map((parent) => resolvePath(folderOf(path), parent.replace(/(\.json)?$/, '.json')))
        : [];
    return [
      ...[...mapped(paths, specifier), ...(baseUrl ? [specifier] : [])].map((target) => resolvePath(base, target)),
      ...parents.flatMap((parent) => this.#byConfig(parent, specifier, depth + 1)),
    ];
  }

  #inPackage(specifier: string): RepoPath[] {
    const [, name, rest] = /^(@[^/]+\/[^/]+|[^/]*)(.*)/s.exec(specifier) as RegExpExecArray;
    const folder = this.#packages.get(name);
    if (folder === undefined) return [];
    const manifest = this.#json(resolvePath(folder, 'package.json'));
    const entries = [
      ...mapped(manifest.exports, `.${rest}`),
      ...(rest ? [] : leaves([manifest.module, manifest.main])),
      `./src${rest}`,
      `.${rest}`,
    ];
    return sourcesOf(folder, entries);
  }

  #json(path: RepoPath): Json {
    return remembered(this.#manifests, path, () => asObject(parse(this.#files.get(path)?.text ?? '')));
  }
}

/** A published file under dist, lib or build is assumed to be built from the file of the same name under src. */
function sourcesOf(folder: RepoPath, entries: readonly string[]): RepoPath[] {
  return entries
    .flatMap((entry) => [entry.replace(/^(\.\/)?(dist|lib|build)\//, 'src/'), entry])
    .map((entry) => resolvePath(folder, entry));
}

function candidatePaths(path: RepoPath): RepoPath[] {
  const bare = path.replace(/(\.d)?\.[cm]?[jt]sx?$/, '');
  return [
    path,
    ...EXTENSIONS.map((ending) => bare + ending),
    ...EXTENSIONS.map((ending) => resolvePath(path, `index${ending}`)),
  ];
}
