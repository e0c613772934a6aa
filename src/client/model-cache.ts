/** Manages the models that this browser has downloaded, or loaded from a folder. */
import { groupBy, sum } from '../core/collections';
import { MODEL_CACHE, modelUrl } from '../core/models/cache';
import { DISK_HUB, type LocalModel } from '../core/models/choice';

export interface StoredModel {
  name: string;
  bytes: number;
  delete(): Promise<unknown>;
}

export async function storedModels(): Promise<StoredModel[]> {
  const cache = await caches.open(MODEL_CACHE);
  const byModel = groupBy(await cache.keys(), ({ url }) => url.split('/resolve/')[0]);
  return Promise.all(
    [...byModel].map(async ([url, files]) => ({
      name: decodeURIComponent(url.replace(/^\w+:\/\/(huggingface\.co|disk\.invalid)?\/?/, '')),
      bytes: sum(await Promise.all(files.map(async (file) => (await (await cache.match(file))?.blob())?.size ?? 0))),
      delete: () => Promise.all(files.map((file) => cache.delete(file))),
    })),
  );
}

/** `files` come from a folder input. The model's name includes their size, to tell same-named folders apart. */
export async function storeModelFolder(files: readonly File[]): Promise<LocalModel> {
  const pathOf = (file: File): string => file.webkitRelativePath.replace(/^[^/]*\//, '');
  const isOnnx = files.some(({ name }) => name.endsWith('.onnx'));
  const needed = files.filter((file) =>
    (isOnnx ? /\.json$|model(_quantized|_fp16)?\.onnx(_data)?$/ : /\.json$|^model\.safetensors$/).test(pathOf(file)),
  );
  const place = {
    name: `${files[0].webkitRelativePath.split('/')[0]}-${sum(needed.map(({ size }) => size)).toString(36)}`,
    url: DISK_HUB,
  };
  const model: LocalModel = isOnnx
    ? { provider: 'onnx', embeds: 'cards', ...place }
    : { provider: 'model2vec', ...place };
  const cache = await caches.open(MODEL_CACHE);
  for (const file of needed) await cache.put(modelUrl(model, pathOf(file)), new Response(file));
  return model;
}
