/** GitHub and GitLab cannot run here, so these follow their documents. Gitea itself is in e2e/real/team.spec.ts. */
import { expect, test } from 'vitest';
import { listOrganisation } from './organisations';

const entry = (org, type, more = {}) => ({ org, type, skip: [], exclude: [], token: 'secret', ...more });

function paged(pages) {
  const asked = [];
  const send = async (url, { headers }) => {
    asked.push([url, headers.authorization]);
    const page = Number(new URL(url).searchParams.get('page'));
    const link = page < pages.length ? '<https://elsewhere.example/next>; rel="next"' : '<x>; rel="first"';
    return pages[page - 1] instanceof Response
      ? pages[page - 1]
      : Response.json(pages[page - 1], { headers: { link } });
  };
  return { asked, send };
}

test('GitHub is read page by page, and no address in its answers is followed', async () => {
  const repo = (name) => ({
    full_name: `acme/${name}`,
    default_branch: 'main',
    clone_url: 'https://elsewhere.example/x.git',
  });
  const { asked, send } = paged([[repo('app'), repo('Old-site')], [repo('lib')]]);
  expect(await listOrganisation(entry('https://github.com/acme', 'github', { skip: ['old-*'] }), send)).toEqual([
    { url: 'https://github.com/acme/app.git', ref: 'refs/heads/main' },
    { url: 'https://github.com/acme/lib.git', ref: 'refs/heads/main' },
  ]);
  const list = 'https://api.github.com/orgs/acme/repos?type=all&sort=created&direction=asc&per_page=100';
  expect(asked).toEqual([1, 2].map((page) => [`${list}&page=${page}`, 'Bearer secret']));
});

test('GitHub Enterprise has its API on its own host', async () => {
  const { asked, send } = paged([[{ full_name: 'acme/app' }]]);
  await listOrganisation(entry('https://git.example/orgs/acme', 'github'), send);
  expect(asked[0][0]).toMatch('https://git.example/api/v3/orgs/acme/repos?');
});

test('a GitLab group has its subgroups’ projects, without the empty ones', async () => {
  const { asked, send } = paged([
    [{ path_with_namespace: 'acme/web/deep/app', default_branch: 'trunk' }],
    [{ path_with_namespace: 'acme/web/new', default_branch: null, empty_repo: true }],
  ]);
  expect(await listOrganisation(entry('https://gitlab.com/acme/web', 'gitlab'), send)).toEqual([
    { url: 'https://gitlab.com/acme/web/deep/app.git', ref: 'refs/heads/trunk' },
  ]);
  expect(asked[0][0]).toMatch('https://gitlab.com/api/v4/groups/acme%2Fweb/projects?include_subgroups=true&');
});

test('a list without a repo is a failure, so that a lost token deletes no index', async () => {
  const asked = listOrganisation(entry('https://git.example/acme', 'gitea', { token: undefined }), paged([[]]).send);
  await expect(asked).rejects.toThrow('the server has no token for it');
});

test.each([
  [Response.json({ message: 'Bad credentials' }, { status: 401 }), 'auth-required'],
  [Response.json({}, { status: 403, headers: { 'x-ratelimit-remaining': '0' } }), 'rate-limited'],
  [Response.json({}, { status: 404 }), 'repo-not-found'],
  [new Response('<html>Sign in</html>'), 'host-error'],
])('a later page that fails gives no list at all', async (failure, code) => {
  const { send } = paged([[{ full_name: 'acme/app' }], failure]);
  await expect(listOrganisation(entry('https://github.com/acme', 'github'), send)).rejects.toMatchObject({ code });
});
