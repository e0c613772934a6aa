/** Downloads a user-chosen local model from a hub or mirror once, and then reads it from the cache. */
import { TidemarkError } from '../../core/errors';
import { MODEL_CACHE, modelUrl } from '../../core/models/cache';
import { baseUrl, DISK_HUB, type LocalModel } from '../../core/models/choice';
import { download } from '../http/download';

const MAX_MODEL_BYTES = 2 ** 30;

/** Resolves to undefined for a file that the model does not have. */
export type ModelFiles = (file: string) => Promise<Blob | undefined>;

export function hubFiles(model: LocalModel, onBytes?: (received: number) => void): ModelFiles {
  return async (file) => {
    const url = modelUrl(model, file);
    const { host } = new URL(url);
    const { response, read } = await download(url, {
      host,
      idleTimeoutMs: 30_000,
      maxBytes: MAX_MODEL_BYTES,
      credentials: 'omit',
      onBytes,
    });
    if (response.status === 404) return undefined;
    if (!response.ok)
      throw new TidemarkError(
        'model-failed',
        `${host} answered HTTP ${response.status} for ${file} of ${model.name}. Check the model's name.`,
      );
    const blob = new Blob([await read()]);
    if (/^\s*<(!doctype|html)/i.test(await blob.slice(0, 40).text())) {
      throw new TidemarkError('model-failed', `${host} sent a web page in place of ${file}. Check the mirror's URL.`);
    }
    return blob;
  };
}

/** Caches the files only if `load` succeeds. Absences are cached too, so a model that loaded once loads offline. */
export function withCachedFiles<T>(
  model: LocalModel,
  onBytes: (received: number) => void,
  load: (files: ModelFiles) => Promise<T>,
): Promise<T> {
  return navigator.locks.request(`tidemark/model/${modelUrl(model, '')}`, async () => {
    const cache = await caches.open(MODEL_CACHE);
    const fetched = new Map<string, Blob | undefined>();
    const loaded = await load(async (file) => {
      const cached = await cache.match(modelUrl(model, file));
      if (cached || baseUrl(model) === DISK_HUB) return cached?.ok ? cached.blob() : undefined;
      return fetched.set(file, await hubFiles(model, onBytes)(file)).get(file);
    });
    for (const [file, blob] of fetched)
      await cache.put(modelUrl(model, file), new Response(blob, { status: blob ? 200 : 404 }));
    return loaded;
  });
}

export async function required(files: ModelFiles, file: string): Promise<Blob> {
  const blob = await files(file);
  if (!blob)
    throw new TidemarkError('model-failed', `The model has no ${file}. Check its name, or the folder that was opened.`);
  return blob;
}

export async function readJson(blob: Blob | undefined): Promise<Record<string, unknown>> {
  return blob ? JSON.parse(await blob.text()) : {};
}
