import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import { parseRemoteAddress } from '../../core/source/remote-address';
import { printable } from '../../core/wording';
import type { AddRemoteOptions, Ref } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { Form } from '../controls/Form';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { parsePullUrl, pullView } from '../history/links';
import { ConnectionFix } from './ConnectionFix';
import { showAdded } from './local-files';
import { OpenLocal } from './OpenLocal';
import { addRemoteWithConsent } from './private-code';
import type { UnreachableRemote } from './RouteChoices';
import { TokenFields, tokenIn, useAsksForToken } from './TokenDialog';
import { useThirdParty } from './third-parties';
import './repos.css';

export function showAddRepo(first?: AddRemoteOptions): void {
  showDialog((close) => (
    <Dialog title="Add a repo" onClose={close}>
      <AddRemoteForm first={first} onAdded={close} />
    </Dialog>
  ));
}

export function AddRemoteForm({ first, onAdded }: { first?: AddRemoteOptions; onAdded?(): void }): ReactNode {
  const urlField = useRef<HTMLInputElement>(null);
  useEffect(() => urlField.current?.focus(), []);
  const [address, setAddress] = useState<UnreachableRemote>();
  const thirdParty = useThirdParty();
  const add = useAction(async (form: FormData) => {
    const [url, ref, root] = ['url', 'ref', 'root'].map((name) => String(form.get(name)));
    const typed = parseRemoteAddress(url);
    setAddress({ url: typed.url, ref: ref || undefined, hasToken: Boolean(typed.token || tokenIn(form).token) });
    const [repo, pull] = [await addRemoteWithConsent({ url, ref, root, ...tokenIn(form) }), parsePullUrl(url)];
    if (!repo) return;
    if (pull) navigate(pullView(repo.id, pull.ref));
    else showAdded(repo);
    onAdded?.();
  });
  const [refs, setRefs] = useState<Ref[]>([]);
  // A failure to list the refs is ignored, since adding the repo reports the same error.
  const listRefs = (form: HTMLFormElement | null): void => {
    const data = new FormData(form ?? undefined);
    tidemark.refsAt({ url: String(data.get('url')), ...tokenIn(data) }).then(setRefs, () => setRefs([]));
  };
  const [asksForToken, stopAsking] = useAsksForToken(add.failure);
  return (
    <Form className="add-remote" onSend={add.run}>
      <div className="add-remote-url">
        <input
          ref={urlField}
          name="url"
          defaultValue={first?.url}
          onChange={() => {
            add.reset();
            stopAsking();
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
      {thirdParty && <p className="dim">The download passes through {thirdParty}.</p>}
      <details open={first && true}>
        <summary>Another branch, or one folder only</summary>
        <div className="field-pair">
          <label>
            Branch, tag or commit
            <input
              name="ref"
              list="refs"
              onFocus={({ target }) => listRefs(target.form)}
              defaultValue={first?.ref}
              placeholder="the default branch"
              autoComplete="off"
              spellCheck={false}
            />
            <datalist id="refs">
              {/* The browser draws a suggestion's value itself, and would obey a control character in it. */}
              {refs
                .filter(({ name }) => name === printable(name))
                .map(({ name, fullName, kind }) => (
                  <option key={fullName} value={name} label={kind} />
                ))}
            </datalist>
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
        <ConnectionFix failure={add.failure} address={address} />
      </Problem>
      {asksForToken && <TokenFields />}
      <OpenLocal onAdded={onAdded} />
    </Form>
  );
}
