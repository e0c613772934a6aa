/** Decides which pages may use a relay, and which hosts it forwards to. */
import type { RelayLimits } from '../core/source/relay';

export interface Policy extends RelayLimits {
  /** Whether a request comes from a page of the relay's own site. */
  admits(request: Request): boolean;
}

export type Variables = Record<string, string | undefined>;

const DEFAULT_HOSTS = 'github.com gitlab.com bitbucket.org codeberg.org';
const DEFAULT_MAX_MB = '256';

/** The policy of a relay that anyone can reach. An invalid setting throws, so that a typo cannot loosen it. */
export function publicPolicy(variables: Variables): Policy {
  const sites = originsIn('TIDEMARK_RELAY_SITES', variables.TIDEMARK_RELAY_SITES ?? '');
  const megabytes = variables.TIDEMARK_RELAY_MAX_MB || DEFAULT_MAX_MB;
  if (!(Number(megabytes) > 0 && Number.isFinite(Number(megabytes))))
    throw new Error(`TIDEMARK_RELAY_MAX_MB is “${megabytes}”. It must be a number above 0.`);
  return {
    origins: originsIn('TIDEMARK_RELAY_HOSTS', variables.TIDEMARK_RELAY_HOSTS ?? DEFAULT_HOSTS),
    maxBytes: Number(megabytes) * 2 ** 20,
    // A page cannot forge either header. `sec-fetch-site` also works behind a proxy that changes the scheme or host.
    admits: ({ headers }) =>
      headers.get('sec-fetch-site') === 'same-origin' || sites.includes(headers.get('origin') ?? ''),
  };
}

function originsIn(variable: string, list: string): string[] {
  return (list.match(/[^\s,]+/g) ?? []).map((entry) => {
    const url = entry.includes('://') ? entry : `https://${entry}`;
    if (/^https?:\/\/[^*@]+$/i.test(url) && URL.canParse(url)) return new URL(url).origin;
    throw new Error(`${variable} has an entry that is not a host’s name or an origin. It takes no * and no login.`);
  });
}
