import type { ReactNode } from 'react';
import type { Failure } from '../../core/errors';
import type { WithNotices } from '../../engine/api';
import { Problem } from '../controls/Problem';

/** Shows that a graph query is loading, why it failed, or the notices of its answer. */
export function Progress({
  loaded: { value, failure },
}: {
  loaded: { value?: WithNotices; failure?: Failure };
}): ReactNode {
  if (failure) return <Problem message={failure.message} />;
  if (!value)
    return (
      <p className="dim" role="status">
        Reading the code…
      </p>
    );
  return value.notices.map((notice) => (
    <p key={notice} className="dim">
      {notice}
    </p>
  ));
}
