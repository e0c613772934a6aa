import { expect, test } from 'vitest';
import { codeHostUrl } from './host-links';
import { repoPageAt } from './repo-page';

const COMMIT = 'a'.repeat(40);

test.each([
  ['https://github.com/Pallets/Flask', 'github.com/pallets/flask', ''],
  ['https://github.com/pallets/flask?tab=readme-ov-file#top', 'github.com/pallets/flask', ''],
  ['https://github.com/pallets/flask/issues/12', 'github.com/pallets/flask', ''],
  ['https://github.com/pallets/flask/tree/fix/a/src', 'github.com/pallets/flask', 'fix/a/src'],
  ['https://github.com/pallets/flask/blob/2.0/app.py#L4', 'github.com/pallets/flask', '2.0'],
  ['https://github.com/pallets/flask/blame/next/app.py', 'github.com/pallets/flask', 'next'],
  ['https://github.com/pallets/flask/commits/next/', 'github.com/pallets/flask', 'next'],
  ['https://gitlab.com/group/sub/app/-/blob/next/a.rb?ref_type=heads', 'gitlab.com/group/sub/app', 'next'],
  ['https://gitlab.com/group/sub/app/-/issues', 'gitlab.com/group/sub/app', ''],
  ['https://git.example.com/group/app/-/blame/next/a.rb', 'git.example.com/group/app', 'next'],
  ['https://git.example.com/team/app/src/branch/next/', 'git.example.com/team/app', 'next'],
  ['https://git.example.com/team/app/commits/branch/next', 'git.example.com/team/app', 'next'],
  ['https://codeberg.org/apps/tool', 'codeberg.org/apps/tool', ''],
  ['https://git.example.com/help/app/src/branch/next', 'git.example.com/help/app', 'next'],
  ['https://codeberg.org/team/app/releases', 'codeberg.org/team/app', ''],
])('%s is a page of a repo on a code host', (address, identity, shown) => {
  const page = repoPageAt(address);
  expect([page.identity, page.refAndFolder.join('/'), page.isOnCodeHost]).toEqual([identity, shown, true]);
});

test.each([
  ['https://github.com/a/b/pull/7/files', 'refs/pull/7/head'],
  ['https://gitlab.com/a/b/-/merge_requests/7/diffs', 'refs/merge-requests/7/head'],
  ['https://git.example.com/a/b/pulls/7', 'refs/pull/7/head'],
])('%s is a pull request', (address, pull) => expect(repoPageAt(address)).toMatchObject({ name: 'a/b', pull }));

test.each([
  'https://git.example.com/team/app',
  'https://git.example.com/team/app/issues/3',
  'https://team.github.io/team/app',
])('%s may be of a repo, as a page of any site may', (address) =>
  expect(repoPageAt(address)).toMatchObject({ name: 'team/app', isOnCodeHost: false }),
);

test.each([
  undefined,
  'chrome://extensions/a/b',
  'file:///home/a/b',
  'https://github.com/',
  'https://github.com/pallets',
  'https://github.com/settings/tokens',
  'https://github.com/orgs/pallets/repositories',
  'https://docs.github.com/en/actions',
  'https://gitlab.com/-/profile',
  'https://git.example.com/user/login',
  'https://github.com/a/b/tree/%E0',
])('%s is of no repo', (address) => expect(repoPageAt(address)).toBeUndefined());

test.each([
  ['https://github.com/a/b.git', 'x #1.py', `https://github.com/a/b/blob/${COMMIT}/x%20%231.py#L3-L9`],
  ['https://github.com/a/b.git', 'README.MD', `https://github.com/a/b/blob/${COMMIT}/README.MD?plain=1#L3-L9`],
  ['https://github.com/a/b.git', 'x.ipynb', `https://github.com/a/b/blob/${COMMIT}/x.ipynb`],
  ['https://gitlab.com/a/b.git', 'x.py', `https://gitlab.com/a/b/-/blob/${COMMIT}/x.py#L3-9`],
  ['https://codeberg.org/a/b.git', 'x.md', `https://codeberg.org/a/b/src/commit/${COMMIT}/x.md?display=source#L3-L9`],
])('a link from %s to lines of %s is a page of that repo and commit', (url, path, link) => {
  expect(codeHostUrl(url, COMMIT, path, [3, 9])).toBe(link);
  const page = repoPageAt(link);
  expect([page.url, page.refAndFolder[0]]).toEqual([url, COMMIT]);
});
