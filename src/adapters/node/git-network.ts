import { memoised } from '../../core/collections';

/** As curl, and so git, reads them: lower case first, and a scheme is optional. */
function proxyIn(name: string): string {
  const { env } = process;
  const proxy = env[name] || env[name.toUpperCase()] || env.all_proxy || env.ALL_PROXY || '';
  return proxy.replace(/^(?!\w+:\/\/|$)/, 'http://');
}

/** Node 20's own `fetch` ignores these variables. The agent also obeys NO_PROXY. */
const fetchThrough = memoised(async (proxy): Promise<typeof fetch> => {
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, proxyTunnel: false });
  return (url, init) => undici.fetch(String(url), { ...(init as object), dispatcher }) as Promise<never>;
});

/** `fetch` for a git host, from the command and from the relay. */
export const sendAsGit: typeof fetch = async (url, init) => {
  const proxy = proxyIn(String(url).startsWith('https:') ? 'https_proxy' : 'http_proxy');
  // Some hosts speak the smart protocol only to a client that calls itself git.
  const headers = { ...Object.fromEntries(new Headers(init?.headers)), 'user-agent': 'git/tidemark' };
  return (proxy ? await fetchThrough(proxy) : fetch)(url, { ...init, headers });
};
