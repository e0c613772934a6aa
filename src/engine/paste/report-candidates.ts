/** Chooses the functions that a report may concern, and reads them. */
import { outermostFunctions, type Unit, unitsBetween } from '../../core/chunking/functions';
import { firstWhere, groupBy, remembered, sum } from '../../core/collections';
import { FIELDS, type Report } from '../../core/paste/report';
import { folderOf, nameWithoutExtension, type RepoPath } from '../../core/paths';
import { type Corpus, type CorpusDoc, type CorpusFile, compareFiles } from '../../core/rank/corpus';
import { admitsFile, type Filter, type RankedChunk } from '../../core/rank/rank';
import type { ReportEvidence } from '../../core/rank/report-evidence';
import { chunksDefining } from '../search/conditions';
import type { Needs } from '../search/context';

const CHUNKS = { byText: 160, byTitle: 40, ofBestFiles: 20, ofOneName: 8 };
const BEST_FILES = 6;
/** What a report's code is worth beside its title and its prose. */
const CODE_SHARE = 0.6;
/** Tests and docs repeat a report's words, and would fill the list. */
const OTHER_ROLES = 0.55;

type Context = Needs<'corpus' | 'terms' | 'cache' | 'reader' | 'scratch'>;

export interface ReadUnit extends Unit {
  file: CorpusFile;
  /** The chosen chunks that it overlaps. */
  chunks: number[];
  /** Its offset in the file. */
  start: number;
  rows: string[];
}

export interface Leads {
  evidence: ReportEvidence;
  names: Report['names'];
  byTitle: readonly RankedChunk[];
  /** The lines of frames and messages. */
  places: readonly { file: CorpusFile; line: number }[];
  namedFiles: ReadonlyMap<CorpusFile, number>;
}

export function chunkAt(corpus: Corpus, { content: { first, end } }: CorpusFile, line: number): number {
  return first + firstWhere(end - first - 1, (i) => corpus.column('endLine', first + i) >= line);
}

/** Gives each file that a report names a share of 1, which the files of an ambiguous name divide. */
export function filesNamed(corpus: Corpus, paths: readonly string[]): Map<CorpusFile, number> {
  const keyOf = (path: RepoPath): string => {
    const stem = nameWithoutExtension(path);
    return `/${/^(?:__init__|index|mod)$/.test(stem) ? folderOf(path) : `${folderOf(path)}/${stem}`}`
      .toLowerCase()
      .replace('//', '/');
  };
  const mentioned = new Set(paths.flatMap((path) => path.split('/')));
  const lastOf = (key: string): string => key.slice(key.lastIndexOf('/') + 1);
  const files = mentioned.size > 0 ? corpus.filesWhere((path) => mentioned.has(lastOf(keyOf(path)))) : [];
  const byStem = groupBy(
    files.map((file) => ({ file, key: keyOf(file.path) })),
    ({ key }) => lastOf(key),
  );
  const shares = new Map<CorpusFile, number>();
  for (const names of paths.map((path) => path.split('/')))
    for (const [i, name] of names.entries()) {
      // Either the folder above it or its extension must be given too.
      const fitting = (byStem.get(name) ?? []).filter(
        ({ file, key }) =>
          key.endsWith(`/${names[i - 1]}/${name}`) || file.path.toLowerCase().endsWith(`${name}.${names[i + 1]}`),
      );
      for (const { file } of fitting) shares.set(file, Math.max(shares.get(file) ?? 0, 1 / fitting.length));
    }
  return shares;
}

function weighted({ title, prose, code }: ReportEvidence['docs'], index: number): number {
  return title.values[index] + prose.values[index] + CODE_SHARE * code.values[index];
}

