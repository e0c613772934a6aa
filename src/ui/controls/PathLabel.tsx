import type { ReactNode } from 'react';
import { fileName, folderOf } from '../../core/paths';

/** When it does not fit, the folders give way and the name stays. */
export function PathLabel({ path }: { path: string }): ReactNode {
  const folder = folderOf(path);
  return (
    <span className="path" title={path}>
      {folder && <span className="path-folder">{folder}/</span>}
      <span className="path-name">{fileName(path)}</span>
    </span>
  );
}
