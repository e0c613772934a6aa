import { GitBranch, RefreshCw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { counted, shortCommit } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { Ago } from '../controls/Ago';
import { useAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { BuildProgress } from './BuildProgress';
import { FreshnessBadge } from './FreshnessBadge';
import { confirmRemove } from './RemoveDialog';
import { WayOut } from './WayOut';

export function RepoCard({ repo }: { repo: Repo }): ReactNode {
  const { id, name, ref, index, lastBuild, freshness } = repo;
  const check = useAction(() => tidemark.check(id));
  const update = useAction(() => tidemark.update(id));
  const isBuilding = lastBuild?.status === 'running';
  const failure = update.failure ?? check.failure ?? lastBuild?.error ?? freshness.error;
  const canUpdate = !index || freshness.state !== 'current' || lastBuild?.status === 'failed';
  return (
    <li className="repo">
      <div className="repo-title">
        <h3 title={repo.source.url}>{name}</h3>
        {index && <IconButton icon={RefreshCw} label="Check now" spinning={check.pending} onClick={check.run} />}
        <IconButton icon={Trash2} label="Remove" onClick={() => confirmRemove(repo)} />
      </div>
      <p className="repo-facts">
        <GitBranch size={12} />
        <span className="clipped">{ref}</span>
        {index?.commit && <code title={index.commit}>{shortCommit(index.commit)}</code>}
      </p>
      {index && (
        <p className="repo-facts">
          <span>
            {counted(index.files, 'file')} · {counted(index.chunks, 'chunk')} · built <Ago time={index.builtAt} />
          </span>
        </p>
      )}
      {isBuilding ? (
        <BuildProgress repoId={id} />
      ) : (
        <>
          <div className="repo-state">
            {index ? <FreshnessBadge repo={repo} /> : <span className="badge">Not indexed</span>}
            {canUpdate && (
              <button type="button" className={freshness.isStale ? 'primary' : undefined} onClick={update.run}>
                {index ? 'Update' : lastBuild?.status === 'cancelled' ? 'Resume' : 'Retry'}
              </button>
            )}
          </div>
          {freshness.checkedAt && (
            <p className="repo-facts">
              <span>
                checked <Ago time={freshness.checkedAt} />
              </span>
            </p>
          )}
          <Problem message={failure?.message}>
            <WayOut failure={failure} />
          </Problem>
        </>
      )}
    </li>
  );
}
