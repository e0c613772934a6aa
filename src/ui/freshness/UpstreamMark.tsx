import type { ReactNode } from 'react';
import type { Upstream } from '../../engine/api';

export function UpstreamMark({ upstream }: { upstream: Upstream }): ReactNode {
  if (upstream !== 'modified' && upstream !== 'removed') return null;
  return (
    <span
      className={upstream === 'removed' ? 'badge bad' : 'badge warn'}
      title="This is the file as it was indexed. The source has moved on."
    >
      since {upstream}
    </span>
  );
}
