import type { Recipe } from '../../core/segment/segment';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Progress } from '../api';
import type { Job } from '../ports';
import type { Want } from '../stages/want';
import type { StoredFile } from '../storage/catalog';
import type { DocQueue } from './doc-queue';

export interface BuildRequest extends Job {
  repoId: string;
  recipe: Recipe;
  /** The build redoes the indexed state under the current patterns and recipe, without catching up with the source. */
  patternsOnly: boolean;
  /** Called once the source has said which state is to be built. */
  onHead(): void;
  latestProgress(): Progress | undefined;
  /** Whether the text stage is left out until a question comes. */
  defersTextStage(): boolean;
}

export interface BuildJob extends BuildRequest {
  queue: DocQueue;
  /** Aborts when the source must be listed again. */
  listingSignal: AbortSignal;
  /** The wants that came before this listing began. */
  listedFor: Want[];
  /** Resolves if the source is still as it was listed. Otherwise it aborts `listingSignal`, and rejects. */
  confirmListing(want: Want): Promise<void>;
}

export interface Built {
  snapshot: Snapshot;
  files: StoredFile[];
  recipe: Recipe;
  /** The source could not give all its files in one build. */
  isPartial: boolean;
}
