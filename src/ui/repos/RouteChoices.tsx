/** Lists the alternatives when the page cannot reach a git host, and says who could see the code with each. */
import type { MouseEvent, ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { zipUrl } from '../../core/source/host-links';
import { isPublic, PUBLIC_GIT_PROXY, relayAllows } from '../../core/source/relay';
import type { Preferences, Repo } from '../../engine/api';
import { copyText } from '../app/toast';
import { useObserved, useSharedAction } from '../controls/hooks';
import { pickArchive, showAdded } from './local-files';
import { PUBLIC_PROXY_SEES, useRelay } from './third-parties';

export interface UnreachableRemote {
  url: string;
  ref?: string;
  hasToken?: boolean;
}

interface Props extends UnreachableRemote {
  repo?: Repo;
  /** Defaults to submitting the enclosing form again. */
  retry?(): unknown;
  onChooseProxy(): void;
}

export function RouteChoices({ url, ref, hasToken, repo, retry, onChooseProxy }: Props): ReactNode {
  const [relay, preferences] = [useRelay(), useObserved(state.preferences)];
  const act = useSharedAction();
  const allow = (changes: Partial<Preferences>, { currentTarget: { form } }: MouseEvent<HTMLButtonElement>): void =>
    act.run(() => tidemark.setPreferences(changes).then(() => (retry ? retry() : form?.requestSubmit())));
  // If the relay serves this host and was not used, the request has a token that the relay is not trusted with.
  const untrusted =
    relay && isPublic(relay) && relayAllows(relay, url) && preferences?.trustedRelay !== relay.url && relay;
  const zip = zipUrl(url, ref);
  return (
    <ul className="route-choices">
      {untrusted && (
        <li>
          <button type="button" onClick={(event) => allow({ trustedRelay: untrusted.url }, event)}>
            Trust this relay with tokens
          </button>
          Whoever runs {new URL(untrusted.url).host} can then read them, and the code. Settings can undo it.
        </li>
      )}
      {!untrusted && !hasToken && url.startsWith('https:') && preferences?.gitProxy !== PUBLIC_GIT_PROXY && (
        <li>
          <button type="button" onClick={(event) => allow({ gitProxy: PUBLIC_GIT_PROXY }, event)}>
            Use the public proxy
          </button>
          {PUBLIC_PROXY_SEES}
        </li>
      )}
      {zip && (
        <li>
          <span className="row">
            <a className="link" href={zip} rel="noreferrer">
              Download the zip
            </a>
            {!repo && (
              <button type="button" onClick={() => act.run(() => pickArchive().then(showAdded))}>
                Open the zip
              </button>
            )}
          </span>
          Nobody else sees it.{' '}
          {repo ? 'Updates then fetch only what changed.' : 'It cannot be checked for new commits.'}
        </li>
      )}
      <li>
        <button type="button" onClick={() => copyText('the command', `git clone '${url.replaceAll("'", '%27')}'`)}>
          Copy “git clone”
        </button>
        Then drop the folder here. Nobody else sees it.
      </li>
      <li>
        <button type="button" onClick={onChooseProxy}>
          Choose a proxy
        </button>
        One of your own, which sees the code and any token.
      </li>
      {act.failure && <li>{act.failure.message}</li>}
    </ul>
  );
}
