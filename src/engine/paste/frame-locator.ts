/** Finds the indexed file that a frame is in. */
import { shared } from '../../core/async';
import { wholeName } from '../../core/keyword/terms';
import { isForeign, isSameFileName, sharedEnd, stemsOf } from '../../core/paste/frame-paths';
import type { TraceFrame } from '../../core/paste/frames';
import { cluesFor, isNamedIn, type SourceFile } from '../../core/paste/placement';
import type { FrameInFile } from '../../core/paste/trace-lines';
import { depthOf, fileName, folderOf, isWithin, nameWithoutExtension } from '../../core/paths';
import { type CorpusFile, compareFiles } from '../../core/rank/corpus';
import { chunksDefining } from '../search/conditions';
import type { Needs } from '../search/context';

/** Of the files with a frame's name, this many are read: those whose paths agree best. */
const FILES_TRIED = 6;

/** Any program has functions of these names. */
const EVERYWHERE = /^(?:main|init|__init__|new|run|index)$/i;

const MANIFESTS = ['package.json', 'Cargo.toml', 'go.mod', 'composer.json', 'pyproject.toml'];

type Context = Needs<'corpus' | 'terms' | 'cache' | 'reader' | 'repos'>;

export interface Fit extends FrameInFile {
  place: CorpusFile;
  /** The file that the frame names, if its function has left that for `place`. */
  left?: CorpusFile;
  score: number;
  /** Something besides the file's name says that the frame is in this file. */
  isBorneOut: boolean;
  /** Its code, its function or its package is in the file, which no mere namesake would have. */
  isStrong: boolean;
  /** One of the two paths ends with all of the other. */
  isWhole: boolean;
  /** Its path or its line is evidence enough, whatever the other frames say. */
  standsAlone: boolean;
  /** Another file with other content fits as well. */
  isTied?: boolean;
}

export class FrameLocator {
  readonly #context: Context;
  readonly #files = new Map<CorpusFile, Promise<SourceFile>>();
  /** A recursion repeats its frames. */
  readonly #fits = new Map<string, Promise<Fit | undefined>>();

  constructor(context: Context) {
    this.#context = context;
  }

