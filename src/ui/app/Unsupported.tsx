import type { ReactNode } from 'react';
import { Problem } from '../controls/Problem';

export function Unsupported(): ReactNode {
  return (
    <main className="welcome">
      <Problem message="Tidemark needs HTTPS or localhost, because browsers offer storage locks and hashing only to secure pages. Open this site with https://." />
    </main>
  );
}
