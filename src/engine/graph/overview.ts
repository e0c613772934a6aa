/** A repo at a glance. A page asks for it unprompted, so it reads the index and parses nothing. */
import { groupBy } from '../../core/collections';
import { entryPoints } from '../../core/graph/entry-points';
import { mapFolder } from '../../core/graph/folder-map';
import { mostUsed } from '../../core/graph/most-used';
import { Relations } from '../../core/graph/relations';
import { roleOf } from '../../core/inclusion/role';
import { LANGUAGES } from '../../core/languages';
import { depthOf } from '../../core/paths';
import { counted, grouped } from '../../core/wording';
import type { Overview } from '../api';
import type { GraphReader } from './graph-reader';
import { placeOfDefinition } from './places';

const MOST = { entryPoints: 8, symbols: 10, filesRead: 2000, filesMapped: 20_000 };
const SMALL_MAP = { mostNodes: 12, entersFrom: 0.75 };
/** In the order in which code hosts prefer them. */
const READMES = [/^\.github\/readme\.md$/i, /^readme\.(md|markdown)$/i, /^readme(\.\w+)?$/i, /^docs\/readme\.md$/i];

export async function summariseGraph(reader: GraphReader): Promise<Overview> {
  const files = [...reader.files.values()];
  const code = files.filter(({ language }) => LANGUAGES[language].kind === 'code');
  const source = code.filter(({ path, language }) => roleOf(path, language) === 'source');
  const read = source.toSorted((a, b) => depthOf(a.path) - depthOf(b.path)).slice(0, MOST.filesRead);
  const entries = await entryPoints(reader);
  const symbols = await mostUsed(reader, read);
  return {
    readme: READMES.map((name) => files.find(({ path }) => name.test(path))).find(Boolean)?.path,
    languages: [...groupBy(files, ({ language }) => language)]
      .map(([language, { length }]) => ({ language, files: length }))
      .sort((a, b) => b.files - a.files),
    map: code.length > MOST.filesMapped ? undefined : await mapFolder(new Relations(reader), '', SMALL_MAP),
    entryPoints: entries.slice(0, MOST.entryPoints),
    entryPointCount: entries.length,
    mostUsed: symbols
      .slice(0, MOST.symbols)
      .map(({ file, definition, users }) => ({ ...placeOfDefinition(file.path, definition), users })),
    notices:
      read.length < source.length
        ? [
            `Uses are counted in only ${grouped(read.length)} of ${counted(source.length, 'source file')}, the least deeply nested.`,
          ]
        : [],
  };
}
