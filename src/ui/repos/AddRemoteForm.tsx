import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import type { AddRemoteOptions } from '../../engine/api';
import { Form } from '../controls/Form';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { OpenLocal } from './OpenLocal';
import { mayNeedToken, TokenFields, tokenIn } from './TokenDialog';
import { WayOut } from './WayOut';

export function AddRemoteForm({ first, onAdded }: { first?: AddRemoteOptions; onAdded?(): void }): ReactNode {
  const urlField = useRef<HTMLInputElement>(null);
  useEffect(() => urlField.current?.focus(), []);
  const add = useAction(async (form: FormData) => {
    const [url, ref, root] = ['url', 'ref', 'root'].map((name) => String(form.get(name)));
    await tidemark.addRemote({ url, ref, root, ...tokenIn(form) });
    onAdded?.();
  });
  const [asksForToken, setAsksForToken] = useState(false);
  if (mayNeedToken(add.failure) && !asksForToken) setAsksForToken(true);
  return (
    <Form className="add-remote" onSend={add.run}>
      <div className="add-remote-url">
        <input
          ref={urlField}
          name="url"
          defaultValue={first?.url}
          onChange={() => {
            add.reset();
            setAsksForToken(false);
          }}
          required
          data-autofocus
          aria-label="Git repository URL"
          placeholder="Git URL, or owner/repo on GitHub"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
        />
        <button type="submit" className="primary" disabled={add.pending}>
          {add.pending && <LoaderCircle size={15} className="spinning" />}
          {add.pending ? 'Connecting' : 'Index'}
        </button>
      </div>
      <details open={first && true}>
        <summary>Another branch, or one folder only</summary>
        <div className="field-pair">
          <label>
            Branch, tag or commit
            <input
              name="ref"
              defaultValue={first?.ref}
              placeholder="the default branch"
              autoComplete="off"
              spellCheck={false}
            />
          </label>
          <label>
            Folder
            <input
              name="root"
              defaultValue={first?.root}
              placeholder="the whole tree"
              autoComplete="off"
              spellCheck={false}
            />
          </label>
        </div>
      </details>
      <Problem message={add.failure?.message}>
        <WayOut failure={add.failure} />
      </Problem>
      {asksForToken && <TokenFields />}
      <OpenLocal onAdded={onAdded} />
    </Form>
  );
}
