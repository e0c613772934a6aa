/** Finds the top-level symbols that the most files use. It counts imports and words, so no file is parsed. */
import type { Definition } from '../chunking/outline';
import { groupBy, remembered } from '../collections';
import type { GraphFile, Import } from './links';
import { isSameLanguageFamily, semanticsOf } from './semantics';
import { type GraphSource, retryUntilLoaded } from './source';

const KINDS: readonly Definition['kind'][] = ['function', 'class', 'type'];
/** Shorter names are too often also the names of local variables. */
const SHORTEST_NAME = 3;
/** Comments and strings, as far as one pattern can tell them in any language. */
const PROSE = /"""[\s\S]*?"""|\/\*[\s\S]*?\*\/|(?:\/\/|#\s).*|"(?:\\.|[^"\\\n])*"/g;

const WORD = /\.?[\p{L}_][\p{L}\p{N}_]*/gu;

export interface UsedSymbol {
  file: GraphFile;
  definition: Definition;
  /** How many of the other files use it. */
  users: number;
}

export async function mostUsed(source: GraphSource, files: readonly GraphFile[]): Promise<UsedSymbol[]> {
  const [outlines, links] = await Promise.all([
    retryUntilLoaded(() => source.definitionsOf(files)),
    source.linksOf(files),
  ]);
  const symbols: UsedSymbol[] = [];
  for (const [i, file] of files.entries()) {
    const modules = new Set(outlines[i].flatMap(({ name, kind }) => (kind === 'module' ? name : [])));
    const own = outlines[i].filter((one) => isCounted(one, modules));
    // Overloads count as one.
    for (const [definition] of groupBy(own, ({ name }) => name).values()) symbols.push({ file, definition, users: 0 });
    await source.pace();
  }
  const byName = groupBy(symbols, ({ definition }) => definition.name);
  const packageSets = new Map<GraphFile[], Set<GraphFile>>();

  for (const [i, file] of files.entries()) {
    const used = new Set<UsedSymbol>();
    const use = (name: string, isHome: (home: GraphFile) => boolean): boolean => {
      const meant = byName.get(name)?.filter((one) => isSameLanguageFamily(one.file, file) && isHome(one.file)) ?? [];
      if (meant.length === 1) used.add(meant[0]);
      return meant.length === 1;
    };
    const { sees } = semanticsOf(file);
    const packages = sees === 'package' ? source.modules.packagesAround(file) : [];
    const beside = packages.map((one) => remembered(packageSets, one, () => new Set(one)));
    const imported: Set<GraphFile>[] = [];
    for (const one of links[i]?.imports ?? []) {
      const homes = new Set(source.modules.resolve(file, one.source));
      if (homes.size === 0) continue;
      // If the imported file only re-exports the name, it counts for the name's definition, provided that is unique.
      for (const [name] of one.names) if (!use(name, (home) => homes.has(home))) use(name, () => true);
      if (importsWholeModule(one)) imported.push(homes);
    }
    if (sees === 'everything' || beside.length + imported.length > 0) {
      const code = (await source.textsOf([file]))[0].replace(PROSE, ' ');
      const own = new Set(outlines[i].map(({ name }) => name));
      // A word after a dot is taken to be a member, unless a module that is imported whole defines it.
      for (const word of new Set(code.match(WORD))) {
        const name = word.replace('.', '');
        const inView = word === name ? [...beside, ...imported] : imported;
        const seesAll = sees === 'everything' && word === name;
        if (!own.has(name)) use(name, (home) => seesAll || inView.some((homes) => homes.has(home)));
      }
    }
    for (const symbol of used) if (symbol.file !== file) symbol.users++;
    await source.pace();
  }
  return symbols.filter(({ users }) => users > 0).sort((a, b) => b.users - a.users);
}

function isCounted({ kind, name, container }: Definition, modules: ReadonlySet<string>): boolean {
  const isTopLevel = !container || modules.has(container);
  return KINDS.includes(kind) && name.length >= SHORTEST_NAME && isTopLevel;
}

const importsWholeModule = ({ names }: Import): boolean =>
  names.length === 0 || names.some(([name]) => name === '*' || name === 'default');
