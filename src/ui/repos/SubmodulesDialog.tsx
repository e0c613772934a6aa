import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import * as state from '../../client/state';
import { parseRemoteAddress } from '../../core/source/remote-address';
import { shortCommit } from '../../core/wording';
import type { Repo, Submodule } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { Form } from '../controls/Form';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { ConnectionFix } from './ConnectionFix';
import { addRemoteWithConsent } from './private-code';
import { TokenFields, tokenIn, useAsksForToken } from './TokenDialog';

export function showSubmodules({ name, index }: Repo): void {
  showDialog((close) => (
    <Dialog title={`Submodules of ${name}`} size="wide" onClose={close}>
      <p className="dim">
        Their files are not in this index.
        {!isOnTeam && ' Each can be added as a repo, at the commit that this one pins.'}
      </p>
      {index?.submodules?.map((submodule) => (
        <SubmoduleRow key={submodule.path} {...submodule} />
      ))}
    </Dialog>
  ));
}

function SubmoduleRow({ path, url, commit }: Submodule): ReactNode {
  const { identity } = parseRemoteAddress(url);
  const isAdded = useObserved(state.repos)?.some(
    ({ source }) =>
      source.kind === 'remote' && source.ref === commit && parseRemoteAddress(source.url).identity === identity,
  );
  const add = useAction((form: FormData) => addRemoteWithConsent({ url, ref: commit, ...tokenIn(form) }));
  const [asksForToken] = useAsksForToken(add.failure);
  return (
    <Form className="stack" onSend={add.run}>
      <div className="row">
        <strong>{path}</strong>
        <span className="dim grow clipped" title={url}>
          {url} at <code>{shortCommit(commit)}</code>
        </span>
        {!isOnTeam && (
          <button type="submit" aria-label={`${isAdded ? 'Added' : 'Add'} ${path}`} disabled={add.pending || isAdded}>
            {isAdded ? 'Added' : 'Add'}
          </button>
        )}
      </div>
      <Problem message={add.failure?.message}>
        <ConnectionFix failure={add.failure} address={{ url, ref: commit, hasToken: asksForToken }} />
      </Problem>
      {asksForToken && !isAdded && <TokenFields />}
    </Form>
  );
}
