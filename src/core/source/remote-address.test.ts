import { expect, test } from 'vitest';
import { parseRemoteAddress } from './remote-address';

const FLASK = 'https://github.com/pallets/flask.git';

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
