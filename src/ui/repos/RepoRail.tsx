import { CircleAlert, LoaderCircle, PanelLeftOpen, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { homeView } from '../../client/view';
import { fileName } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { IconButton } from '../controls/IconButton';
import { ViewLink } from '../controls/ViewLink';
import { FreshnessBadge } from '../freshness/FreshnessBadge';
import { problemOf } from '../freshness/problem';
import { showAddRepo } from './AddRemoteForm';
import { BriefProgress } from './BuildProgress';
import { bySource, reposToShow } from './labels';

interface Props {
  repos: Repo[];
  current: string | undefined;
  onUnfold(): void;
}

/** The collapsed repo list, which shows only each repo's name and status. */
export function RepoRail({ repos, current, onUnfold }: Props): ReactNode {
  return (
    <section className="repos rail" aria-label="Repos">
      <header className="pane-header">
        <IconButton icon={PanelLeftOpen} label="Unfold the repos" onClick={onUnfold} />
      </header>
      <ul className="repo-list">
        {reposToShow(bySource(repos), current).map((repo) => {
          const { id, name, ref, sourceId, index, lastBuild } = repo;
          const problem = problemOf(repo)?.message ?? (index ? undefined : 'Not indexed');
          return (
            <li key={id} aria-current={id === current || undefined}>
              <ViewLink to={homeView(id)} title={`${name} ${ref ?? ''}`}>
                <span className="clipped">{fileName(name)}</span>
                {repos.some((other) => other !== repo && other.sourceId === sourceId) && (
                  <span className="clipped dim">{ref}</span>
                )}
              </ViewLink>
              {lastBuild?.status === 'running' ? (
                <>
                  <IconButton icon={LoaderCircle} label="Indexing" onClick={onUnfold} />
                  <BriefProgress repoId={id} />
                </>
              ) : (
                <>
                  {index && <FreshnessBadge repo={repo} isBrief />}
                  {problem && <IconButton icon={CircleAlert} label={problem} data-tone="bad" onClick={onUnfold} />}
                </>
              )}
            </li>
          );
        })}
      </ul>
      {!isOnTeam && <IconButton icon={Plus} label="Add repo" onClick={() => showAddRepo()} />}
    </section>
  );
}
