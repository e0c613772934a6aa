import { Info } from 'lucide-react';
import type { ReactNode } from 'react';

export function Notice({ isQuiet, children }: { isQuiet?: boolean; children: ReactNode }): ReactNode {
  return (
    <p className={isQuiet ? 'notice quiet' : 'notice'}>
      <Info size={14} />
      <span>{children}</span>
    </p>
  );
}
