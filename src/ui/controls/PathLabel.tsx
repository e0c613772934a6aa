import type { ReactNode } from 'react';
import { folderOf } from '../../core/paths';

/** When it does not fit, the folders give way and the name stays. */
export function PathLabel({ path }: { path: string }): ReactNode {
  const folder = folderOf(path.slice(0, -1));
  return (
    <span className="path" title={path}>
      {folder && <span className="path-folder">{folder}/</span>}
      <span className="path-name">{path.slice(folder ? folder.length + 1 : 0)}</span>
    </span>
  );
}
