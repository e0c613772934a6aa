/** What can be done with a repo, for its card's menu and its home page. */

import {
  Boxes,
  FolderTree,
  GitBranchPlus,
  GitCompareArrows,
  Hammer,
  History,
  Share2,
  SlidersHorizontal,
  Waypoints,
} from 'lucide-react';
import { isOnTeam } from '../../client/host';
import { isNarrow } from '../../client/narrow';
import { tidemark } from '../../client/page-api';
import { homeView, navigate } from '../../client/view';
import { depthOf } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import type { MenuItem } from '../controls/menu-items';
import { mapView } from '../graph/links';
import { compareView, logView } from '../history/links';
import { pickRef } from '../history/RefPicker';
import { showShare } from '../sharing/ShareDialog';
import { showSubmodules } from './SubmodulesDialog';

type Action = MenuItem & { run(): void };

async function browse(repoId: string): Promise<void> {
  const paths = (await tidemark.files(repoId)).filter(({ status }) => status === 'indexed').map(({ path }) => path);
  const file =
    paths.find((path) => /^readme[^/]*$/i.test(path)) ?? paths.find((path) => depthOf(path) === 0) ?? paths[0];
  navigate({ ...homeView(repoId), file, side: isNarrow.get() ? 'tree' : undefined });
}

/** Returns the actions that open a repo's pages. `run` runs an asynchronous step and shows its failure. */
export function openActions(repo: Repo, run: (step: () => Promise<unknown>) => void): Action[] {
  const { id, index } = repo;
  if (!index) return [];
  return [
    { icon: FolderTree, label: 'Browse', run: () => run(() => browse(id)) },
    { icon: Waypoints, label: 'Map', run: () => navigate(mapView(id)) },
    { icon: GitCompareArrows, label: 'Compare', run: () => navigate(compareView(id)) },
    ...(repo.hasHistory ? [{ icon: History, label: 'Log', run: () => navigate(logView(id)) }] : []),
  ];
}

export function maintenanceActions(repo: Repo): (Action | false | null | undefined)[] {
  const { id, name, index } = repo;
  const addRef = (): void =>
    pickRef(repo, `Another ref of ${name}`, (ref) => tidemark.addRef(id, ref), {
      hint: 'It starts with the first ref’s patterns, and only the files that differ are indexed. Search it with rev:name.',
    });
  return [
    !isOnTeam && repo.hasHistory && { icon: GitBranchPlus, label: 'Add a branch or tag', run: addRef },
    index?.submodules && {
      icon: Boxes,
      label: counted(index.submodules.length, 'submodule'),
      run: () => showSubmodules(repo),
    },
    { icon: SlidersHorizontal, label: isOnTeam ? 'Files' : 'Files and settings', run: () => showRepo(id, 'Files') },
    { icon: Hammer, label: 'Builds', run: () => showRepo(id, 'Builds') },
    index && { icon: Share2, label: 'Share', run: () => showShare(id) },
  ];
}
