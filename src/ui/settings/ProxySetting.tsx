import type { ReactNode } from 'react';
import { PUBLIC_GIT_PROXY } from '../../core/source/relay';
import { Form } from '../controls/Form';

export function ProxySetting({ proxy, save }: { proxy: string; save(proxy: string): void }): ReactNode {
  return (
    <section>
      <h3>Git proxy</h3>
      <p className="dim">
        GitHub, GitLab and Bitbucket do not answer web pages directly. Under <code>npm start</code> your own machine
        relays the requests, and no proxy is needed. On any other host, GitHub is read through its API, within limits,
        and the others need a CORS proxy.
      </p>
      <Form className="row" onSend={(form) => save(String(form.get('proxy')))}>
        <input
          key={proxy}
          name="proxy"
          className="grow"
          defaultValue={proxy}
          aria-label="Git proxy URL"
          placeholder="https://proxy.example.com"
          spellCheck={false}
        />
        <button type="submit">Save</button>
      </Form>
      {proxy && <p role="status">Requests that a host refuses go through {proxy}.</p>}
      {proxy !== PUBLIC_GIT_PROXY && (
        <div className="aside">
          <p>
            isomorphic-git runs a public proxy for light use. Whoever runs it can see your IP address, which repos you
            fetch, and all their code. It is sometimes down for days.
          </p>
          <button type="button" onClick={() => save(PUBLIC_GIT_PROXY)}>
            Use the public proxy
          </button>
        </div>
      )}
    </section>
  );
}