async function chosenChunks(context: Context, filter: Filter, leads: Leads): Promise<Map<CorpusFile, Set<number>>> {
  const { corpus, terms, scratch } = context;
  const { evidence, names, byTitle, places, namedFiles } = leads;
  const [ofDocs, ofChunks] = [scratch.scores(corpus.size.docs), scratch.scores(corpus.size.chunks)];
  for (const index of new Set(FIELDS.flatMap((field) => [...evidence.docs[field].scored.values]))) {
    const { first, end, files } = corpus.doc(index);
    if (!files.some((file) => admitsFile(filter, file))) continue;
    const factor = files[0].role === 'source' ? 1 : OTHER_ROLES;
    ofDocs.add(index, factor * weighted(evidence.docs, index));
    for (let chunk = first; chunk < end; chunk++) {
      const score = factor * weighted(evidence.chunks, chunk);
      if (score > 0) ofChunks.add(chunk, score + ofDocs.values[index] / 2);
    }
  }
  const byPath = (a: CorpusDoc, b: CorpusDoc): number => compareFiles(a.files[0], b.files[0]);
  const best = (chunks: Iterable<number>, count: number): number[] =>
    [...chunks]
      .filter((chunk) => ofChunks.values[chunk] > 0)
      .sort((a, b) => ofChunks.values[b] - ofChunks.values[a] || byPath(corpus.docOfChunk(a), corpus.docOfChunk(b)))
      .slice(0, count);
  const wholeFiles = [
    ...ofDocs
      .best(BEST_FILES)
      .map((doc) => corpus.doc(doc))
      .sort((a, b) => ofDocs.values[b.index] - ofDocs.values[a.index] || byPath(a, b))
      .slice(0, BEST_FILES),
    ...[...namedFiles.keys()].slice(0, BEST_FILES).map(({ content }) => content),
  ];
  const allNames = new Set(Object.values(names).flatMap((set) => [...set]));
  const definers = await Promise.all([...allNames].map((name) => chunksDefining(terms, name)));
  const chunks = [
    ...best(ofChunks.best(CHUNKS.byText), CHUNKS.byText),
    ...byTitle.slice(0, CHUNKS.byTitle).map(({ chunk }) => chunk),
    ...wholeFiles.flatMap(({ first, end }) =>
      best(
        Array.from({ length: end - first }, (_, i) => first + i),
        CHUNKS.ofBestFiles,
      ),
    ),
    ...best(
      definers.flatMap((defining) => best(defining.keys(), CHUNKS.ofOneName)),
      CHUNKS.byText / 2,
    ),
    ...places.flatMap(({ file, line }) => (file.content.doc.chunkCount > 0 ? chunkAt(corpus, file, line) : [])),
  ];
  const byFile = new Map<CorpusFile, Set<number>>();
  for (const chunk of chunks)
    for (const file of corpus.docOfChunk(chunk).files)
      if (admitsFile(filter, file)) remembered(byFile, file, () => new Set()).add(chunk);
  return byFile;
}

export async function readCandidates(context: Context, filter: Filter, leads: Leads): Promise<ReadUnit[]> {
  const { corpus, cache, reader } = context;
  const inFile = async ([file, chunks]: [CorpusFile, Set<number>]): Promise<ReadUnit[]> => {
    const { doc } = file.content;
    const functions = outermostFunctions((await cache.definitions([doc], reader))[0]);
    const units = [...chunks]
      .sort((a, b) => a - b)
      .flatMap((chunk) =>
        unitsBetween(functions, corpus.column('startLine', chunk), corpus.column('endLine', chunk)).map((unit) => ({
          unit,
          chunk,
        })),
      );
    const read = [...groupBy(units, ({ unit }) => unit.startLine).values()].map(
      async (same): Promise<ReadUnit | []> => {
        const [{ unit, chunk }] = same;
        const [from, to] = unit.definition
          ? [unit.startLine, unit.endLine].map((line) => chunkAt(corpus, file, line))
          : [chunk, chunk];
        const start = corpus.column('start', from);
        const all = (await cache.excerpt(doc, start, corpus.column('end', to), reader)).split('\n');
        const firstLine = corpus.column('startLine', from);
        let [first, last] = [
          Math.max(0, unit.startLine - firstLine),
          Math.min(all.length - 1, unit.endLine - firstLine),
        ];
        while (first <= last && !all[first].trim()) first++;
        while (first <= last && !all[last].trim()) last--;
        if (first > last) return [];
        return {
          file,
          definition: unit.definition,
          startLine: firstLine + first,
          endLine: firstLine + last,
          chunks: same.map((one) => one.chunk),
          start: start + sum(all.slice(0, first).map(({ length }) => length + 1)),
          rows: all.slice(first, last + 1),
        };
      },
    );
    return (await Promise.all(read)).flat();
  };
  return (await Promise.all([...(await chosenChunks(context, filter, leads))].map(inFile))).flat();
}
