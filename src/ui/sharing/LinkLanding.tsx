import { type ReactNode, useEffect, useRef, useState } from 'react';
import { isOnSharedOrigin, isOnTeam, WHERE_KEPT } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { type View, view } from '../../client/view';
import { TidemarkError, toFailure } from '../../core/errors';
import { MAX_INDEX_FILE_BYTES } from '../../core/index-file';
import { tidyPath } from '../../core/paths';
import { parseRemoteAddress } from '../../core/source/remote-address';
import type { Repo } from '../../engine/api';
import { Form } from '../controls/Form';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { parsePullUrl } from '../history/links';
import { ConnectionFix } from '../repos/ConnectionFix';
import { addWithReplacePrompt } from '../repos/confirmations';
import { addRemoteWithConsent, SHARED_ORIGIN_WARNING } from '../repos/private-code';
import { mayNeedToken, TokenFields, tokenIn } from '../repos/TokenDialog';
import { useThirdParty } from '../repos/third-parties';
import { openLinkIn } from './land';

/** Parses a shared link and looks for its repo among the known ones. It makes no network request. */
function readLink(
  { repo = '', ref, root = '', index }: View,
  repos: readonly Repo[],
): { url?: URL; name?: string; known?: Repo; problem?: string } {
  try {
    if (index && isOnTeam) return { problem: 'A team’s server imports no index file.' };
    if (index) return { url: new URL(index, location.href), name: 'a published index' };
    const address = parseRemoteAddress(repo);
    const matchesLink = ({ source, ...other }: Repo): boolean =>
      source.kind === 'remote' &&
      parseRemoteAddress(source.url).identity === address.identity &&
      (ref
        ? other.ref === ref || source.ref === ref
        : other.ref === (other.defaultBranch ?? other.ref) || address.pull !== undefined) &&
      other.root === tidyPath(root);
    const known = address.refAndFolder.length === 0 ? repos.find(matchesLink) : undefined;
    if (isOnTeam && !known)
      return {
        problem: `${address.name}${ref ? ` at ${ref}` : ''} is not indexed on this server. The server’s status page lists its repos.`,
      };
    return { url: new URL(address.url), name: address.name, known };
  } catch (error) {
    return { problem: index ? 'The address of its index file is not a URL.' : toFailure(error).message };
  }
}

function describeDownload({ index, repo = '', ref, commit, file, compare, log, blame, at }: View): string {
  if (index) return 'An index file, with the source code in it,';
  const files = `The files of ${ref ?? 'the default branch'}`;
  if (compare || log || blame || at || parsePullUrl(repo)) return `${files}, and the history that the link needs,`;
  return commit && file
    ? `${files}, and its history if it has moved since the link was made,`
    : `${files}, without history,`;
}

async function downloadIndex(url: URL, signal: AbortSignal): Promise<Blob> {
  const response = await fetch(url, { credentials: 'omit', signal }).catch(() => {
    throw new TidemarkError(
      'unreachable',
      `Cannot download from ${url.host}: it is down, or does not allow other sites to (CORS). Download the file and drop it here.`,
    );
  });
  if (!response.ok)
    throw new TidemarkError(
      'host-error',
      `${url.host} answered HTTP ${response.status} for the index file. Check the link.`,
    );
  let received = 0;
  const bounded = new TransformStream<Uint8Array>({
    transform(part, stream) {
      received += part.length;
      stream.enqueue(part);
      // The download stops just past the limit, so that the import rejects the file as too large.
      if (received > MAX_INDEX_FILE_BYTES) stream.terminate();
    },
  });
  return new Response(response.body?.pipeThrough(bounded)).blob().catch(() => {
    throw new TidemarkError('unreachable', `The download from ${url.host} was cut off. Try again.`);
  });
}

export function LinkLanding({ repos }: { repos: Repo[] }): ReactNode {
  const link = useObserved(view);
  const { url, name, known, problem } = readLink(link, repos);
  const thirdParty = useThirdParty(url?.href);
  const [hasToken, setHasToken] = useState(false);
  const hasLanded = useRef(false);
  useEffect(() => {
    hasLanded.current = known !== undefined;
    if (known) openLinkIn(known);
  }, [known]);
  const leaving = useRef(new AbortController());
  // Leaving by "Not now", Back or another link cancels what this link has started.
  useEffect(() => {
    leaving.current = new AbortController();
    return () => leaving.current.abort();
  }, []);
  const openLink = useAction(async (form: FormData, ref: string | undefined) => {
    const { signal } = leaving.current;
    if (link.index) {
      const file = await downloadIndex(url as URL, signal);
      const repo = await addWithReplacePrompt((options) => tidemark.importIndex(file, options));
      return repo && !signal.aborted && openLinkIn(repo);
    }
    setHasToken(Boolean(tokenIn(form).token));
    const repo = await addRemoteWithConsent({ url: link.repo ?? '', ref, root: link.root, ...tokenIn(form) });
    if (!repo) return;
    if (!signal.aborted) openLinkIn(repo);
    else if (!hasLanded.current && !repos.some(({ id }) => id === repo.id)) await tidemark.remove(repo.id);
  });
  const instead = (label: string, ref: string | undefined): ReactNode => (
    <button
      type="button"
      onClick={({ currentTarget }) => openLink.run(new FormData(currentTarget.form ?? undefined), ref)}
    >
      {label}
    </button>
  );
  return (
    <main className="welcome">
      <h1>{name ? `Search ${name}` : 'This link cannot be opened'}</h1>
      <Form className="add-remote" onSend={(form) => openLink.run(form, link.ref)}>
        {url && (
          <p className="aside">
            <span>
              {describeDownload(link)} will be downloaded from <strong>{url.host}</strong>
              {thirdParty && !link.index && `, through ${thirdParty},`} and kept {WHERE_KEPT}.
              {link.index && isOnSharedOrigin && ` ${SHARED_ORIGIN_WARNING}.`}
              {link.all && ' The sender’s results also came from other repos, which the link does not add.'}
              {link.root && ` Only ${link.root}/ is indexed.`}
              {!openLink.pending && !openLink.failure && ' Nothing is downloaded until you say so.'}
            </span>
            <code>{url.href}</code>
          </p>
        )}
        <Problem message={problem ?? openLink.failure?.message}>
          <ConnectionFix failure={openLink.failure} address={url && { url: url.href, ref: link.ref, hasToken }} />
          {openLink.failure?.code === 'ref-not-found' && (
            <>
              {link.commit && instead('Index the link’s commit', link.commit)}
              {instead('Index the default branch', undefined)}
            </>
          )}
        </Problem>
        {!link.index && (hasToken || mayNeedToken(openLink.failure)) && <TokenFields />}
        <div className="row end">
          <button type="button" onClick={() => openLinkIn(undefined)}>
            Not now
          </button>
          {url && (
            <button type="submit" className="primary" disabled={openLink.pending}>
              {openLink.pending ? 'Downloading…' : link.index ? 'Import this index' : 'Index this repo'}
            </button>
          )}
        </div>
      </Form>
    </main>
  );
}
