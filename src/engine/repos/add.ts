import { contentId } from '../../core/hash';
import { joinPath, tidyPath } from '../../core/paths';
import { parseRemoteAddress, shortRef } from '../../core/source/remote-address';
import type { AddRemoteOptions } from '../api';
import type { Context } from '../context';
import type { RepoRecord } from '../storage/records';
import { defaultSettings, parsed, REMOTE_OPTIONS } from './settings';

const shortId = (identity: string): string => contentId(identity).slice(0, 12);

/** Ids come from what is indexed, so adding the same thing twice, even from two tabs, gives one repo. */
export async function addRemote({ sources, repos }: Context, options: AddRemoteOptions): Promise<RepoRecord> {
  const { url, ref, root: typedRoot, name } = parsed(REMOTE_OPTIONS, options);
  const address = parseRemoteAddress(url);
  const { spec, folder } = await sources.findRemoteRef(address, ref?.trim() || undefined);
  const root = tidyPath(typedRoot ?? '') || folder;
  return repos.add({
    id: shortId(JSON.stringify([address.identity, spec.ref, root])),
    name: name?.trim() || (root ? joinPath(address.name, root) : address.name),
    sourceId: shortId(address.identity),
    source: spec,
    ref: shortRef(spec.ref),
    root,
    addedAt: Date.now(),
    settings: defaultSettings(),
    index: null,
    draft: null,
    builds: [],
    check: null,
  });
}
