import { type ReactNode, useState } from 'react';
import { eraseEverything } from '../../client/erase';
import { isOnDaemon } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { byteSize } from '../../core/wording';
import { confirm } from '../controls/confirm';
import { useAction, useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

function confirmErase(): void {
  confirm({
    title: 'Erase everything?',
    consequence: 'All repos, tokens, keys and settings are deleted from this browser. No source is touched.',
    verb: 'Yes, erase it all',
    act: eraseEverything,
  });
}

export function StorageSetting(): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const { value: sizes } = useLoaded(
    () => Promise.all(repos.map(({ id }) => tidemark.storedBytes(id))),
    [repos.length],
  );
  return (
    <section>
      <h3>Storage</h3>
      <ul className="rows">
        {repos.map(({ id, name, ref }, i) => (
          <li key={id}>
            <span className="grow clipped">
              {name} <span className="dim">{ref}</span>
            </span>
            <span className="figures">{sizes?.[i] !== undefined && byteSize(sizes[i])}</span>
          </li>
        ))}
      </ul>
      {isOnDaemon ? (
        <p className="dim">The daemon keeps these on disk. What repos share is stored once.</p>
      ) : (
        <BrowserStorage />
      )}
    </section>
  );
}

function BrowserStorage(): ReactNode {
  const [asked, setAsked] = useState(false);
  const keep = useAction(() => navigator.storage.persist().then(() => setAsked(true)));
  const { value: browser } = useLoaded(
    async () => ({ ...(await navigator.storage.estimate()), isKept: await navigator.storage.persisted() }),
    [asked],
  );
  return (
    <>
      <p className="dim" role="status">
        {browser &&
          `${byteSize(browser.usage ?? 0)} in all, with the app and its model. What repos share is stored once. `}
        {browser?.isKept
          ? 'The browser will keep it.'
          : asked
            ? 'The browser declined to make this storage persistent; installing the app usually changes that.'
            : 'The browser may clear it when the disk runs low.'}
      </p>
      <div className="row">
        {!browser?.isKept && (
          <button type="button" onClick={keep.run}>
            Ask the browser to keep it
          </button>
        )}
        <button type="button" onClick={confirmErase}>
          Erase everything
        </button>
      </div>
      <Problem message={keep.failure?.message} />
    </>
  );
}
