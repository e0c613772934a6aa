/** Tests that need a fake clock or many client addresses. e2e/team.spec.ts tests a real server. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { tempFolder } from '../../e2e/support/git';
import { Access } from './access';

const DAY_MS = 24 * 3_600_000;
const accessIn = (folder = tempFolder(), token = 'right') => new Access({ TIDEMARK_ACCESS_TOKEN: token }, 7421, folder);
const from = (remoteAddress, headers = {}) => ({ socket: { remoteAddress }, headers });
const viaProxy = (forwardedFor) => from('proxy', { 'x-forwarded-for': forwardedFor });

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('ten different wrong tokens stop one client for the rest of a minute', () => {
  const access = accessIn();
  const verdict = (request, token) => access.checkToken(request, token).kind;
  for (let i = 0; i < 50; i++) expect(verdict(viaProxy('ada'), 'stale')).toBe('refused');
  for (let i = 0; i < 9; i++) {
    // Neither a right token nor a forged address starts the count again.
    expect(verdict(viaProxy('ada'), 'right')).toBe('admitted');
    expect(verdict(viaProxy(`forged${i}, ada`), `guess${i}`)).toBe('refused');
  }
  vi.advanceTimersByTime(20_000);
  expect(access.checkToken(viaProxy('ada'), 'right')).toEqual({ kind: 'limited', retryAfterSeconds: 40 });
  expect(verdict(viaProxy('grace'), 'right')).toBe('admitted');
  vi.advanceTimersByTime(40_000);
  expect(verdict(viaProxy('ada'), 'right')).toBe('admitted');
});

test('changing addresses gives 100 guesses a minute, and stops no client that has been right', () => {
  const access = accessIn();
  access.checkToken(viaProxy('ada'), 'right');
  const verdicts = Array.from({ length: 500 }, (_, i) => access.checkToken(viaProxy(`forged${i}`), `guess${i}`).kind);
  expect(verdicts.filter((kind) => kind === 'refused')).toHaveLength(100);
  expect(access.checkToken(viaProxy('forged500'), 'right').kind).toBe('limited');
  expect(access.checkToken(viaProxy('ada'), 'right').kind).toBe('admitted');
});

test('a session ends after 30 days or with a new token, and its file is then deleted', () => {
  const folder = tempFolder();
  const cookie = accessIn(folder).signIn({}).split(';')[0];
  const verdict = (access) => access.check(from('ada', { cookie }), true).kind;
  vi.advanceTimersByTime(29 * DAY_MS);
  expect([verdict(accessIn(folder)), verdict(accessIn(folder, 'new'))]).toEqual(['admitted', 'refused']);
  vi.advanceTimersByTime(DAY_MS);
  expect(verdict(accessIn(folder))).toBe('refused');
  accessIn(folder).signIn({});
  expect(readdirSync(join(folder, 'sessions-v1'))).toHaveLength(1);
});
