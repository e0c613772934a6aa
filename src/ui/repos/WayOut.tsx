import type { ReactNode } from 'react';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import { encodePath } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { showSettings } from '../settings/SettingsDialog';
import { showRepo } from './RepoDialog';
import { showAddRepo } from './RepoList';
import { askForToken, mayNeedToken } from './TokenDialog';

const PROXY_MAY_BE_THE_CAUSE: Failure['code'][] = ['unreachable', 'timeout', 'not-git', 'host-error'];

/** The button that mends a failure to reach a source, where there is one. */
export function WayOut({ failure, repo }: { failure: Failure | undefined; repo?: Repo }): ReactNode {
  const hasProxy = Boolean(useObserved(state.preferences)?.gitProxy);
  if (repo && mayNeedToken(failure))
    return (
      <button type="button" onClick={() => askForToken(repo.id)}>
        Enter a token
      </button>
    );
  if (repo && failure?.code === 'too-large' && failure.limit !== 'download')
    return (
      <button type="button" onClick={() => showRepo(repo.id, 'Settings')}>
        Add exclude patterns
      </button>
    );
  if (repo?.source.kind === 'remote' && !repo.index && failure?.code === 'root-not-found') {
    const { url, ref } = repo.source;
    return (
      <button
        type="button"
        onClick={() => showAddRepo({ url, ref: ref.replace(/^refs\/heads\//, ''), root: repo.root })}
      >
        Choose another folder
      </button>
    );
  }
  const zip =
    failure?.code === 'needs-archive' &&
    repo?.source.kind === 'remote' &&
    `${repo.source.url.replace(/\.git$/, '')}/archive/${encodePath(repo.source.ref)}.zip`;
  if (
    !failure ||
    !(zip || failure.code === 'proxy-needed' || (hasProxy && PROXY_MAY_BE_THE_CAUSE.includes(failure.code)))
  )
    return null;
  return (
    <>
      {zip && (
        <a className="link" href={zip} rel="noreferrer">
          Download the zip
        </a>
      )}
      <button type="button" onClick={showSettings}>
        Choose a proxy
      </button>
    </>
  );
}
