import type { ReactNode } from 'react';

/** Shows a qualified name. If it does not fit, the container's name is truncated first. */
export function NameLabel({ name }: { name: string }): ReactNode {
  const [, container, own] = /^(.+(?:\.|::))?(.*)$/s.exec(name) as RegExpExecArray;
  return (
    <code className="path" title={name}>
      {container && <span className="path-folder container">{container}</span>}
      <span>{own}</span>
    </code>
  );
}
