import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { sum } from '../../core/collections';
import { grouped } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function CardsStatus({ repos }: { repos: Repo[] }): ReactNode {
  const paused = useObserved(state.preferences)?.cardsPaused ?? false;
  const problem = useObserved(state.modelProblem);
  const pause = useAction((cardsPaused: boolean) => tidemark.setPreferences({ cardsPaused }));
  // Cards that are made on demand have no end to count towards, and a large update is about to replace its files.
  const underWay = repos.filter(({ cardsOnDemand, building }) => !cardsOnDemand && !building);
  const total = sum(underWay.map(({ index }) => index?.files ?? 0));
  const pending = sum(underWay.map(({ index }) => index?.cardsPending ?? 0));
  if (pending === 0 && !(problem && repos.some(({ cardsOnDemand }) => cardsOnDemand))) return null;
  return (
    <footer className="cards-status">
      {problem ? (
        <Problem message={`The model is not available, so search uses keywords only. ${problem.message}`}>
          <button type="button" onClick={() => location.reload()}>
            Try again
          </button>
        </Problem>
      ) : (
        <>
          <div className="repo-state">
            <span>
              Reading files{' '}
              <span className="dim figures">
                {grouped(total - pending)} of {grouped(total)}
              </span>
            </span>
            {!isOnTeam && (
              <button type="button" className="quiet" onClick={() => pause.run(!paused)}>
                {paused ? 'Resume' : 'Pause'}
              </button>
            )}
          </div>
          <progress aria-label="Files read for their meaning" max={total} value={total - pending} />
          <p className="dim">Search works now. Questions get better answers as it learns what each file is about.</p>
        </>
      )}
    </footer>
  );
}
