import { PanelLeftClose, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isOnTeam } from '../../client/host';
import { homeView } from '../../client/view';
import { grouped } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { IconButton } from '../controls/IconButton';
import { ViewLink } from '../controls/ViewLink';
import { UpdateAll } from '../freshness/UpdateAll';
import { showAddRepo } from './AddRemoteForm';
import { CardsStatus } from './CardsStatus';
import { bySource, reposToShow } from './labels';
import { RepoCard } from './RepoCard';
import './repos.css';

const FILTERED_FROM = 10;

interface Props {
  repos: Repo[];
  current: string | undefined;
  /** Set on a phone, where the other repos would push the current one's home page off the screen. */
  showsOnlyCurrent: boolean;
  onFold: (() => void) | undefined;
}

export function RepoList({ repos, current, showsOnlyCurrent, onFold }: Props): ReactNode {
  const [typed, setTyped] = useState('');
  const hasFilter = isOnTeam && repos.length > FILTERED_FROM && !showsOnlyCurrent;
  const wanted = hasFilter ? typed.trim().toLowerCase() : '';
  const fitting = bySource(repos).filter(({ id, name }) =>
    showsOnlyCurrent ? id === current : name.toLowerCase().includes(wanted),
  );
  const shown = reposToShow(fitting, current);
  return (
    <section className="repos" aria-label="Repos">
      <header className="pane-header">
        <h2 className="grow">
          {showsOnlyCurrent && repos.length > 1 ? (
            <ViewLink className="link" to={homeView(undefined)}>
              All {repos.length} repos
            </ViewLink>
          ) : (
            'Repos'
          )}
        </h2>
        <UpdateAll repos={repos} />
        {!isOnTeam && (
          <button type="button" className="quiet" onClick={() => showAddRepo()}>
            <Plus size={14} /> Add repo
          </button>
        )}
        {onFold && <IconButton icon={PanelLeftClose} label="Fold the repos" onClick={onFold} />}
      </header>
      {hasFilter && (
        <input
          className="repo-filter"
          type="search"
          aria-label="Find a repo"
          placeholder="Find a repo"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
      <ul className="repo-list">
        {shown.map((repo) => (
          <RepoCard key={repo.id} repo={repo} isCurrent={repo.id === current} />
        ))}
        {(shown.length < fitting.length || fitting.length === 0) && (
          <li className="repo dim">
            {fitting.length === 0
              ? 'No repo has that name.'
              : `${grouped(fitting.length - shown.length)} more; type a part of the name.`}
          </li>
        )}
      </ul>
      <CardsStatus repos={repos} />
    </section>
  );
}
