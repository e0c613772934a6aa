import { ClipboardCopy, Copy, ExternalLink, PanelRight, ScanSearch, SquareCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { isInEditor, isInSidePanel, isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { findSimilar, navigate, view } from '../../client/view';
import { asMarkdown, type Excerpt, vsCodeUrl } from '../../core/excerpt';
import { codeHostUrl } from '../../core/source/host-links';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { copyText } from '../app/toast';
import { Dialog } from '../controls/Dialog';
import { useAction } from '../controls/hooks';
import type { MenuGroups } from '../controls/menu-items';
import { PathForm } from '../controls/PathForm';
import { Problem } from '../controls/Problem';

interface Props {
  repo: Repo;
  excerpt: Excerpt;
}

export function excerptActions(repo: Repo, excerpt: Excerpt): MenuGroups {
  const { source, index, settings } = repo;
  const { path, startLine, endLine } = excerpt;
  const checkoutPath = settings.checkoutPath || repo.path;
  const openInEditor = (): void =>
    checkoutPath
      ? location.assign(vsCodeUrl(checkoutPath, excerpt))
      : showDialog((close) => <CheckoutDialog repo={repo} excerpt={excerpt} close={close} />);
  const openHere = (): void => navigate({ in: repo.id, file: path, lines: [startLine, endLine] }, { here: true });
  const hostUrl =
    source.kind === 'remote' && index?.commit && codeHostUrl(source.url, index.commit, path, [startLine, endLine]);
  return [
    [
      { icon: Copy, label: 'Copy path', run: () => copyText('the path', path) },
      { icon: ClipboardCopy, label: 'Copy as Markdown', run: () => copyText('as Markdown', asMarkdown(excerpt)) },
    ],
    [
      hostUrl ? { icon: ExternalLink, label: 'Open on the code host', href: hostUrl } : undefined,
      isInSidePanel && !view.get().file && { icon: PanelRight, label: 'Open in this panel', run: openHere },
      !isInEditor && !isOnTeam && { icon: SquareCode, label: 'Open in VS Code', run: openInEditor },
      { icon: ScanSearch, label: 'Find similar code', run: () => findSimilar(repo, path, [startLine, endLine]) },
    ],
  ];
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
