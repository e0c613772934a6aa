import { type ReactNode, useEffect, useRef, useState } from 'react';
import { isInSidePanel, isOnSharedOrigin, WHERE_KEPT } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { type Failure, TidemarkError } from '../../core/errors';
import { isPublic, PUBLIC_GIT_PROXY } from '../../core/source/relay';
import { isLoginRefused } from '../../core/source/token';
import type { AddRemoteOptions } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { Form } from '../controls/Form';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { mayIndexPrivateCode, SHARED_ORIGIN_WARNING } from './private-code';
import { RouteChoices } from './RouteChoices';
import { useRelay } from './third-parties';

/** To an anonymous user, many hosts answer that a private repository does not exist. */
export function mayNeedToken(failure: Failure | undefined): boolean {
  return isLoginRefused(failure) || failure?.code === 'rate-limited';
}

/** Whether a form should show its token fields. After a failure that a token may fix, they stay until `reset`. */
export function useAsksForToken(failure: Failure | undefined): [asks: boolean, reset: () => void] {
  const [asks, setAsks] = useState(false);
  if (mayNeedToken(failure) && !asks) setAsks(true);
  return [asks, () => setAsks(false)];
}

export function tokenIn(form: FormData): Pick<AddRemoteOptions, 'token' | 'rememberToken'> {
  const token = form.get('token')?.toString().trim();
  // If no token is typed, an unticked box must not delete a stored token.
  return { token, rememberToken: form.has('remember') || (token ? false : undefined) };
}

export function TokenFields({ isKept = false }: { isKept?: boolean }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  const [relay, preferences] = [useRelay(), useObserved(state.preferences)];
  let through = '';
  if (preferences?.gitProxy && preferences.gitProxy !== PUBLIC_GIT_PROXY)
    through = `, through your proxy ${preferences.gitProxy} if need be`;
  else if (relay && isPublic(relay))
    through = `${preferences?.trustedRelay === relay.url ? ', and if need be' : '. You are asked before it passes'} through the relay at ${new URL(relay.url).host}`;
  return (
    <div className="stack">
      <label>
        Access token
        <input
          ref={field}
          name="token"
          type="password"
          placeholder={isKept ? 'A token is kept; enter another to replace it' : undefined}
          autoComplete="off"
          data-autofocus
        />
      </label>
      {isOnSharedOrigin ? (
        <p className="dim">{SHARED_ORIGIN_WARNING}, so the token lasts only until this tab is closed or reloaded.</p>
      ) : (
        <label className="check">
          {/* Ticked by default in the side panel, which is closed often and would lose an unsaved token each time. */}
          <input name="remember" type="checkbox" defaultChecked={isKept || isInSidePanel} /> Keep it {WHERE_KEPT}
        </label>
      )}
      <p className="dim">Read access is enough. It is sent to this git host alone{through}.</p>
    </div>
  );
}

interface Props {
  repoId: string;
  onChooseProxy(): void;
  close(): void;
}

export function TokenDialog({ repoId, onChooseProxy, close }: Props): ReactNode {
  const repo = useObserved(state.repos)?.find(({ id }) => id === repoId);
  const isKept = useObserved(state.secrets).some(({ id }) => id === repo?.sourceId);
  const forget = useAction(() => tidemark.setToken(repoId, '').then(close));
  const save = useAction(async (form: FormData) => {
    const { token, rememberToken: remember = false } = tokenIn(form);
    if (!token && !remember && !isKept) return close();
    if (token && !(await mayIndexPrivateCode())) return;
    const { error } = await tidemark.setToken(repoId, token || null, { remember });
    if (token && error && error.code !== 'history-unavailable' && error.code !== 'ref-not-found')
      throw new TidemarkError(error.code, error.message);
    close();
  });
  return (
    <Dialog title="Access token" onClose={close}>
      <Form className="stack" onSend={save.run}>
        <TokenFields isKept={isKept} />
        <Problem message={save.failure?.message}>
          {save.failure?.code === 'relay-not-trusted' && repo?.source.kind === 'remote' && (
            <RouteChoices {...repo.source} hasToken={isKept} repo={repo} onChooseProxy={onChooseProxy} />
          )}
        </Problem>
        <div className="row end">
          <button type="button" disabled={forget.pending} onClick={forget.run}>
            Forget the token
          </button>
          <button type="submit" className="primary" disabled={save.pending}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
