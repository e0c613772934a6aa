import { Tokenizer } from '@huggingface/tokenizers';
import type { LoadAsset } from '../assets/manifest';

export async function loadTokenizer(loadAsset: LoadAsset): Promise<Tokenizer> {
  const read = async (file: string): Promise<object> => JSON.parse(await (await loadAsset(`model/${file}`)).text());
  return new Tokenizer(...(await Promise.all([read('tokenizer.json'), read('tokenizer_config.json')])));
}
