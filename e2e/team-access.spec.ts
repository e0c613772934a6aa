/** The secrets of a team's server: the webhook's, sessions, and wrong tries. */
import { once } from 'node:events';
import WebSocket from 'ws';
import { expect, test } from './support/fixtures';
import { ACCESS_TOKEN, signature, signIn, startTeam, upgradeStatus, WEBHOOK_SECRET } from './support/team';

const cookieFrom = async (origin, headers = {}) =>
  (await signIn(origin, ACCESS_TOKEN, headers)).headers.get('set-cookie').split(';')[0];
const statusOf = async (origin, headers) => (await fetch(`${origin}/health`, { headers })).status;
const hook = (origin, headers) => fetch(`${origin}/webhook`, { method: 'POST', body: '{}', headers });

test('the access token is never the webhook’s secret', async () => {
  await expect(startTeam({ repos: [] }, { TIDEMARK_WEBHOOK_SECRET: ACCESS_TOKEN })).rejects.toThrow('must differ');
  const { origin } = await startTeam({ repos: [] }, { TIDEMARK_WEBHOOK_SECRET: '' });
  for (const secret of [ACCESS_TOKEN, ''])
    for (const headers of [signature('{}', secret), { 'x-gitlab-token': secret }]) {
      const response = await hook(origin, headers);
      expect([response.status, await response.text()]).toEqual([
        401,
        expect.stringContaining('TIDEMARK_WEBHOOK_SECRET is not set'),
      ]);
    }
});

test('signing out ends that browser’s session and sockets for good, and no other’s', async () => {
  const team = await startTeam({ repos: [] });
  const { origin } = team;
  const replaced = await cookieFrom(origin);
  const cookies = await Promise.all([cookieFrom(origin, { cookie: replaced }), cookieFrom(origin)]);
  const [leaving, staying] = cookies.map(
    (cookie) => new WebSocket(`${origin}/service`, { headers: { cookie, origin } }),
  );
  await Promise.all([once(leaving, 'open'), once(staying, 'open')]);
  const closed = once(leaving, 'close');
  await fetch(`${origin}/sign-out`, { method: 'POST', headers: { cookie: cookies[0], origin }, redirect: 'manual' });
  await closed;
  staying.ping();
  await once(staying, 'pong');
  const statuses = () =>
    Promise.all(
      [replaced, ...cookies].flatMap((cookie) => [
        statusOf(origin, { cookie }),
        upgradeStatus(origin, { cookie, origin }),
      ]),
    );
  expect(await statuses()).toEqual([401, 401, 401, 401, 200, 101]);
  await team.stop('SIGKILL');
  await team.start();
  expect(await statuses()).toEqual([401, 401, 401, 401, 200, 101]);
});

test('wrong tries stop the client that makes them, and no browser that is signed in', async () => {
  const { origin } = await startTeam({ repos: [] });
  const cookie = await cookieFrom(origin);
  const bearer = (token, headers) => ({ ...headers, authorization: `Bearer ${token}` });
  const ways = {
    form: async (token, headers) => (await signIn(origin, token, headers)).status,
    bearer: (token, headers) => statusOf(origin, bearer(token, headers)),
    socket: (token, headers) => upgradeStatus(origin, bearer(token, headers)),
    webhook: async (secret, headers) => (await hook(origin, { ...headers, ...signature('{}', secret) })).status,
  };
  for (const [i, [way, send]] of Object.entries(ways).entries()) {
    const [guesser, other] = [i, 100].map((last) => ({ 'x-forwarded-for': `192.0.2.${last}` }));
    const right = way === 'webhook' ? WEBHOOK_SECRET : ACCESS_TOKEN;
    const statuses = await Promise.all(Array.from({ length: 12 }, (_, n) => send(`guess${n}`, guesser)));
    expect([way, statuses.sort()]).toEqual([way, [...Array(10).fill(401), 429, 429]]);
    expect([way, await send(right, guesser)]).toEqual([way, 429]);
    expect(await send(right, other)).toBeLessThan(400);
    expect(await statusOf(origin, { ...guesser, cookie })).toBe(200);
  }
  const page = await signIn(origin, ACCESS_TOKEN, { 'x-forwarded-for': '192.0.2.0', accept: 'text/html' });
  expect(await page.text()).toContain(`Try again in ${page.headers.get('retry-after')} second`);
});
