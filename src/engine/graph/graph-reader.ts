/** Reads a stored graph for one call. It parses files as the call needs them, up to a limit. */
import { LRUCache } from 'lru-cache';
import { pacer, shared } from '../../core/async';
import type { Definition } from '../../core/chunking/outline';
import { inGroupsOf } from '../../core/collections';
import { hasCode } from '../../core/errors';
import type { GraphFile, Links } from '../../core/graph/links';
import { isManifest, type Modules } from '../../core/graph/modules';
import { NAME_KEY } from '../../core/graph/names';
import type { FileScopes } from '../../core/graph/scopes';
import { type GraphSource, Pending } from '../../core/graph/source';
import { onlyCellsOf } from '../../core/inclusion/notebook';
import { familyOf, LANGUAGES, languageOfPath } from '../../core/languages';
import type { RepoPath } from '../../core/paths';
import { mentionOfWord } from '../../core/query/mention';
import { counted } from '../../core/wording';
import type { Parser } from '../ports';
import type { DocCache } from '../search/doc-cache';
import { isParsed } from '../search/index-views';
import type { Lacks } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import { docOf, type StoredGraph } from './stored-graph';

/** How many characters each kind of call may parse. A parsed file takes about 20 bytes per character. */
export const PARSE_LIMITS = { default: 8_000_000, map: 4_000_000, export: 24_000_000 };
const KEPT = { characters: 8_000_000, ms: 5 * 60_000 };
/** A call may exceed its limit by this fraction, to parse files that the files already parsed refer to. */
const RESERVE = 0.5;
const TEXTS_AT_ONCE = 100;

/** A cache of parsed files, which is shared across calls and snapshots. */
export class ParsedFiles {
  readonly #parser: Pick<Parser, 'scopes'>;
  readonly #kept = new LRUCache<string, { scopes: FileScopes | undefined; length: number }>({
    maxSize: KEPT.characters,
    sizeCalculation: ({ length }) => length + 1,
    ttl: KEPT.ms,
    ttlAutopurge: true,
  });

  constructor(parser: Pick<Parser, 'scopes'>) {
    this.#parser = parser;
  }

  async of(
    file: GraphFile,
    readText: () => Promise<string>,
  ): Promise<{ scopes: FileScopes | undefined; length: number }> {
    const key = `${docOf(file)?.key} ${file.path}`;
    const kept = this.#kept.get(key);
    if (kept) return kept;
    const text = await readText();
    const code = languageOfPath(file.path) === 'notebook' ? onlyCellsOf(file.language, text) : text;
    const scopes = await this.#parser.scopes(file, code).catch((error) => {
      // Its lines are then listed as not parsed.
      if (!hasCode(error, 'worker-crashed')) throw error;
      return undefined;
    });
    const parsed = { scopes, length: scopes ? text.length : 0 };
    this.#kept.set(key, parsed);
    return parsed;
  }
}

export interface ReaderOptions {
  cache: DocCache;
  parsed: ParsedFiles;
  limit: number;
  /** Set if the graph is of a running build's draft. The reader then notes what it is asked and the draft lacks. */
  draft?: { repo: RepoRecord; lacks: Lacks };
  signal?: AbortSignal;
}

export class GraphReader implements GraphSource {
  readonly files: ReadonlyMap<RepoPath, GraphFile>;
  readonly modules: Modules;
  readonly stored: StoredGraph;
  readonly pace: () => Promise<void> | undefined;
  readonly #options: ReaderOptions;
  readonly #scopes = new Map<GraphFile, FileScopes | undefined>();
  readonly #parsing = new Map<GraphFile, Promise<FileScopes | undefined>>();
  readonly #definers = new Map<string, GraphFile[]>();
  readonly #outlines = new Map<GraphFile, Definition[]>();
  readonly #unparsed = new Set<GraphFile>();
  #charactersParsed = 0;
  isCut = false;

  constructor(stored: StoredGraph, options: ReaderOptions) {
    this.stored = stored;
    this.files = stored.files;
    this.modules = stored.modules;
    this.#options = options;
    this.pace = pacer(options.signal);
    this.#wantParsedAmongAll(({ path }) => isManifest(path));
  }

