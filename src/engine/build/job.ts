import type { Recipe } from '../../core/segment/segment';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Job } from '../ports';
import type { StoredFile } from '../storage/catalog';

export interface BuildJob extends Job {
  repoId: string;
  recipe: Recipe;
  /** The build redoes the indexed state under the current patterns and recipe, without catching up with the source. */
  patternsOnly: boolean;
  /** Called once the source has said which state is to be built. */
  onHead(): void;
}

export interface Built {
  snapshot: Snapshot;
  files: StoredFile[];
  recipe: Recipe;
  /** The source could not give all its files in one build. */
  isPartial: boolean;
}
