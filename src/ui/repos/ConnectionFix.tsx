import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';
import { showSettings } from '../app/linked-dialogs';
import { useObserved } from '../controls/hooks';
import { RouteChoices, type UnreachableRemote } from './RouteChoices';

const PROXY_MAY_BE_THE_CAUSE: Failure['code'][] = ['unreachable', 'timeout', 'not-git', 'host-error'];
const HAS_NO_ROUTE: Failure['code'][] = ['proxy-needed', 'relay-not-trusted', 'needs-archive'];

interface Props {
  failure: Failure | undefined;
  address: UnreachableRemote | undefined;
  /** Absent while the remote is still being added. */
  repo?: Repo;
  /** Defaults to submitting the enclosing form again. */
  retry?(): unknown;
}

/** Offers a fix for a failure to reach a git host, if there is one. */
export function ConnectionFix({ failure, address, repo, retry }: Props): ReactNode {
  const hasProxy = Boolean(useObserved(state.preferences)?.gitProxy);
  if (isOnTeam || !failure) return null;
  if (address && HAS_NO_ROUTE.includes(failure.code))
    return <RouteChoices {...address} repo={repo} retry={retry} onChooseProxy={showSettings} />;
  return (
    hasProxy &&
    PROXY_MAY_BE_THE_CAUSE.includes(failure.code) && (
      <button type="button" onClick={showSettings}>
        Choose a proxy
      </button>
    )
  );
}
