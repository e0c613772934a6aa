import { type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { toFailure } from '../../core/errors';
import { Problem } from './Problem';

/** Keeps a crash, or a part that could not be loaded, from blanking the rest of the page. */
export function Guarded({
  name,
  resetKey,
  children,
}: {
  name: string;
  resetKey?: unknown;
  children: ReactNode;
}): ReactNode {
  return (
    <ErrorBoundary
      resetKeys={[resetKey]}
      fallbackRender={({ error }) => (
        <div className="crashed">
          <Problem message={`${name} could not be shown: ${toFailure(error).message}`}>
            <button type="button" onClick={() => location.reload()}>
              Reload
            </button>
          </Problem>
        </div>
      )}
    >
      <Suspense>{children}</Suspense>
    </ErrorBoundary>
  );
}
