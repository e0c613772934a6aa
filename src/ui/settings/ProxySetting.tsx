import type { ReactNode } from 'react';
import { PUBLIC_GIT_PROXY, type Relay } from '../../core/source/relay';
import { byteSize } from '../../core/wording';
import type { Preferences } from '../../engine/api';
import { Form } from '../controls/Form';
import { PUBLIC_PROXY_SEES, useRelay } from '../repos/third-parties';

function describe(relay: Relay | undefined): string {
  if (!relay)
    return 'This site has no relay, so GitHub is read through its API, within limits, and the others need a CORS proxy.';
  if (!relay.origins) return 'Your own machine relays the requests, so no proxy is needed.';
  const hosts = relay.origins.map((origin) => new URL(origin).host).join(', ') || 'no host';
  return `The relay at ${new URL(relay.url).host} passes requests to ${hosts}, for up to ${byteSize(relay.maxBytes ?? 0)} each. Whoever runs it can see which repos you fetch, and their code. Other hosts need a CORS proxy.`;
}

interface Props {
  preferences: Preferences;
  save(changes: Partial<Preferences>): void;
}

export function ProxySetting({ preferences: { gitProxy, trustedRelay }, save }: Props): ReactNode {
  const relay = useRelay();
  return (
    <section>
      <h3>Git proxy</h3>
      <p className="dim">GitHub, GitLab and Bitbucket do not answer web pages directly. {describe(relay)}</p>
      {relay?.origins && (
        <label className="check">
          <input
            type="checkbox"
            checked={trustedRelay === relay.url}
            onChange={({ target }) => save({ trustedRelay: target.checked ? relay.url : '' })}
          />
          Tokens may pass through this relay
        </label>
      )}
      <Form className="row" onSend={(form) => save({ gitProxy: String(form.get('proxy')) })}>
        <input
          key={gitProxy}
          name="proxy"
          className="grow"
          defaultValue={gitProxy}
          aria-label="Git proxy URL"
          placeholder="https://proxy.example.com"
          spellCheck={false}
        />
        <button type="submit">Save</button>
      </Form>
      {gitProxy && <p role="status">Requests that a host refuses go through {gitProxy}.</p>}
      {gitProxy !== PUBLIC_GIT_PROXY && (
        <div className="aside">
          <p>There is a public proxy. {PUBLIC_PROXY_SEES} It is sometimes down for days.</p>
          <button type="button" onClick={() => save({ gitProxy: PUBLIC_GIT_PROXY })}>
            Use the public proxy
          </button>
        </div>
      )}
    </section>
  );
}
