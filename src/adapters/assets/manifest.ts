/** The large files that the build puts beside the app: grammars, the model, and WASM runtimes. */
import { TidemarkError } from '../../core/errors';

export interface AssetEntry {
  /** The path is relative to the site's root. It includes the hash, so the content at a URL never changes. */
  file: string;
  sha256: string;
  bytes: number;
}

/** The keys are logical names, such as `grammar/go.wasm`. A build made without the model lacks the model's files. */
export type AssetManifest = Record<string, AssetEntry | undefined>;

export type LoadAsset = (name: string) => Promise<Blob>;

export function findAsset(manifest: AssetManifest, name: string): AssetEntry {
  const entry = manifest[name];
  if (entry) return entry;
  throw new TidemarkError(
    'asset-unavailable',
    'This build was made without the model. Build again with TIDEMARK_WITHOUT_MODEL unset.',
  );
}
