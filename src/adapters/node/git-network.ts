import { memoised } from '../../core/collections';

export type Proxies = Record<'http' | 'https' | 'except', string>;

/** Reads the variables as curl and git do: the lower-case name wins, and the scheme is optional. */
export function proxiesFromEnvironment(): Proxies {
  const { env } = process;
  const proxyIn = (name: string): string =>
    (env[name] || env[name.toUpperCase()] || env.all_proxy || env.ALL_PROXY || '').replace(
      /^(?!\w+:\/\/|$)/,
      'http://',
    );
  return { http: proxyIn('http_proxy'), https: proxyIn('https_proxy'), except: env.no_proxy ?? env.NO_PROXY ?? '' };
}

/** Node 20's built-in `fetch` does not support proxies. */
const fetchThrough = memoised(async (setting): Promise<typeof fetch> => {
  const [proxy, noProxy] = JSON.parse(setting);
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
  return (url, init) => undici.fetch(String(url), { ...(init as object), dispatcher }) as Promise<never>;
});

/** Returns the `fetch` that the command and the relay use for git hosts. */
export function gitFetch(proxies: () => Proxies = proxiesFromEnvironment): typeof fetch {
  return async (url, init) => {
    const { http, https, except } = proxies();
    const proxy = String(url).startsWith('https:') ? https : http;
    // Some hosts speak the smart protocol only to a client that calls itself git.
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), 'user-agent': 'git/tidemark' };
    return (proxy ? await fetchThrough(JSON.stringify([proxy, except])) : fetch)(url, { ...init, headers });
  };
}
