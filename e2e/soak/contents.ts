import { STAMPS } from './project';

export const QUERIES = ['cart input ready', 'orderStep3', 'bill for a purchase', STAMPS];

/** All that must be the same in an updated repo as in a fresh build. */
export async function contents({ id, index: { builtAt: _, ...index } }, engine, searcher) {
  const results = [];
  for (const query of QUERIES) {
    const { hits, notes } = await searcher.search(query, { repoId: id, limit: 200 });
    results.push(
      notes,
      hits.map(({ path, startLine, text, score }) => [path, startLine, text, score.toFixed(4)]),
    );
  }
  return { index, files: await engine.files(id), results };
}
