import type { ReactNode } from 'react';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import { useObserved } from '../controls/hooks';
import { showSettings } from '../settings/SettingsDialog';

const PROXY_MAY_BE_THE_CAUSE: Failure['code'][] = ['unreachable', 'timeout', 'not-git', 'host-error'];

/** The button that mends a failure to reach a source, where there is one. */
export function WayOut({ failure }: { failure: Failure | undefined }): ReactNode {
  const hasProxy = Boolean(useObserved(state.preferences)?.gitProxy);
  if (!failure || !(failure.code === 'proxy-needed' || (hasProxy && PROXY_MAY_BE_THE_CAUSE.includes(failure.code))))
    return null;
  return (
    <button type="button" onClick={showSettings}>
      Choose a proxy
    </button>
  );
}
