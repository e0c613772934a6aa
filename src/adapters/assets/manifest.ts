/** The large files that the build puts beside the app: grammars, the model, and WASM runtimes. */
import { TidemarkError } from '../../core/errors';

export interface AssetEntry {
  /** Relative to the site. The name holds the hash, so a URL never changes its content. */
  file: string;
  sha256: string;
  bytes: number;
}

/** By logical name, such as `grammar/go.wasm`. The model's files are absent from a build that was asked to omit them. */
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
