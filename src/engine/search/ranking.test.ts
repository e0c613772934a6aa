/** Ranking, on this project's own first release. The questions are model-labelled, and no weight was fitted on them. */
import { expect, test } from 'vitest';
import { checkOut } from '../../../e2e/bench/quality/indexing';
import { startEngine } from '../../../e2e/support/engine';

const { addFolder, searcher } = await startEngine({ cards: true });
await addFolder(checkOut({ gitDir: '.', revision: '90763d0', root: 'src' }));

const FUNCTIONS = {
  'retry a load that failed the last time': 'untilItWorks',
  'where a file is cut into chunks by its syntax': 'chunkAlongSeams',
  'windows of lines that overlap, for text without a grammar': 'chunkByLines',
  'cache forgets everything when it is full': 'memoised',
  'count the commits ahead and behind': 'measureDistance',
  'a symbol that only moved should not be modified': 'compareSymbols',
  'pick the first row of an excerpt': 'excerptStart',
  'split camel case identifiers into parts': 'partsOf',
  'dotfiles have no extension': 'extensionOf',
  'invalid regex throws a syntax error': 'regexPattern',
  'BM25 term frequency saturation': 'saturated',
  'equal scores are dropped together from the top list': 'bestIndexes',
  'which small segments to merge': 'planMerges',
  'explain why there is nothing to search': 'whyEmpty',
  'language from the shebang line': 'languageOfShebang',
  'link to lines on GitLab and Bitbucket': 'codeHostUrl',
  'turn a quota error into a failure code': 'toFailure',
  'highlight the matching parts of an identifier': 'highlighter',
  'leave out arrows that close a circle in the map': 'skeleton',
  'resolve python relative imports with dots': '#python',
  'z-score of card cosines': 'zScores',
  'complete a word that is still being typed': 'completions',
};

test('the right function is in the first 200 lines for most questions, and first for many', async () => {
  const places = [];
  for (const [query, name] of Object.entries(FUNCTIONS)) {
    const { hits } = await searcher.search(query);
    const rank = hits.findIndex(({ symbol }) => symbol === name);
    const above = hits.slice(0, rank).reduce((lines, hit) => lines + hit.endLine - hit.startLine + 1, 0);
    places.push({ query, isFirst: rank === 0, isInView: rank >= 0 && above < 200 });
  }
  expect(places.filter(({ isInView }) => isInView).length).toBeGreaterThanOrEqual(20);
  expect(places.filter(({ isFirst }) => isFirst).length).toBeGreaterThanOrEqual(15);
});

test('a name gives its definition, then only its uses, and the rest on request', async () => {
  const { hits, hasWeak } = await searcher.search('chunkAlongSeams');
  expect(hits[0].signature.text).toMatch(/^export function chunkAlongSeams/);
  expect(hits.length).toBeGreaterThan(2);
  for (const { text } of hits) expect(text).toContain('chunkAlongSeams');
  expect(hasWeak).toBe(true);
  const all = await searcher.search('chunkAlongSeams', { weak: true });
  expect([all.hits.length > hits.length, all.hasWeak]).toEqual([true, false]);
});

test('a score is the sum of its parts, and a higher limit keeps the order', async () => {
  const query = 'resolve an import to a file';
  const [few, many] = await Promise.all([5, 50].map((limit) => searcher.search(query, { limit, explain: true })));
  const places = ({ hits }) => hits.slice(0, 5).map(({ path, startLine }) => `${path}:${startLine}`);
  expect(places(few)).toEqual(places(many));
  for (const { score, why } of many.hits)
    expect(why.reduce((total, { points }) => total + points, 0)).toBeCloseTo(score);
});
