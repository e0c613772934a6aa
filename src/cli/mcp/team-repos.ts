/** An agent names a team's repo as `owner/name`, and any additional ref of it as `owner/name@ref`. */
import { groupBy } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { parseRemoteAddress, webUrlOfRemote } from '../../core/source/remote-address';
import { counted, printable } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { Unindexed } from '../../team/status';

const MAX_CHOICES_SHOWN = 8;

const identityOf = ({ source }: Repo): string =>
  source.kind === 'remote' ? parseRemoteAddress(source.url).identity : '';

export class TeamRepos {
  readonly all: Repo[];
  readonly unindexed: Unindexed[];
  readonly #labels = new Map<Repo, string>();

  constructor(all: Repo[], unindexed: Unindexed[]) {
    this.all = all;
    this.unindexed = unindexed;
    for (const namesakes of groupBy(all, ({ name }) => name).values()) {
      const bySource = groupBy(namesakes, ({ sourceId }) => sourceId);
      for (const [first, ...others] of bySource.values()) {
        // Two hosts, or two groups, can have a repo of one name.
        const name = bySource.size > 1 ? identityOf(first) : first.name;
        this.#labels.set(first, name);
        for (const other of others) this.#labels.set(other, `${name}@${other.ref}`);
      }
    }
  }

  readonly labelOf = (repo: Repo): string => this.#labels.get(repo) as string;

  /** Finds a repo by its label, id or URL, or by the last part of its label. */
  named(typed: string): Repo {
    const url = webUrlOfRemote(typed.includes('://') || typed.startsWith('git@') ? typed : '');
    const wanted = typed.trim().replace(/\/+$/, '').toLowerCase();
    const label = (repo: Repo): string => this.labelOf(repo).toLowerCase();
    const ways = [
      (repo: Repo) =>
        label(repo) === wanted || repo.id === wanted || `${label(repo)}@${repo.ref}`.toLowerCase() === wanted,
      (repo: Repo) =>
        url !== undefined && identityOf(repo) === parseRemoteAddress(url).identity && !label(repo).includes('@'),
      (repo: Repo) =>
        label(repo).endsWith(`/${wanted}`) || `${label(repo)}@${repo.ref}`.toLowerCase().endsWith(`/${wanted}`),
    ];
    const found = ways.map((fits) => this.all.filter(fits)).find(({ length }) => length > 0) ?? [];
    if (found.length === 1) return found[0];
    const listed = this.unindexed.find(({ name }) => `/${name.toLowerCase()}`.endsWith(`/${wanted}`));
    if (listed && found.length === 0)
      throw new TidemarkError('no-index', `${listed.name} is not indexed. ${listed.why}`);
    const why =
      found.length > 1
        ? 'matches several repos'
        : 'is not a repo on this server, which reads no folder and no other URL';
    throw new TidemarkError('unknown-repo', `“${typed}” ${why}. ${this.#choices(found.length > 1 ? found : this.all)}`);
  }

  /** Finds the repo for a call without `path`. `file` may start with a repo's label, as search results do. */
  forFile(file: string | undefined): Repo {
    const starting = this.all.filter((repo) => `${file}/`.startsWith(`${this.labelOf(repo)}/`));
    const [repo] =
      this.all.length === 1 ? this.all : starting.sort((a, b) => this.labelOf(b).length - this.labelOf(a).length);
    if (repo) return repo;
    throw new TidemarkError('bad-argument', `Say which repo this is about. ${this.#choices(this.all)}`);
  }

  #choices(repos: readonly Repo[]): string {
    if (repos.length === 0) return 'None is indexed yet.';
    const more =
      repos.length > MAX_CHOICES_SHOWN
        ? `, and ${counted(repos.length - MAX_CHOICES_SHOWN, 'more', 'more')} that list_codebases gives`
        : '';
    return printable(`path can be ${repos.slice(0, MAX_CHOICES_SHOWN).map(this.labelOf).join(', ')}${more}.`);
  }
}
