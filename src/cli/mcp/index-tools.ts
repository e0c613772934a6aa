/** The tools that manage this machine's indexes. Three of them keep Claude Context's names and arguments. */
import * as v from 'valibot';
import { TidemarkError } from '../../core/errors';
import { targetEvenIfDeleted } from '../target';
import { excludePatternsOf, patternLines } from '../text/files';
import { pathText, placeOf, statusText } from '../text/format';
import { absolute, catchUpWithTimeout, type LocalCall, targetFor } from './call';
import { type Tool, tool } from './tool';

const path = v.optional(v.string());

export const INDEX_TOOLS: Record<string, Tool<LocalCall>> = {
  index_codebase: tool(
    'Index in the background. Other tools do so when needed.',
    { path, force: v.optional(v.boolean()), ignorePatterns: v.optional(v.array(v.string())) },
    async (input, call) => {
      const target = targetFor(call.folders, input);
      await new Promise((resolve, reject) => {
        const indexing = call.session.withCodebase(target, async (codebase) => {
          const begun = await codebase.begin(input.ignorePatterns && { excludeByAgent: input.ignorePatterns });
          const catchingUp = codebase.catchUp(begun, { force: input.force });
          resolve(undefined);
          await catchingUp;
        });
        // Once the tool has answered, `reject` has no effect, and get_indexing_status reports the failure.
        indexing.catch(reject);
      });
      return `Indexing ${pathText(target.where)} in the background. search_code works now; get_indexing_status shows progress.`;
    },
    { readOnlyHint: false, destructiveHint: false },
  ),

  get_indexing_status: tool('An index’s progress and freshness.', { path }, (input, call) =>
    call.session.withCodebase(targetFor(call.folders, input), async (codebase) => {
      const { own, enclosing } = await codebase.find();
      const isLeftOver = own?.lastBuild?.error?.code === 'interrupted';
      if ((own?.index || enclosing?.index || isLeftOver) && own?.lastBuild?.status !== 'running')
        await catchUpWithTimeout(codebase, await codebase.begin());
      const { own: repo } = await codebase.find();
      if (!repo) return `${pathText(codebase.target.where)} is not indexed. index_codebase or any search indexes it.`;
      const hasPatterns = repo.index && excludePatternsOf(repo).length > 0;
      const patterns = hasPatterns ? patternLines(repo, await codebase.service.files(repo.id)) : [];
      return [statusText(repo, call.session.progress.get(repo.id)), ...patterns].join('\n');
    }),
  ),

  clear_index: tool(
    'Delete a folder’s index.',
    { path },
    async (_, { session, folders: [folder] }) => {
      const removed = await session.withCodebase(targetEvenIfDeleted(absolute(folder)), async (codebase) => {
        const guarded = (await codebase.repos()).find(({ settings }) => settings.exclude.length > 0);
        // Clearing drops the user's exclude patterns, so the next search would show the agent those files.
        if (guarded)
          throw new TidemarkError(
            'would-replace',
            `Clearing would lose the exclude patterns that the user set for ${pathText(placeOf(guarded))}. index_codebase with force rebuilds the index, and the user can delete it with tidemark remove.`,
          );
        return codebase.clear();
      });
      return removed.length > 0 ? `Cleared the index of ${pathText(folder)}.` : `${pathText(folder)} is not indexed.`;
    },
    { readOnlyHint: false },
  ),

  list_codebases: tool('The indexed folders and URLs.', {}, async (_, { session }) => {
    const repos = await session.client.use((service) => service.repos());
    const places = repos.filter(({ path, source }) => path || source.kind === 'remote').map(placeOf);
    return [...new Set(places)].sort().join('\n') || 'Nothing is indexed yet.';
  }),
};
