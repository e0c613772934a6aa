import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** Shows an error message, if there is one. The children are buttons that offer a fix. */
export function Problem({ message, children }: { message: string | undefined; children?: ReactNode }): ReactNode {
  if (!message) return null;
  return (
    <div className="problem" role="alert">
      <CircleAlert size={15} />
      <div>
        <p>{message}</p>
        {children && <div className="row">{children}</div>}
      </div>
    </div>
  );
}
