import type { ReactNode } from 'react';
import { folderOf } from '../../core/paths';

/** If the path does not fit, its folders are truncated first. The line number is never truncated. */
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
