import { WHERE_KEPT } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { hasCode, toFailure } from '../../core/errors';
import type { ReplaceOptions, Repo } from '../../engine/api';
import { confirm } from '../controls/confirm';

export function confirmRemove({ id, name, ref, source }: Repo): void {
  const isTag = 'ref' in source && source.ref.startsWith('refs/tags/');
  confirm({
    title: `Remove ${name}${ref ? ` at ${isTag ? 'the tag ' : ''}${ref}` : ''}?`,
    consequence: `Its index ${WHERE_KEPT} is deleted. The source itself is not touched.`,
    verb: 'Remove',
    act: () => tidemark.remove(id),
  });
}

/** Runs `add`, but asks before it replaces an index with anything but a newer version. Undefined if cancelled. */
export async function addWithReplacePrompt(add: (options: ReplaceOptions) => Promise<Repo>): Promise<Repo | undefined> {
  try {
    return await add({ ask: true });
  } catch (error) {
    if (!hasCode(error, 'would-replace', 'may-replace')) throw error;
    let added: Repo | undefined;
    const adding = (options: ReplaceOptions) => async (): Promise<void> => {
      added = await add(options);
    };
    const prompt = {
      title: 'Replace the index?',
      consequence: toFailure(error).message,
      verb: 'Replace',
      act: adding({ replace: true }),
      alternative: hasCode(error, 'may-replace') ? { verb: 'Keep both', act: adding({}) } : undefined,
    };
    return new Promise((resolve) => confirm(prompt, () => resolve(added)));
  }
}
