import type { ReactNode } from 'react';
import { knownRepos, saveKnownRepos } from '../../client/known-repos';
import { useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

/** Explains that the browser has cleared its storage, if it had repos before and now has none. */
export function LostRepos(): ReactNode {
  const names = useObserved(knownRepos);
  const list = new Intl.ListFormat('en').format(names.split('\n'));
  return (
    <Problem
      message={
        names &&
        `The browser has cleared Tidemark’s storage, and with it the index of ${list}. Your code is untouched: add it again.`
      }
    >
      <button type="button" onClick={() => saveKnownRepos([])}>
        Dismiss
      </button>
    </Problem>
  );
}
