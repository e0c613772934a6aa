import { expect, test } from 'vitest';
import { parseRemoteAddress } from './remote-address';

const FLASK = 'https://github.com/pallets/flask.git';
const AZURE = 'https://dev.azure.com/org/My%20Project/_git/app';
const SOURCEHUT = 'https://git.sr.ht/~ada/app';
const BITBUCKET_SERVER = 'https://code.example.com/scm/key/app.git';

test.each([
  ['pallets/flask', FLASK, ''],
  ['  https://github.com/pallets/flask/ ', FLASK, ''],
  ['https://www.github.com/pallets/flask.git', FLASK, ''],
  ['github.com/pallets/flask?tab=readme#top', FLASK, ''],
  ['git@github.com:pallets/flask.git', FLASK, ''],
  ['ssh://git@github.com:22/pallets/flask', FLASK, ''],
  ['git clone https://me:secret@github.com/pallets/flask', FLASK, ''],
  ['https://github.com/pallets/flask/issues/12', FLASK, ''],
  ['https://github.com/pallets/flask/tree/main/src/my%20app', FLASK, 'main/src/my app'],
  ['https://github.com/pallets/flask/blob/main/src/app.py#L3', FLASK, 'main/src'],
  ['https://gitlab.com/group/sub/app/-/tree/v1/lib', 'https://gitlab.com/group/sub/app.git', 'v1/lib'],
  ['https://gitlab.com/group/sub/app/-/issues', 'https://gitlab.com/group/sub/app.git', ''],
  ['https://bitbucket.org/team/app/src/main/lib', 'https://bitbucket.org/team/app.git', 'main/lib'],
  ['https://git.example.com/team/app/src/branch/dev', 'https://git.example.com/team/app', 'dev'],
  ['git clone --depth 1 https://github.com/pallets/flask.git flask', FLASK, ''],
  ['$ git clone -b release/2 --filter=blob:none "https://github.com/pallets/flask" && cd flask', FLASK, 'release/2'],
  ['gh repo clone pallets/flask', FLASK, ''],
  ['https://github.com/pallets/flask/commit/2ac8988', FLASK, '2ac8988'],
  ['https://github.com/pallets/flask/tree/main/src/branch/x', FLASK, 'main/src/branch/x'],
  ['https://org@dev.azure.com/org/My%20Project/_git/app', AZURE, ''],
  ['git@ssh.dev.azure.com:v3/org/My%20Project/app', AZURE, ''],
  [`${AZURE}?path=/src/my%20lib&version=GBrelease%2F2`, AZURE, 'release/2/src/my lib'],
  [`${AZURE}?path=/src`, AZURE, 'HEAD/src'],
  [`${AZURE}/commit/2ac8988?refName=x`, AZURE, '2ac8988'],
  [`${AZURE}/pullrequest/7`, AZURE, ''],
  ['https://org.visualstudio.com/Project/_git/app?version=GTv1', 'https://org.visualstudio.com/Project/_git/app', 'v1'],
  ['https://go.googlesource.com/net', 'https://go.googlesource.com/net', ''],
  [
    'https://go.googlesource.com/net/+/refs/heads/master/http2/',
    'https://go.googlesource.com/net',
    'refs/heads/master/http2',
  ],
  ['https://go.googlesource.com/net/+/2ac8988%5E%21/', 'https://go.googlesource.com/net', '2ac8988'],
  ['https://go.googlesource.com/net/+refs', 'https://go.googlesource.com/net', ''],
  ['https://review.example.com/plugins/gitiles/a/b/+log/main', 'https://review.example.com/a/b', 'main'],
  ['git@git.sr.ht:~ada/app', SOURCEHUT, ''],
  [`${SOURCEHUT}/tree`, SOURCEHUT, ''],
  [`${SOURCEHUT}/tree/release/2/item/src/main.c`, SOURCEHUT, 'release/2/src/main.c'],
  [`${SOURCEHUT}/refs/v1`, SOURCEHUT, 'v1'],
  ['https://codeberg.org/team/app/src/tag/v1/lib', 'https://codeberg.org/team/app.git', 'v1/lib'],
  ['https://codeberg.org/team/app/commits/branch/dev', 'https://codeberg.org/team/app.git', 'dev'],
  ['https://codeberg.org/team/app/pulls/3', 'https://codeberg.org/team/app.git', ''],
  ['https://ada@bitbucket.org/team/app.git', 'https://bitbucket.org/team/app.git', ''],
  ['https://bitbucket.org/team/app/commits/2ac8988', 'https://bitbucket.org/team/app.git', '2ac8988'],
  ['https://bitbucket.org/team/app/branch/fix/a', 'https://bitbucket.org/team/app.git', 'fix/a'],
  ['https://code.example.com/projects/KEY/repos/app/browse', BITBUCKET_SERVER, ''],
  [
    'https://code.example.com/projects/KEY/repos/app/browse/lib?at=refs%2Ftags%2Fv1',
    BITBUCKET_SERVER,
    'refs/tags/v1/lib',
  ],
  ['https://code.example.com/projects/KEY/repos/app/commits/2ac8988', BITBUCKET_SERVER, '2ac8988'],
  ['ssh://git@code.example.com:7999/key/app.git', BITBUCKET_SERVER, ''],
  ['https://example.com/bitbucket/users/ada/repos/app', 'https://example.com/bitbucket/scm/~ada/app.git', ''],
  ['https://example.com/projects/team/repos/app.git', 'https://example.com/projects/team/repos/app.git', ''],
  ['localhost:3000/app.git', 'http://localhost:3000/app.git', ''],
])('%s', (pasted, url, rest) => {
  const address = parseRemoteAddress(pasted);
  expect([address.url, address.refAndFolder.join('/')]).toEqual([url, rest]);
});

test('spellings of one repository share an identity, and namesakes do not', () => {
  const identities = (...all) => new Set(all.map((pasted) => parseRemoteAddress(pasted).identity)).size;
  expect(identities('Pallets/Flask', 'git@github.com:pallets/flask.git')).toBe(1);
  expect(identities('x/app', 'y/app')).toBe(2);
});

test.each([
  '',
  'flask',
  'htps://github.com/a/b',
  'https://github.com/pallets',
  'https://',
  'file:///etc',
  'a b/c',
  'a/b/tree/%E0',
])('refuses “%s”', (pasted) => expect(() => parseRemoteAddress(pasted)).toThrow(/is not a git repository URL/));

test.each([
  ['https://github.com/pallets/flask/pull/12/files#diff-1', FLASK, 'refs/pull/12/head'],
  ['pallets/flask/pull/12', FLASK, 'refs/pull/12/head'],
  ['https://git.example.com/team/app/pulls/3', 'https://git.example.com/team/app', 'refs/pull/3/head'],
  [
    'https://gitlab.com/group/sub/app/-/merge_requests/7/diffs',
    'https://gitlab.com/group/sub/app.git',
    'refs/merge-requests/7/head',
  ],
  [`${AZURE}/pullrequest/5`, AZURE, 'refs/pull/5/merge'],
  [
    'https://code.example.com/projects/KEY/repos/app/pull-requests/9/overview',
    BITBUCKET_SERVER,
    'refs/pull-requests/9/from',
  ],
  ['https://bitbucket.org/team/app/pull-requests/2', 'https://bitbucket.org/team/app.git', null],
  ['https://github.com/pallets/flask/tree/main/docs/pull/12', FLASK, undefined],
])('the request at %s', (pasted, url, pull) => {
  const address = parseRemoteAddress(pasted);
  expect([address.url, address.pull]).toEqual([url, pull]);
});