  bestFit(frame: TraceFrame): Promise<Fit | undefined> {
    return shared(this.#fits, `${frame.text} ${frame.callees}`, async () => {
      const fits = await this.#fitsAmong(frame, await this.#candidates(frame));
      const [best, next] = fits;
      // A function can have moved to another file of the repo.
      const isGone =
        best &&
        frame.name &&
        !best.clues.fits &&
        best.clues.scopes.length === 0 &&
        (frame.kind !== 'js' || !isNamedIn(frame.name, best.file));
      const elsewhere = isGone ? await this.#movedFrom(best, frame) : undefined;
      const isTied = next?.score === best?.score && next?.place.content.doc.key !== best?.place.content.doc.key;
      return elsewhere ?? (best && { ...best, isTied });
    });
  }

  async #candidates(frame: TraceFrame): Promise<CorpusFile[]> {
    const { path, name, kind, qualifiers } = frame;
    const named = stemsOf(frame).flatMap((stem) => this.#context.corpus.filesWithStem(stem));
    if (path)
      return named
        .filter((file) => isSameFileName(path, file.path))
        .sort((a, b) => sharedEnd(path, b.path) - sharedEnd(path, a.path));
    if (!name || kind === 'js' || kind === 'php') return [];
    const [ofClass, ofName] = await Promise.all(
      [qualifiers.at(-1) ?? name, name].map((one) => this.#filesDefining(one)),
    );
    return [...new Set([...named, ...ofClass])].sort((a, b) => Number(ofName.includes(b)) - Number(ofName.includes(a)));
  }

  async #filesDefining(name: string): Promise<CorpusFile[]> {
    const { corpus, terms } = this.#context;
    const chunks = [...(await chunksDefining(terms, wholeName(name))).keys()];
    return [...new Set(chunks.flatMap((chunk) => corpus.docOfChunk(chunk).files))].sort(compareFiles);
  }

  async #movedFrom({ place, isBorneOut }: Fit, frame: TraceFrame): Promise<Fit | undefined> {
    if (!isBorneOut) return undefined;
    const others = (await this.#filesDefining(frame.name as string)).filter(
      ({ repoId, content, role }) =>
        repoId === place.repoId && content.doc.language === place.content.doc.language && role === place.role,
    );
    const fits = await Promise.all(others.slice(0, FILES_TRIED).map((other) => this.#read(frame, other)));
    const defining = fits.filter(({ clues }) => clues.scopes.length > 0);
    const inClass = defining.filter(({ clues }) => clues.scopes[0].container === frame.qualifiers.at(-1));
    const found =
      [defining, inClass, defining.filter(({ clues }) => clues.lines.length > 0)].find(({ length }) => length === 1) ??
      [];
    return found.length === 1
      ? {
          ...found[0],
          clues: { ...found[0].clues, fits: false },
          left: place,
          score: 0,
          isBorneOut,
          isStrong: true,
          isWhole: false,
          standsAlone: true,
        }
      : undefined;
  }

  async #read(frame: TraceFrame, place: CorpusFile): Promise<FrameInFile & { place: CorpusFile }> {
    const { cache, reader } = this.#context;
    const file = await shared(this.#files, place, async () => {
      const docs = [place.content.doc];
      const [[text], [definitions]] = await Promise.all([cache.texts(docs, reader), cache.definitions(docs, reader)]);
      return { rows: text.replace(/\n$/, '').split('\n'), definitions };
    });
    return { frame, place, file, clues: cluesFor(frame, file) };
  }

  async #fitsAmong(frame: TraceFrame, places: readonly CorpusFile[]): Promise<Fit[]> {
    const read = await Promise.all(places.slice(0, FILES_TRIED).map((place) => this.#read(frame, place)));
    const names = await Promise.all(read.map(({ place }) => this.#packageNames(frame, place)));
    return read.flatMap((one, i) => this.#judge(one, names[i]) ?? []).sort((a, b) => b.score - a.score);
  }

  /** The names under which a file may be installed: its repo's, and that in the nearest manifest above it. */
  async #packageNames({ path = '' }: TraceFrame, place: CorpusFile): Promise<string[]> {
    const { repos, cache, reader } = this.#context;
    const names = repos.flatMap(({ id, name }) => (id === place.repoId ? fileName(name) : []));
    if (!isForeign(path, place.path, names)) return names;
    const manifests = MANIFESTS.flatMap((name) => this.#context.corpus.filesWithStem(nameWithoutExtension(name)))
      .filter(
        ({ repoId, path }) =>
          repoId === place.repoId && MANIFESTS.includes(fileName(path)) && isWithin(place.path, folderOf(path)),
      )
      .sort((a, b) => b.depth - a.depth);
    const [text = ''] = await cache.texts(
      manifests.slice(0, 1).map(({ content }) => content.doc),
      reader,
    );
    const declared = /^\s*(?:"?name"? ?[:=] ?"([^"]+)"|module (\S+))/m.exec(text);
    return declared ? [...names, fileName((declared[1] ?? declared[2]).replace(/\/v\d+$/, ''))] : names;
  }

  /** Undefined if the frame is more likely in some other file of that name, which is not indexed. */
  #judge(read: FrameInFile & { place: CorpusFile }, packageNames: readonly string[]): Fit | undefined {
    const { frame, place, file, clues } = read;
    const { path = '', name, kind, line } = frame;
    const isCompiled = path !== '' && sharedEnd(path, place.path) === 0;
    const agreeing = path
      ? sharedEnd(isCompiled ? path.replace(/\.\w+$/, place.path.replace(/.*\./, '.')) : path, place.path)
      : 0;
    const isWhole = agreeing > Math.min(depthOf(place.path), depthOf(path.replace(/^(?:\.\.?\/)+/, '')));
    const hasFunction = clues.scopes.length > 0;
    const isConfirmed = clues.by === 'code' || (clues.fits && clues.lines.includes(line ?? 0));
    const isOwn = !isForeign(path, place.path, packageNames);
    if (!isOwn && !(isConfirmed && clues.fits && (hasFunction || clues.by === 'code'))) return undefined;
    const isInPackage = (kind === 'jvm' || !path) && declares(file, frame);
    if ((kind === 'jvm' && !isInPackage) || (!path && !(isInPackage && hasFunction))) return undefined;
    const isBorneOut = isConfirmed || hasFunction || isInPackage || (isOwn && agreeing > 1) || !path.includes('/');
    if (!isBorneOut && (isCompiled || (name !== undefined && kind !== 'js' && !isNamedIn(name, file))))
      return undefined;
    const score =
      6 * Number(isConfirmed) +
      3 * Number(hasFunction) +
      2 * (agreeing + Number(isOwn)) +
      Number(isWhole) +
      Number(clues.fits) -
      Number(isCompiled);
    return {
      ...read,
      clues: isCompiled ? { ...clues, fits: false } : clues,
      score,
      isStrong: isConfirmed || isInPackage || (hasFunction && !EVERYWHERE.test(name ?? '')),
      isWhole,
      standsAlone: isConfirmed || agreeing > 1 || isInPackage,
      isBorneOut: isBorneOut || (isWhole && isOwn),
    };
  }
}

/** Whether a file is in the package or namespace of a frame. Rust and C have theirs in the path, if at all. */
function declares({ rows }: SourceFile, { kind, path = '', qualifiers }: TraceFrame): boolean {
  const declared = rows.map((row) => /^\s*(?:package|namespace) ([\w.]+)/.exec(row)?.[1]).filter(Boolean);
  if (kind === 'jvm') return declared.join('.') === folderOf(path).replaceAll('/', '.');
  if (kind === 'dotnet' && declared.length > 0)
    return declared.some((one) => `${qualifiers.join('.')}.`.startsWith(`${one}.`));
  return !/^(?:std|core|alloc|System|Microsoft)$/.test(qualifiers[0] ?? '');
}
