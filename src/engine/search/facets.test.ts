import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { gitHost } from '../../../e2e/support/servers';
import { narrowed } from '../../core/query/narrow';

const host = await gitHost();
const { addFolder, index, searcher } = await startEngine();
const files = {
  'a/one.ts': 'cookie',
  'a/two.tsx': 'cookie\ncookie\njar',
  'b c/three.go': 'cookie\njar',
  'four.rb': 'jar',
};
await addFolder(new TestRepo(files).dir);
await index(host.serve(new TestRepo({ 'five.go': 'cookie' }), 'team/app'));
host.close();

test('leaving out a repo by its whole name keeps those whose names have it as a part', async () => {
  const other = await startEngine();
  for (const name of ['app', 'app-two'])
    await other.addFolder(new TestRepo({ [`${name}.go`]: 'cookie' }, { name }).dir);
  expect(await other.paths('"cookie" -repo:app')).toEqual(['app-two.go']);
});

test.each([
  '"cookie"',
  '"cookie" lang:typescript',
  '"cookie" lang:go lang:ts repo:app repo:team/app',
  '(lang:go OR lang:tsx) /cookie|jar/',
  '("cookie" lang:go) OR ("jar" lang:ruby)',
  '"cookie" OR "jar" -lang:ruby',
  '"jar" NOT lang:go',
  '("cookie" OR "jar"',
  '"cookie" OR',
])('each facet of %s gives as many lines as it says', async (query) => {
  const facets = Object.values((await searcher.search(query)).facets).flat();
  expect(facets.length).toBeGreaterThan(2);
  for (const { filter, count } of facets) {
    const asked = narrowed(query, filter);
    expect((await searcher.search(asked)).total.lines, asked).toBe(count);
  }
});
