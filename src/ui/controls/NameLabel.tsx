import type { ReactNode } from 'react';

/** A qualified name. Where room is short, its container gives way first. */
export function NameLabel({ name }: { name: string }): ReactNode {
  const [, container, own] = /^(.+(?:\.|::))?(.*)$/s.exec(name) as RegExpExecArray;
  return (
    <code className="path" title={name}>
      {container && <span className="path-folder container">{container}</span>}
      <span>{own}</span>
    </code>
  );
}
