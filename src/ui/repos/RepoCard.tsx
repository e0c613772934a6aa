import { FileArchive, FileDown, Folder, FolderUp, GitBranch, Globe, RefreshCw, Tag, Trash2, Waves } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { homeView } from '../../client/view';
import { failedUpdate, revisionName } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { Ago } from '../controls/Ago';
import { useAction, useSharedAction } from '../controls/hooks';
import { Menu } from '../controls/Menu';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { FreshnessBadge } from '../freshness/FreshnessBadge';
import { canBeChecked, problemOf } from '../freshness/problem';
import { UpdateButton } from '../freshness/UpdateButton';
import { ModelProgress } from '../models/ModelProgress';
import { BuildProgress } from './BuildProgress';
import { confirmRemove } from './confirmations';
import { RepoFix } from './RepoFix';
import { maintenanceActions, openActions } from './repo-actions';

const ICONS = {
  remote: Globe,
  folder: Folder,
  revision: Folder,
  upload: FolderUp,
  archive: FileArchive,
  sample: Waves,
  import: FileDown,
};

/** Shows a repo in two lines, plus any progress or problem that needs attention. */
export function RepoCard({ repo, isCurrent }: { repo: Repo; isCurrent: boolean }): ReactNode {
  const { id, name, ref, source, index, lastBuild, freshness, updateBlocker } = repo;
  const Icon = ICONS[source.kind];
  const isTag = 'ref' in source && source.ref.startsWith('refs/tags/');
  const check = useAction(() => tidemark.check(id));
  const act = useSharedAction();
  const failure = act.failure ?? check.failure ?? problemOf(repo);
  const problem = [
    index && lastBuild && repo.updateError && failedUpdate(lastBuild.startedAt, index.builtAt),
    failure?.message ?? index?.whyEmpty,
  ]
    .filter(Boolean)
    .join(' ');
  return (
    <li className="repo" aria-current={isCurrent || undefined}>
      <div className="repo-title">
        <ViewLink to={homeView(id)} title={source.kind === 'remote' ? source.url : (repo.path ?? name)}>
          <Icon size={14} />
          <h3 className="clipped">{name}</h3>
          {ref &&
            (isTag ? <Tag size={12} className="dim" aria-label="Tag" /> : <GitBranch size={12} className="dim" />)}
          {ref && <span className="dim clipped repo-ref">{revisionName(ref)}</span>}
        </ViewLink>
        <Menu
          label="Repo actions"
          groups={() => [
            openActions(repo, act.run),
            [
              canBeChecked(repo) && { icon: RefreshCw, label: 'Check now', run: check.run },
              ...maintenanceActions(repo),
            ],
            [!isOnTeam && { icon: Trash2, label: 'Remove', run: () => confirmRemove(repo) }],
          ]}
        />
      </div>
      {lastBuild?.status === 'running' ? (
        <BuildProgress repoId={id} />
      ) : (
        <>
          <div className="repo-state">
            {index ? <FreshnessBadge repo={repo} /> : <span className="badge">{freshness.label}</span>}
            {index && !freshness.rememberedGap && (
              <span className="repo-notes clipped last-check">
                {check.pending ? 'checking…' : <LastCheck freshness={freshness} />}
              </span>
            )}
            <UpdateButton repo={repo} run={act.run} />
          </div>
          <Problem message={problem}>
            <RepoFix
              failure={failure}
              repo={repo}
              retry={() => (index && !repo.updateError ? tidemark.check(id) : tidemark.update(id))}
            />
          </Problem>
          {repo.awaitsConsent && <p className="repo-notes">{freshness.hint}</p>}
          {freshness.headRef !== undefined && (
            <p className="repo-notes">The folder is now on {freshness.headRef ?? 'no branch'}.</p>
          )}
        </>
      )}
      <ModelProgress repo={repo} onFix={() => showRepo(id, 'Model')} />
      {updateBlocker && updateBlocker.code !== 'switched-off' && (
        <p className="repo-notes">Not updating here: {updateBlocker.message}.</p>
      )}
    </li>
  );
}

function LastCheck({ freshness: { state, checkedAt, lastKnown, error } }: { freshness: Freshness }): ReactNode {
  const time = state === 'unknown' ? lastKnown?.checkedAt : checkedAt;
  if (!time) return error && 'the check failed';
  return (
    <>
      {state === 'unknown' ? 'last good check' : 'checked'} <Ago time={time} />
    </>
  );
}
