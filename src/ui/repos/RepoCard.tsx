import { GitBranch, RefreshCw, SlidersHorizontal, Tag, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import { counted, failedUpdate, shortCommit } from '../../core/wording';
import type { Freshness, Repo } from '../../engine/api';
import { Ago } from '../controls/Ago';
import { useAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { FreshnessBadge } from '../freshness/FreshnessBadge';
import { canBeChecked, problemOf } from '../freshness/problem';
import { UpdateButton } from '../freshness/UpdateButton';
import { showMap } from '../graph/open';
import { compareView, hasHistory, logView, missingView } from '../history/links';
import { ModelProgress } from '../models/ModelProgress';
import { showShare } from '../sharing/ShareDialog';
import { sidePanel } from '../viewer/side-panel';
import { BuildProgress } from './BuildProgress';
import { confirmRemove } from './questions';
import { showRepo } from './RepoDialog';
import { showSubmodules } from './SubmodulesDialog';
import { WayOut } from './WayOut';

export function RepoCard({ repo, showsName }: { repo: Repo; showsName: boolean }): ReactNode {
  const { id, ref, index, lastBuild, freshness, updateBlocker } = repo;
  const isTag = 'ref' in repo.source && repo.source.ref.startsWith('refs/tags/');
  const missing = missingView(repo);
  const check = useAction(() => tidemark.check(id));
  const update = useAction((step: () => Promise<unknown>) => step());
  const browse = useAction(async () => {
    const paths = (await tidemark.files(id)).filter(({ status }) => status === 'indexed').map(({ path }) => path);
    navigate({ in: id, file: paths.find((path) => /^readme/i.test(path)) ?? paths[0], lines: undefined });
    sidePanel.set('tree');
  });
  const failure = update.failure ?? check.failure ?? problemOf(repo);
  const problem = [
    index && lastBuild && repo.updateError && failedUpdate(lastBuild.startedAt, index.builtAt),
    failure?.message ?? index?.whyEmpty,
  ]
    .filter(Boolean)
    .join(' ');
  return (
    <div className="repo">
      {showsName && <strong className="clipped">{repo.name}</strong>}
      <div className="repo-facts">
        {ref && (isTag ? <Tag size={12} aria-label="Tag" /> : <GitBranch size={12} />)}
        {ref && <span className="clipped">{ref === index?.commit ? 'pinned' : ref}</span>}
        {index?.commit && <code title={index.commit}>{shortCommit(index.commit)}</code>}
        <span className="grow" />
        <span className="repo-actions">
          {canBeChecked(repo) && (
            <IconButton icon={RefreshCw} label="Check now" spinning={check.pending} onClick={check.run} />
          )}
          <IconButton icon={SlidersHorizontal} label="Files and settings" onClick={() => showRepo(id, 'Files')} />
          <IconButton icon={Trash2} label="Remove" onClick={() => confirmRemove(repo)} />
        </span>
      </div>
      {lastBuild?.status === 'running' ? (
        <BuildProgress repoId={id} />
      ) : (
        <>
          <div className="repo-state">
            {index ? (
              <FreshnessBadge repo={repo} onClick={() => (missing ? navigate(missing) : showRepo(id, 'Freshness'))} />
            ) : (
              <span className="badge">Not indexed</span>
            )}
            <UpdateButton repo={repo} run={update.run} />
          </div>
          <Problem message={problem}>
            <WayOut failure={failure} repo={repo} />
          </Problem>
        </>
      )}
      {index && (
        <p className="repo-notes">
          {counted(index.files, 'file')} · {counted(index.chunks, 'chunk')}
          {Boolean(freshness.uncommittedFiles) && ` · ${freshness.uncommittedFiles} uncommitted`}
          <br />
          {lastBuild?.status === 'ok' && (
            <>
              last build: {counted(lastBuild.parsedFiles, 'file')} parsed in{' '}
              {((lastBuild.durationMs ?? 0) / 1000).toFixed(1)} s<br />
            </>
          )}
          built <Ago time={index.builtAt} /> · <LastCheck freshness={freshness} />
        </p>
      )}
      {index && (
        <div className="repo-links">
          <button type="button" className="quiet" onClick={browse.run}>
            Browse
          </button>
          <button type="button" className="quiet" onClick={() => showMap(id)}>
            Map
          </button>
          <button type="button" className="quiet" onClick={() => navigate(compareView(id))}>
            Compare
          </button>
          {hasHistory(repo) && (
            <button type="button" className="quiet" onClick={() => navigate(logView(id))}>
              Log
            </button>
          )}
          <button type="button" className="quiet" onClick={() => showRepo(id, 'Builds')}>
            Builds
          </button>
          <button type="button" className="quiet" onClick={() => showShare(id)}>
            Share
          </button>
          {index.submodules && (
            <button type="button" className="quiet" onClick={() => showSubmodules(repo)}>
              {counted(index.submodules.length, 'submodule')}
            </button>
          )}
        </div>
      )}
      {freshness.headRef !== undefined && lastBuild?.status !== 'running' && (
        <p className="repo-notes">The folder is now on {freshness.headRef ?? 'no branch'}.</p>
      )}
      <ModelProgress repo={repo} onFix={() => showRepo(id, 'Model')} />
      {updateBlocker && updateBlocker.code !== 'switched-off' && (
        <p className="repo-notes">Not updating here: {updateBlocker.message}.</p>
      )}
    </div>
  );
}

function LastCheck({ freshness: { state, checkedAt, lastKnown, hint, error } }: { freshness: Freshness }): ReactNode {
  const time = state === 'unknown' ? lastKnown?.checkedAt : checkedAt;
  if (!time) return error ? 'the check failed' : hint;
  return (
    <>
      {state === 'unknown' ? 'last good check' : 'checked'} <Ago time={time} />
    </>
  );
}
