import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RepoFeed } from './repo-feed';

const anyList = fc.uniqueArray(fc.record({ id: fc.constantFrom(...'abcd'), name: fc.nat(1) }), {
  selector: ({ id }) => id,
});

test('clients that ask at different times each put together the present list', () => {
  const check = (steps) => {
    const [feed, clients] = [new RepoFeed(), [{ repos: [] }, { repos: [], cursor: 'of another feed' }]];
    for (const [repos, nth] of steps) {
      const {
        cursor,
        changed,
        ids = clients[nth].repos.map(({ id }) => id),
      } = feed.changes(repos, clients[nth].cursor);
      const byId = new Map([...clients[nth].repos, ...changed].map((repo) => [repo.id, repo]));
      clients[nth] = { cursor, repos: ids.map((id) => byId.get(id)) };
      expect(clients[nth].repos).toEqual(repos);
    }
  };
  fc.assert(fc.property(fc.array(fc.tuple(anyList, fc.nat(1))), check), { seed: 1 });
});

test('only the repo that has changed is sent', () => {
  const feed = new RepoFeed();
  const { cursor } = feed.changes([{ id: 'a' }, { id: 'b' }]);
  const now = { id: 'b', name: 'new' };
  expect(feed.changes([{ id: 'a' }, now], cursor)).toEqual({ cursor: expect.any(String), changed: [now] });
});
