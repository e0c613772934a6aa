import { TidemarkError } from '../../core/errors';
import { needsLocalAccess } from '../../core/models/local-access';

/** The permission's current name, followed by its original name. */
const NAMES = ['loopback-network', 'local-network-access'] as unknown as PermissionName[];

/** To a page, a request that the browser has blocked looks like a server that is down. */
export async function localAccessProblem(url: string): Promise<TidemarkError | undefined> {
  if (!globalThis.location || !needsLocalAccess(url, location.href)) return undefined;
  const { host } = new URL(url);
  const answers = await Promise.allSettled(NAMES.map(async (name) => navigator.permissions.query({ name })));
  const state = answers.find((answer) => answer.status === 'fulfilled')?.value.state;
  if (state === 'granted') return undefined;
  const advice = {
    denied: `The browser blocks this site from reaching ${host}. Allow access to apps on this device, or to the local network, in the site’s settings beside the address bar.`,
    prompt: `Cannot reach ${host}. If the browser asks about apps on this device or the local network, allow it. Otherwise check that the server is running.`,
    unknown: `Cannot reach ${host}. Check that the server is running. Some browsers never let a site reach this machine; Tidemark under npm start can.`,
  };
  return new TidemarkError('unreachable', advice[state ?? 'unknown']);
}
