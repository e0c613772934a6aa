/** The parts of GitHub's REST API and raw host that the app uses, after their docs, over a real repository. */
import { execFileSync } from 'node:child_process';
import { listen } from './servers';

export async function gitHubServer(repo) {
  const state = {
    requests: [],
    remaining: 60,
    resetAt: Math.ceil(Date.now() / 1000) + 3600,
    treeLimit: 100_000,
    busyFor: 0,
    tampers: false,
    /** A status and a message, in place of every answer of the API. */
    refusal: undefined,
    authorization: undefined,
  };
  const api = ({ pathname, searchParams }) => {
    const [, route = '', rest = ''] = /^\/api\/repos\/team\/app(?:\/(commits|compare|git\/\w+)\/(.*))?$/.exec(
      decodeURIComponent(pathname),
    );
    if (route === '') return { default_branch: 'main' };
    if (route === 'commits') return { sha: repo.git('rev-parse', `${rest}^{commit}`) };
    if (route === 'git/ref')
      return { ref: `refs/${rest}`, object: { sha: repo.git('show-ref', '--verify', '-s', `refs/${rest}`) } };
    if (route === 'git/trees') {
      const tree = repo
        .git('ls-tree', '-l', ...(searchParams.has('recursive') ? ['-r', '-t'] : []), rest)
        .split('\n')
        .map((line) => {
          const [mode, type, sha, size] = line.split(/\s+/);
          return { path: line.split('\t')[1], mode, type, sha, ...(type === 'blob' && { size: Number(size) }) };
        });
      return { tree: tree.slice(0, state.treeLimit), truncated: tree.length > state.treeLimit };
    }
    const { commitsAhead, commitsBehind } = repo.distance(...rest.split('...'));
    const [size, page] = ['per_page', 'page'].map((name) => Number(searchParams.get(name)));
    const commits = repo
      .git('log', '--reverse', '--format=%H\t%an\t%cI\t%s', rest.replace('...', '..'))
      .split('\n')
      .filter(Boolean)
      .map((line) => {
        const [sha, name, date, message] = line.split('\t');
        return { sha, commit: { message, author: { name }, committer: { date } } };
      });
    return {
      ahead_by: commitsBehind,
      behind_by: commitsAhead,
      total_commits: commits.length,
      commits: commits.slice((page - 1) * size, page * size),
    };
  };
  const server = await listen((request, response) => {
    const url = new URL(request.url, 'http://localhost');
    state.requests.push(url.pathname);
    response
      .setHeader('access-control-allow-origin', '*')
      .setHeader('access-control-expose-headers', 'x-ratelimit-remaining, x-ratelimit-reset, retry-after');
    try {
      if (url.pathname.startsWith('/raw/')) {
        if (state.busyFor-- > 0) return response.writeHead(429, { 'retry-after': '1' }).end();
        const object = decodeURIComponent(url.pathname).replace(/^\/raw\/team\/app\/(\w+)\//, '$1:');
        return response.end(
          state.tampers ? 'other' : execFileSync('git', ['cat-file', 'blob', object], { cwd: repo.dir }),
        );
      }
      response
        .setHeader('x-ratelimit-remaining', Math.max(0, --state.remaining))
        .setHeader('x-ratelimit-reset', state.resetAt);
      if (state.remaining < 0) return response.writeHead(403).end('{"message":"API rate limit exceeded"}');
      state.authorization = request.headers.authorization;
      if (state.refusal) return response.writeHead(state.refusal[0]).end(JSON.stringify({ message: state.refusal[1] }));
      response.end(JSON.stringify(api(url)));
    } catch {
      response.writeHead(404).end('{"message":"Not Found"}');
    }
  });
  /** Sends a browser's requests for GitHub's two hosts here instead. */
  const standIn = (context) =>
    context.route(/^https:\/\/(api\.github|raw\.githubusercontent)\.com\//, async (route) => {
      const url = route
        .request()
        .url()
        .replace(/^https:\/\/(api|raw)[^/]*/, `${server.origin}/$1`);
      await route.fulfill({ response: await route.fetch({ url }) });
    });
  return Object.assign(state, server, { standIn });
}
