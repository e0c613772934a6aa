/** On an origin that other sites can share, the user is asked before code that may be private is stored. */
import { isOnSharedOrigin } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { parseRemoteAddress } from '../../core/source/remote-address';
import type { AddRemoteOptions, Repo } from '../../engine/api';
import { confirmed } from '../controls/confirm';

export const SHARED_ORIGIN_WARNING = `Any other site at ${location.host} can read what Tidemark stores here`;

export async function mayIndexPrivateCode(): Promise<boolean> {
  return (
    !isOnSharedOrigin ||
    confirmed({
      title: 'Index private code here?',
      consequence: `${SHARED_ORIGIN_WARNING}: the indexed code, and every file of an archive or folder that you open. For private code, use a Tidemark that has a host name of its own, or run it on your machine.`,
      verb: 'Index it anyway',
    })
  );
}

/** A remote counts as private if it comes with a login. Undefined if the user declines. */
export async function addRemoteWithConsent(options: AddRemoteOptions): Promise<Repo | undefined> {
  const { token, user } = parseRemoteAddress(options.url);
  const hasLogin = Boolean(options.token?.trim() || token || user);
  return !hasLogin || (await mayIndexPrivateCode()) ? tidemark.addRemote(options) : undefined;
}
