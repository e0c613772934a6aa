import type { ReactNode } from 'react';
import { folderOf } from '../../core/paths';

/** When it does not fit, the folders give way first, and the line's number never does. */
export function PathLabel({ path, line }: { path: string; line?: number }): ReactNode {
  const folder = folderOf(path.slice(0, -1));
  return (
    <span className="path" title={path}>
      {folder && <span className="path-folder">{folder}/</span>}
      <span className="path-name">{path.slice(folder ? folder.length + 1 : 0)}</span>
      {line && <span className="path-line">:{line}</span>}
    </span>
  );
}
