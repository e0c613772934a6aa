/** Finds the entry points of programs and libraries, from manifests and each language's conventions. */
import { roleOf } from '../inclusion/role';
import { depthOf, fileName, folderOf, joinPath, nameWithoutExtension, type RepoPath } from '../paths';
import type { GraphFile } from './links';
import { type GraphSource, retryUntilLoaded } from './source';

export interface EntryPoint {
  path: RepoPath;
  line?: number;
  role: 'program' | 'library' | 'page';
}

const BY_PATH: [RegExp, EntryPoint['role']][] = [
  [/(^|\/)(__main__|manage)\.py$|(^|\/)(exe|bin)\/[\w-]+(\.rb)?$|(^|\/)Program\.cs$/, 'program'],
  [/^(src\/)?(main|server|app|cli)\.([cm]?[jt]sx?|py)$/, 'program'],
  [/(^|\/)src\/lib\.rs$|^lib\/[^/]+\.(rb|ex|dart)$/, 'library'],
  [/^(public\/|src\/)?index\.(html|php)$/, 'page'],
];

/** Build scripts and development tools have `main` functions too, but are not the repo's entry points. */
const TOOLING_PATH = /(^|\/)(scripts?\/|tools\/|hack\/|build\.rs$|\.)/;

/** The shallowest paths come first. */
export async function entryPoints(source: GraphSource): Promise<EntryPoint[]> {
  const isOwn = ({ path, language }: GraphFile): boolean => ['source', 'config'].includes(roleOf(path, language));
  const files = [...source.files.values()].filter(isOwn);
  const found = [...(await mainFunctions(source, isOwn)), ...files.flatMap((file) => entriesBy(source, file))];
  const seen = new Set<RepoPath>();
  return found.filter(({ path }) => seen.size < seen.add(path).size).sort((a, b) => depthOf(a.path) - depthOf(b.path));
}

async function mainFunctions(source: GraphSource, isOwn: (file: GraphFile) => boolean): Promise<EntryPoint[]> {
  const isMain = (name: string): boolean => name === 'main' || name === 'Main';
  const files = (
    await retryUntilLoaded(() => [...source.filesDefining('main'), ...source.filesDefining('Main')])
  ).filter((file) => isOwn(file) && !TOOLING_PATH.test(file.path));
  return (await retryUntilLoaded(() => source.definitionsOf(files))).flatMap((outline, i): EntryPoint[] => {
    const main = outline.find(({ name, kind }) => isMain(name) && (kind === 'function' || kind === 'method'));
    return main ? [{ path: files[i].path, line: main.line, role: 'program' }] : [];
  });
}

function entriesBy({ files, modules }: GraphSource, { path, namespace, language }: GraphFile): EntryPoint[] {
  const [name, folder] = [fileName(path), folderOf(path)];
  if (name === 'package.json') {
    const { programs, library } = modules.scripts.entriesOf(folder);
    return [
      ...programs.map((path): EntryPoint => ({ path, role: 'program' })),
      ...(library ? [{ path: library, role: 'library' } as const] : []),
    ];
  }
  const isTopPackage = name === '__init__.py' && depthOf(path) <= 2 && !files.has(joinPath(folderOf(folder), name));
  const isGoPackage = language === 'go' && folder === '' && nameWithoutExtension(path) === namespace;
  const role = isTopPackage || isGoPackage ? 'library' : BY_PATH.find(([pattern]) => pattern.test(path))?.[1];
  return role ? [{ path, role }] : [];
}
