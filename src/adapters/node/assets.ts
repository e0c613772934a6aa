import { openAsBlob, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AssetManifest, findAsset, type LoadAsset } from '../assets/manifest';

/** The assets of a built site, read from disk. */
export function folderAssets(siteFolder: string): { load: LoadAsset; pathOf(name: string): string } {
  const manifest: AssetManifest = JSON.parse(readFileSync(join(siteFolder, 'runtime/manifest.json'), 'utf8'));
  const pathOf = (name: string): string => join(siteFolder, findAsset(manifest, name).file);
  return { pathOf, load: async (name) => openAsBlob(pathOf(name)) };
}
