import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { showSettings } from '../settings/SettingsDialog';
import { showRepo } from './RepoDialog';
import { showAddRepo } from './RepoList';
import { RouteChoices, type Unreached } from './RouteChoices';
import { askForToken, mayNeedToken } from './TokenDialog';

const PROXY_MAY_BE_THE_CAUSE: Failure['code'][] = ['unreachable', 'timeout', 'not-git', 'host-error'];
const HAS_NO_ROUTE: Failure['code'][] = ['proxy-needed', 'relay-not-trusted', 'needs-archive'];

interface Props {
  failure: Failure | undefined;
  repo?: Repo;
  /** What was being added, where there is no repo yet. */
  address?: Unreached;
  /** Without it, the form around this is sent again. */
  retry?(): unknown;
}

/** What mends a failure to reach a source, where something does. */
export function WayOut({ failure, repo, address, retry }: Props): ReactNode {
  const hasToken = useObserved(state.secrets).some(({ id }) => id === repo?.sourceId);
  const hasProxy = Boolean(useObserved(state.preferences)?.gitProxy);
  if (isOnTeam) return null;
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
  if (!failure) return null;
  const remote = repo?.source.kind === 'remote' ? { ...repo.source, hasToken } : address;
  if (remote && HAS_NO_ROUTE.includes(failure.code)) return <RouteChoices {...remote} repo={repo} retry={retry} />;
  return (
    hasProxy &&
    PROXY_MAY_BE_THE_CAUSE.includes(failure.code) && (
      <button type="button" onClick={showSettings}>
        Choose a proxy
      </button>
    )
  );
}
