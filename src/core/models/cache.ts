import { CATALOGUE } from './catalogue';
import { baseUrl, type LocalModel } from './choice';

/** Chosen models' files are kept in this cache, under their URLs. */
export const MODEL_CACHE = 'tidemark-models';

export function modelUrl(model: LocalModel, file: string): string {
  return `${baseUrl(model)}/${model.name}/resolve/${CATALOGUE[model.name]?.revision ?? 'main'}/${file}`;
}