  /** Reports the files that were not parsed because of the limit. */
  get notices(): string[] {
    const count = [...this.#unparsed].filter((file) => !this.#scopes.get(file)).length;
    const limit = `one question parses at most ${this.#options.limit / 1e6} million characters`;
    return count > 0
      ? [`${counted(count, 'file was', 'files were')} not parsed, since ${limit}. Uses there are not linked.`]
      : [];
  }

  scopesOf(file: GraphFile): FileScopes | undefined {
    this.#wantParsed([file]);
    if (this.#scopes.has(file) || !isCode(file)) return this.#scopes.get(file);
    if (this.#charactersParsed < this.#options.limit * (1 + RESERVE)) throw new Pending(this.#parse(file));
    this.isCut = true;
    this.#unparsed.add(file);
    return undefined;
  }

  async parse(file: GraphFile): Promise<FileScopes | undefined> {
    this.#wantParsed([file]);
    if (this.#scopes.has(file) || !isCode(file)) return this.#scopes.get(file);
    if (this.#charactersParsed < this.#options.limit) return this.#parse(file);
    this.#unparsed.add(file);
    return undefined;
  }

  filesDefining(name: string): readonly GraphFile[] {
    const files = this.#definers.get(name);
    if (files) return files;
    this.#wantMentions(name);
    throw new Pending(this.stored.filesWith(NAME_KEY.defines + name).then((found) => this.#definers.set(name, found)));
  }

  definitionsOf(files: readonly GraphFile[]): Definition[][] {
    this.#wantParsed(files);
    const unread = files.filter((file) => !this.#outlines.has(file));
    if (unread.length === 0) return files.map((file) => this.#outlines.get(file) as Definition[]);
    throw new Pending(
      this.stored.definitionsOf(unread).then((outlines) => {
        for (const [i, file] of unread.entries()) this.#outlines.set(file, outlines[i]);
      }),
    );
  }

  linksOf(files: readonly GraphFile[]): Promise<(Links | undefined)[]> {
    this.#wantParsed(files);
    return this.stored.linksOf(files);
  }

  async textsOf(files: readonly GraphFile[]): Promise<string[]> {
    this.#wantParsed(files.filter((file) => !docOf(file)));
    const texts = (await this.#options.cache.texts(files.flatMap((file) => docOf(file) ?? []))).reverse();
    return files.map((file) => (docOf(file) && texts.pop()) ?? '');
  }

  async filesMatching(literal: string, pattern: RegExp): Promise<GraphFile[]> {
    this.#wantMentions(literal);
    const found: GraphFile[] = [];
    for (const files of inGroupsOf(TEXTS_AT_ONCE, await this.stored.filesHolding(literal))) {
      const texts = await this.textsOf(files);
      found.push(...files.filter((_, i) => texts[i].includes(literal) && texts[i].search(pattern) >= 0));
      await this.pace();
    }
    return found;
  }

  filesImportingDefaults(): Promise<readonly GraphFile[]> {
    this.#wantParsedAmongAll(({ language }) => familyOf(language) === 'javascript');
    return this.stored.filesWith(NAME_KEY.importsDefault);
  }

  #wantParsed(files: readonly GraphFile[]): void {
    const { repo, lacks } = this.#options.draft ?? {};
    if (repo)
      lacks?.wantParsed(
        repo,
        files.flatMap((file) => (isParsed(docOf(file)) ? [] : file.path)),
      );
  }

  #wantParsedAmongAll(isWanted: (file: GraphFile) => boolean): void {
    if (this.#options.draft) this.#wantParsed([...this.files.values()].filter(isWanted));
  }

  /** Only a file that has a name can define or use it. */
  #wantMentions(name: string): void {
    const { repo, lacks } = this.#options.draft ?? {};
    if (repo) lacks?.want(repo, { kind: 'mention', stage: 'syntax', mention: mentionOfWord(name) });
  }

  #parse(file: GraphFile): Promise<FileScopes | undefined> {
    return shared(this.#parsing, file, async () => {
      await this.pace();
      // Cached files count towards the limit too, so that an answer does not depend on earlier calls.
      const { scopes, length } = await this.#options.parsed.of(file, async () => (await this.textsOf([file]))[0]);
      this.#charactersParsed += length;
      this.#scopes.set(file, scopes);
      return scopes;
    });
  }
}

function isCode(file: GraphFile): boolean {
  const [doc, { language }] = [docOf(file), file];
  if (!doc || doc.skip || doc.caveat === 'not-parsed') return false;
  return LANGUAGES[language].kind === 'code' && language !== 'css';
}
