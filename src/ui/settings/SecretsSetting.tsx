import type { ReactNode } from 'react';
import { isOnSharedOrigin, WHERE_KEPT } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { SHARED_ORIGIN_WARNING } from '../repos/private-code';

export function SecretsSetting(): ReactNode {
  const secrets = useObserved(state.secrets);
  const forget = useAction((id: string) => tidemark.forgetSecret(id));
  return (
    <section aria-label="Tokens and keys">
      <h3>Tokens and keys</h3>
      <p className="dim">
        {secrets.length > 0 ? `These are kept ${WHERE_KEPT}, unencrypted.` : `None is kept ${WHERE_KEPT}.`}
        {isOnSharedOrigin && ` ${SHARED_ORIGIN_WARNING}, so none can be.`}
      </p>
      {secrets.map(({ id, kind, for: owner }) => (
        <div key={id} className="row">
          <span className="grow clipped" title={owner}>
            {kind === 'token' ? 'Token' : 'Key'} for {owner}
          </span>
          <button type="button" aria-label={`Forget the ${kind} for ${owner}`} onClick={() => forget.run(id)}>
            Forget
          </button>
        </div>
      ))}
      <Problem message={forget.failure?.message} />
    </section>
  );
}
