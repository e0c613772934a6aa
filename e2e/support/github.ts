/** The parts of GitHub's REST API and raw host that the app uses, after their docs, over a real repository. */
import { execFileSync } from 'node:child_process';
import { runGit } from './git';
import { listen, reroute } from './servers';

export async function gitHubServer(repo) {
  const state = {
    requests: [],
    remaining: 60,
    resetAt: Math.ceil(Date.now() / 1000) + 3600,
    treeLimit: 100_000,
    busyFor: 0,
    tampers: false,
    /** By a pull request's number. */
    pullBases: {},
    /** A status and a message, in place of every answer of the API. */
    refusal: undefined,
    authorization: undefined,
  };
  const commitsOf = (...args) =>
    repo
      .git('log', '-z', '--format=%H%n%P%n%an%n%ae%n%aI%n%cI%n%B', ...args)
      .split('\0')
      .filter(Boolean)
      .map((text) => {
        const [sha, parents, name, email, authored, date, ...message] = text.trimEnd().split('\n');
        return {
          sha,
          parents: parents.match(/\w+/g)?.map((sha) => ({ sha })) ?? [],
          commit: { message: message.join('\n'), author: { name, email, date: authored }, committer: { date } },
        };
      });
  const filesOf = (sha) =>
    repo
      .git('show', '--format=', '--name-status', '--first-parent', sha)
      .split('\n')
      .filter(Boolean)
      .map((line) => {
        const [letter, ...paths] = line.split('\t');
        const status = { A: 'added', D: 'removed', R: 'renamed' }[letter[0]] ?? 'modified';
        return { filename: paths.at(-1), status, ...(paths.length > 1 && { previous_filename: paths[0] }) };
      });
  const api = ({ pathname, searchParams }) => {
    const [, route = '', rest = ''] =
      /^\/api\/repos\/team\/app(?:\/(commits|compare|contents|pulls|git\/[\w-]+)(?:\/(.*))?)?$/.exec(
        decodeURIComponent(pathname),
      );
    const [size, page] = ['per_page', 'page'].map((name) => Number(searchParams.get(name)));
    const paged = (items) => items.slice((page - 1) * size, page * size);
    if (route === '') return { default_branch: 'main' };
    if (route === 'commits' && rest === '')
      return paged(commitsOf(searchParams.get('sha'), '--', ...searchParams.getAll('path')));
    if (route === 'commits') return { ...commitsOf('-1', `${rest}^{commit}`)[0], files: filesOf(`${rest}^{commit}`) };
    if (route === 'pulls') return { base: { sha: repo.git('rev-parse', state.pullBases[rest]) } };
    if (route === 'contents') {
      // A symlink to a file of the repository gives that file.
      const input = `${searchParams.get('ref')}:${rest}`;
      const [object] = runGit(repo.dir, ['cat-file', '--batch-check', '--follow-symlinks'], { input }).split(' ');
      const content = execFileSync('git', ['cat-file', 'blob', object], { cwd: repo.dir, stdio: 'pipe' }).toString(
        'base64',
      );
      return { type: 'file', encoding: 'base64', sha: repo.git('rev-parse', object), content };
    }
    if (route === 'git/matching-refs')
      return repo
        .git('for-each-ref', '--format=%(refname)', `refs/${rest}`)
        .split('\n')
        .filter(Boolean)
        .map((ref) => ({ ref }));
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
    const commits = commitsOf('--reverse', rest.replace('...', '..'));
    return {
      ahead_by: commitsBehind,
      behind_by: commitsAhead,
      total_commits: commits.length,
      merge_base_commit: { sha: repo.git('merge-base', ...rest.split('...')) },
      commits: page ? paged(commits) : commits.slice(-250),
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
          state.tampers ? 'other' : execFileSync('git', ['cat-file', 'blob', object], { cwd: repo.dir, stdio: 'pipe' }),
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
    reroute(context, /^https:\/\/(api\.github|raw\.githubusercontent)\.com\//, (url) =>
      url.replace(/^https:\/\/(api|raw)[^/]*/, `${server.origin}/$1`),
    );
  return Object.assign(state, server, { standIn });
}
