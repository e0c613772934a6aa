import { Info } from 'lucide-react';
import type { ReactNode } from 'react';

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="notice">
      <Info size={14} />
      <span>{children}</span>
    </p>
  );
}
