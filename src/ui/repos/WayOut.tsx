import type { ReactNode } from 'react';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import { useObserved } from '../controls/hooks';
import { showSettings } from '../settings/SettingsDialog';
import { askForToken } from './TokenDialog';

const PROXY_MAY_BE_THE_CAUSE: Failure['code'][] = ['unreachable', 'timeout', 'not-git', 'host-error'];

/** The button that mends a failure to reach a source, where there is one. */
export function WayOut({ failure, repoId }: { failure: Failure | undefined; repoId?: string }): ReactNode {
  const hasProxy = Boolean(useObserved(state.preferences)?.gitProxy);
  if (repoId && failure?.code === 'auth-required')
    return (
      <button type="button" onClick={() => askForToken(repoId)}>
        Enter a token
      </button>
    );
  if (!failure || !(failure.code === 'proxy-needed' || (hasProxy && PROXY_MAY_BE_THE_CAUSE.includes(failure.code))))
    return null;
  return (
    <button type="button" onClick={showSettings}>
      Choose a proxy
    </button>
  );
}
