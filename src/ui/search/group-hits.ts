import { groupBy } from '../../core/collections';
import type { Hit } from '../../engine/api';

export interface FileGroup {
  key: string;
  hits: Hit[];
  /** One hit of each other file with the very same content. */
  copies: Hit[];
}

const fileKey = ({ repoId, path }: Hit): string => `${repoId}/${path}`;

/** Groups hits by file. Files with identical content are folded into the group of the best-ranked one. */
export function groupHits(hits: readonly Hit[]): FileGroup[] {
  return [...groupBy(hits, ({ blob }) => blob).values()].map((same) => {
    const [best, ...others] = groupBy(same, fileKey).values();
    return {
      key: fileKey(best[0]),
      hits: best,
      copies: others.map(([hit]) => hit),
    };
  });
}
