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

/** Adds something, and asks first if that would replace an index with anything but a later state of it. */
export async function askingToReplace(
  add: (options: ReplaceOptions) => Promise<Repo>,
  onReplaced?: (repo: Repo) => void,
): Promise<Repo | undefined> {
  try {
    return await add({});
  } catch (error) {
    if (!hasCode(error, 'would-replace')) throw error;
    const act = (): Promise<unknown> => add({ replace: true }).then(onReplaced);
    confirm({ title: 'Replace the index?', consequence: toFailure(error).message, verb: 'Replace', act });
    return undefined;
  }
}
