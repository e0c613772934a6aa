import { ClipboardCopy, Copy, ExternalLink, ScanSearch, SquareCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { findSimilar } from '../../client/view';
import { asMarkdown, codeHostUrl, type Excerpt, vsCodeUrl } from '../../core/excerpt';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { copyText } from '../app/toast';
import { Dialog } from '../controls/Dialog';
import { useAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { PathForm } from '../controls/PathForm';
import { Problem } from '../controls/Problem';

interface Props {
  repo: Repo;
  excerpt: Excerpt;
}

export function ExcerptActions({ repo, excerpt }: Props): ReactNode {
  const { source, index, settings } = repo;
  const { path, startLine, endLine } = excerpt;
  const checkoutPath = settings.checkoutPath || repo.path;
  const openInEditor = (): void =>
    checkoutPath
      ? location.assign(vsCodeUrl(checkoutPath, excerpt))
      : showDialog((close) => <CheckoutDialog repo={repo} excerpt={excerpt} close={close} />);
  return (
    <>
      <IconButton icon={Copy} label="Copy path" onClick={() => copyText('the path', path)} />
      <IconButton
        icon={ClipboardCopy}
        label="Copy as Markdown"
        onClick={() => copyText('as Markdown', asMarkdown(excerpt))}
      />
      {source.kind === 'remote' && index?.commit && (
        <a
          className="icon-link"
          href={codeHostUrl(source.url, index.commit, excerpt)}
          target="_blank"
          rel="noreferrer"
          title="Open on the code host"
          aria-label="Open on the code host"
        >
          <ExternalLink size={15} />
        </a>
      )}
      <IconButton icon={SquareCode} label="Open in VS Code" onClick={openInEditor} />
      <IconButton
        icon={ScanSearch}
        label="Find similar code"
        onClick={() => findSimilar(repo, path, [startLine, endLine])}
      />
    </>
  );
}

function CheckoutDialog({ repo, excerpt, close }: Props & { close(): void }): ReactNode {
  const save = useAction(async (form: FormData) => {
    const checkoutPath = String(form.get('path')).trim();
    await tidemark.configure(repo.id, { checkoutPath });
    close();
    location.assign(vsCodeUrl(checkoutPath, excerpt));
  });
  return (
    <Dialog title="Open in VS Code" onClose={close}>
      <p>A browser cannot see where a folder is. Say once where {repo.name} is checked out on this machine.</p>
      <PathForm label="Full path of the checkout" onSend={save.run} />
      <Problem message={save.failure?.message} />
    </Dialog>
  );
}
