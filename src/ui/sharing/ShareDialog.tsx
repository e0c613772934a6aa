import { type ReactNode, useState } from 'react';
import { holdsText, repoInView, sharedView, withoutText } from '../../client/address';
import { isOnSite, isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { view } from '../../client/view';
import { formatView } from '../../client/view-format';
import { showDialog } from '../app/dialogs';
import { copyText } from '../app/toast';
import { Dialog } from '../controls/Dialog';
import { saveFile } from '../controls/download';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function showShare(repoId = repoInView(view.get())?.id): void {
  showDialog((close) => <ShareDialog first={repoId} close={close} />);
}

function ShareDialog({ first, close }: { first: string | undefined; close(): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const [chosen, choose] = useState(first);
  const repo = repos.find(({ id }) => id === chosen) ?? repos[0];
  const [sharesText, setSharesText] = useState(false);
  const save = useAction(async () => saveFile(`${repo.name}.tidemark`, await tidemark.exportIndex(repo.id)));
  if (!repo) return null;
  const shared = sharedView(sharesText ? view.get() : withoutText(view.get()), repo);
  const link = shared && location.origin + location.pathname + formatView(shared);
  return (
    <Dialog title={`Share ${repo.name}`} onClose={close}>
      <select
        aria-label="Repo to share"
        hidden={repos.length === 1}
        value={repo.id}
        onChange={({ target }) => choose(target.value)}
      >
        {repos.map(({ id, name, ref }) => (
          <option key={id} value={id}>
            {name} {ref}
          </option>
        ))}
      </select>
      <section>
        <h3>A link to this view</h3>
        <p className="dim">
          {link
            ? `Whoever opens it ${isOnTeam ? 'has to sign in to this server' : 'indexes the repo in their own browser'}. It holds no token.`
            : `This ${isOnSite ? 'repo' : 'page'} has no URL that another machine could open. Share an index file instead.`}
          {shared?.all &&
            !isOnTeam &&
            ' Your results also come from other repos. The reader gets those only from the repos that they have indexed.'}
        </p>
        {link && holdsText(view.get()) && (
          <label className="row">
            <input type="checkbox" checked={sharesText} onChange={({ target }) => setSharesText(target.checked)} />
            Put the pasted text in the link
          </label>
        )}
        {link && (
          <div className="row">
            <input className="grow" readOnly aria-label="Link" value={link} onFocus={({ target }) => target.select()} />
            <button type="button" className="primary" data-autofocus onClick={() => copyText('the link', link)}>
              Copy
            </button>
          </div>
        )}
      </section>
      <section>
        <h3>An index file</h3>
        <p>The file contains the source code of every indexed file. Share it only with people who may read that.</p>
        <p className="dim">
          It is searchable as soon as it is dropped on Tidemark, or opened from a static host with{' '}
          <code>#index=&lt;its URL&gt;</code>.
        </p>
        <div className="row">
          <button type="button" disabled={save.pending || !repo.index} onClick={save.run}>
            {save.pending ? 'Exporting…' : 'Export index file'}
          </button>
        </div>
        <Problem message={save.failure?.message} />
      </section>
    </Dialog>
  );
}
