import { type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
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
      fallbackRender={() => (
        <div className="crashed">
          <Problem message={`${name} could not be shown. A part of the app may have failed to load.`}>
            <button type="button" onClick={() => location.reload()}>
              Reload
            </button>
          </Problem>
        </div>
      )}
    >
      <Suspense fallback={<div aria-busy />}>{children}</Suspense>
    </ErrorBoundary>
  );
}
