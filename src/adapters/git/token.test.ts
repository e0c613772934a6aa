import { expect, test } from 'vitest';
import { PUBLIC_GIT_PROXY } from '../../core/source/relay';
import { authorizations } from '../../core/source/token';
import { routesTo } from './routes';

test.each([
  ['github.com', 'abc', 'x-access-token:abc'],
  ['gitlab.com', 'abc', 'oauth2:abc'],
  ['bitbucket.org', 'ATCTabc', 'x-token-auth:ATCTabc'],
  ['bitbucket.org', 'ATATabc', 'x-bitbucket-api-token-auth:ATATabc'],
  ['git.example.com', 'me:pässword', 'me:pässword'],
])('%s gets %s as %s', (host, token, pair) => {
  expect(authorizations(`https://${host}/a/b.git`, { token })[0]).toBe(`Basic ${Buffer.from(pair).toString('base64')}`);
});

test('no route takes a token through the public proxy', async () => {
  const firstRoute = (relay, hasToken) =>
    routesTo(
      'https://github.com/a/b.git',
      { settings: async () => ({ gitProxy: `${PUBLIC_GIT_PROXY}/` }), relay: async () => relay },
      hasToken,
    ).next();
  expect((await firstRoute(undefined, false)).value.kind).toBe('proxy');
  expect((await firstRoute({ url: 'http://localhost/git-relay/' }, true)).value.kind).toBe('relay');
  await expect(firstRoute(undefined, true)).rejects.toThrow(/never sent through the public proxy/);
});
