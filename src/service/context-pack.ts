/** Packs a search's best functions for a prompt. */
import { asMarkdown, CHARACTERS_PER_TOKEN, type Excerpt } from '../core/excerpt';
import { printable } from '../core/wording';
import type { Hit, SearchParams } from '../engine/api';
import type { ServiceContext } from './context';
import { search } from './search';

const HITS_FOR_CONTEXT = 40;

/** The best functions for a query as Markdown, whole where they fit, under their repos' names and commits. */
export async function contextFor(
  context: ServiceContext,
  typed: string,
  { maxTokens, ...params }: SearchParams & { maxTokens: number },
): Promise<string> {
  const { hits } = await search(context, typed, {
    ...params,
    limit: HITS_FOR_CONTEXT,
    limitBy: 'definition',
    withHistory: false,
  });
  const repos = await context.engine('repos');
  const budget = maxTokens * CHARACTERS_PER_TOKEN;
  const headingOf = (repoId: string): string => {
    const { name = '', index, freshness, building, lastBuild } = repos.find(({ id }) => id === repoId) ?? {};
    // A running build's files have not been compared with its commit.
    if (building)
      return printable(`# ${name}${lastBuild?.commit ? ` at ${lastBuild.commit}, with any uncommitted changes` : ''}`);
    const edits = freshness?.uncommittedFiles ? ', with uncommitted changes' : '';
    return printable(`# ${name}${index?.commit ? ` at ${index.commit}${edits}` : ''}`);
  };
  const wholeFunction = async (hit: Hit): Promise<Excerpt> => {
    if (!hit.signature) return hit;
    const [startLine, endLine] = [
      Math.min(hit.startLine, hit.signature.line),
      Math.max(hit.endLine, hit.signature.endLine),
    ];
    const { text } = await context.searcher('readFile', hit.repoId, hit.path);
    return {
      ...hit,
      startLine,
      endLine,
      text: text
        .split('\n')
        .slice(startLine - 1, endLine)
        .join('\n'),
    };
  };
  const byRepo = new Map<string, Excerpt[]>();
  let left = budget;
  for (const hit of hits) {
    const taken = byRepo.get(hit.repoId) ?? [];
    const isNew = (one: Excerpt): boolean =>
      !taken.some(
        ({ path, startLine, endLine }) => path === one.path && startLine <= one.endLine && one.startLine <= endLine,
      );
    const costOf = (one: Excerpt): number =>
      asMarkdown(one).length + 2 + (taken.length > 0 ? 0 : headingOf(hit.repoId).length + 2);
    // One long function must leave room for others, so its hit stands for it.
    const whole = await wholeFunction(hit);
    const excerpt = [...(costOf(whole) <= budget / 2 ? [whole] : []), hit].find(
      (one) => isNew(one) && costOf(one) <= left,
    );
    if (!excerpt && isNew(hit)) break;
    if (!excerpt) continue;
    left -= costOf(excerpt);
    byRepo.set(hit.repoId, [...taken, excerpt]);
  }
  return [...byRepo].flatMap(([repoId, excerpts]) => [headingOf(repoId), ...excerpts.map(asMarkdown)]).join('\n\n');
}
