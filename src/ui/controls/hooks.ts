import { type DependencyList, useEffect, useState, useSyncExternalStore } from 'react';
import type { Observable } from '../../client/observable';
import { type Failure, toFailure } from '../../core/errors';

export function useObserved<T>(observable: Observable<T>): T {
  return useSyncExternalStore(observable.subscribe, observable.get);
}

export interface Action<Args extends unknown[]> {
  run(...args: Args): void;
  reset(): void;
  pending: boolean;
  failure: Failure | undefined;
}

/** Wraps an asynchronous user action, and tracks whether it is pending or has failed. */
export function useAction<Args extends unknown[]>(act: (...args: Args) => Promise<unknown>): Action<Args> {
  const [state, setState] = useState<{ pending: boolean; failure?: Failure }>({ pending: false });
  const run = (...args: Args): void => {
    setState({ pending: true });
    act(...args).then(
      () => setState({ pending: false }),
      (error: unknown) => setState({ pending: false, failure: toFailure(error) }),
    );
  };
  return { run, reset: () => setState(({ pending }) => ({ pending })), pending: state.pending, failure: state.failure };
}

/** Like `useAction`, for several buttons that share one status. Each passes its own step to `run`. */
export function useSharedAction(): Action<[step: () => Promise<unknown>]> {
  return useAction((step) => step());
}

/** Loads a value when the dependencies change. The old value stays until the new one arrives, so nothing flickers. */
export function useLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  dependencies: DependencyList,
): { value?: T; failure?: Failure } {
  const [state, setState] = useState<{ value?: T; failure?: Failure }>({});
  useEffect(
    () => {
      const unwanted = new AbortController();
      const { signal } = unwanted;
      load(signal).then(
        (value) => signal.aborted || setState({ value }),
        (error: unknown) => signal.aborted || setState({ failure: toFailure(error) }),
      );
      return () => unwanted.abort();
    },
    // biome-ignore lint/correctness/useExhaustiveDependencies: the caller names them
    dependencies,
  );
  return state;
}

/** Holds a field's text while it is edited. It resets when the saved value changes, as from another tab. */
export function useDraft<T>(saved: T): [T, (draft: T) => void] {
  const [state, setState] = useState({ saved, draft: saved });
  if (state.saved !== saved) setState({ saved, draft: saved });
  return [state.draft, (draft) => setState({ saved, draft })];
}
