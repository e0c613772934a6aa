import { TidemarkError } from '../../core/errors';
import { tidyPath } from '../../core/paths';
import { parseRemoteAddress, refOf } from '../../core/source/remote-address';
import type {
  Abortable,
  AddRemoteOptions,
  BlameRange,
  CompareOptions,
  Comparison,
  FileDiff,
  Followed,
  FollowOptions,
  Log,
  LogOptions,
  Ref,
  Revisable,
  SearchOptions,
  SearchResult,
} from '../api';
import type { Context } from '../context';
import { ClientBound } from '../gate/client';
import type { Overlay } from '../graph/baselines';
import { HISTORY_ARGUMENTS, parsed, REMOTE_OPTIONS } from '../repos/settings';
import type { RepoRecord } from '../storage/records';
import { Asker } from './asker';
import { compare, diffFile, type Sides } from './compare';
import { followPlace } from './follow';
import { blame, log, textAt } from './log';
import { storeOverlay } from './overlay';
import { resolveRevision, tipOf } from './revisions';
import { type ChangedPaths, HistorySearch, newSearchCaches } from './search';

/** What outlives a question, and is the same for all clients. */
const newMemory = () => ({ mayBeLarge: new Set<string>(), ...newSearchCaches() });

export class Histories extends ClientBound {
  readonly #context: Context;
  readonly #memory: ReturnType<typeof newMemory>;
  readonly #asker: Asker;
  readonly #search: HistorySearch;

  constructor(context: Context, memory = newMemory()) {
    super((client) => new Histories({ ...context, client }, memory));
    this.#context = context;
    this.#memory = memory;
    this.#asker = new Asker(context, memory.mayBeLarge);
    this.#search = new HistorySearch(context, this.#asker, memory);
  }

  async log(repoId: string, options: LogOptions = {}): Promise<Log> {
    const { path, lines, limit = Number.POSITIVE_INFINITY, at, signal } = checked(options);
    return this.#asker.ask(repoId, signal, (asked) =>
      log(this.#context, asked, { path: tidyPath(path ?? ''), lines, limit, at }),
    );
  }

  async blame(repoId: string, path: string, options: Revisable = {}): Promise<BlameRange[]> {
    const { at, signal } = checked(options);
    return this.#asker.ask(repoId, signal, (asked) => blame(this.#context, asked, String(path), at));
  }

  async textAt(repoId: string, path: string, options: Revisable & { at: string }): Promise<string> {
    const { at = '', signal } = checked(options);
    return this.#asker.ask(repoId, signal, (asked) => textAt(asked, String(path), at));
  }

  async follow(repoId: string, path: string, options: FollowOptions): Promise<Followed> {
    const { at = '', lines, signal } = checked(options);
    return this.#asker.ask(repoId, signal, (asked) => followPlace(asked, String(path), { at, lines }));
  }

  async refs(repoId: string, options: Abortable = {}): Promise<Ref[]> {
    return sortedRefs(await this.#asker.ask(repoId, checked(options).signal, ({ history }) => history.refNames()));
  }

  /** Of an address that need not have been added. */
  async refsAt(options: AddRemoteOptions): Promise<Ref[]> {
    const { url, token } = parsed(REMOTE_OPTIONS, options);
    const address = parseRemoteAddress(url);
    return sortedRefs(
      await this.#context.sources.remoteRefs(address, { user: address.user, token: token || address.token }),
    );
  }

  /** The ref's name in full, or the commit's id. */
  fullName(repoId: string, typed: string): Promise<string> {
    return this.#asker.ask(repoId, undefined, async ({ history }) => {
      const { ref, commit } = await resolveRevision(history, String(typed));
      return ref === 'HEAD' ? commit : ref;
    });
  }

  async compare(repoId: string, options: CompareOptions): Promise<Comparison> {
    return this.#asker.ask(repoId, checked(options).signal, (asked) => compare(this.#context, asked, sidesIn(options)));
  }

  async diff(repoId: string, path: string, options: CompareOptions & { oldPath?: string }): Promise<FileDiff> {
    const { oldPath, signal } = checked(options);
    return this.#asker.ask(repoId, signal, (asked) =>
      diffFile(this.#context, asked, sidesIn(options), String(path), oldPath),
    );
  }

  /** Before asking the graph about a comparison. */
  async storeOverlay(repoId: string, options: CompareOptions): Promise<Overlay> {
    return this.#asker.ask(repoId, checked(options).signal, (asked) =>
      storeOverlay(this.#context, asked, sidesIn(options)),
    );
  }

  async isHeld(repoId: string): Promise<boolean> {
    return this.#context.sources.holdsHistory(await this.#context.repos.get(repoId));
  }

  /** Downloads what was too large to download unasked. */
  async deepen(repoId: string, options: Revisable = {}): Promise<void> {
    const { at, signal } = checked(options);
    this.#memory.mayBeLarge.add((await this.#context.repos.get(repoId)).sourceId);
    await this.#asker.ask(repoId, signal, async (asked) =>
      asked.history.log(await tipOf(asked, at), Number.POSITIVE_INFINITY),
    );
  }

  /** After an update. If it fails, the next question downloads the rest. */
  async catchUp({ id, index, source }: RepoRecord): Promise<void> {
    const { commit } = index ?? {};
    if (commit && source.kind === 'remote')
      await this.#asker.ask(id, undefined, ({ history }) => history.catchUp(commit)).catch(() => {});
  }

  async cancel(repoId: string): Promise<void> {
    this.#context.bus.send({ type: 'cancel-history', repoId });
  }

  /** For a query with `type:commit` or `type:diff`. */
  search(typed: string, options: SearchOptions = {}): Promise<SearchResult> {
    return this.#search.commits(typed, options);
  }

  /** For a query with `changed:`. */
  changedPaths(typed: string, options: SearchOptions = {}): Promise<ChangedPaths> {
    return this.#search.changedPaths(typed, options);
  }
}

const checked = (options: object | null) => parsed(HISTORY_ARGUMENTS, options ?? {});

function sidesIn(options: CompareOptions): Sides {
  const { against = '', head, direct } = checked(options);
  if (!/^(ref:|(parent|target)$)/.test(against))
    throw new TidemarkError('bad-argument', 'With a head, the baseline must be ref:NAME, parent or target.');
  return { against, head, direct };
}

/** Branches by name, then tags with the highest version first. */
function sortedRefs(fullNames: readonly string[]): Ref[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  // A release comes after its candidates.
  const version = ({ name }: Ref): string => `${name}-zzz`;
  return fullNames
    .flatMap((name) => refOf(name) ?? [])
    .sort(
      (a, b) =>
        compare(a.kind, b.kind) || (a.kind === 'tag' ? compare(version(b), version(a)) : compare(a.name, b.name)),
    );
}
