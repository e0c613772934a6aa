import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { type AssetManifest, findAsset, type LoadAsset } from '../assets/manifest';

export interface FolderAssets {
  load: LoadAsset;
  pathOf(name: string): string;
}

/** The assets of a built site, read from disk. */
export function folderAssets(siteFolder: string): FolderAssets {
  const manifest: AssetManifest = JSON.parse(readFileSync(join(siteFolder, 'runtime/manifest.json'), 'utf8'));
  const pathOf = (name: string): string => join(siteFolder, findAsset(manifest, name).file);
  const missing = (name: string): never => {
    throw new TidemarkError('asset-unavailable', `${pathOf(name)} is missing. Install Tidemark again.`);
  };
  return { pathOf, load: async (name) => new Blob([await readFile(pathOf(name)).catch(() => missing(name))]) };
}
