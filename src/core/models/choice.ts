import { contentId } from '../hash';

export const PROVIDERS = {
  ollama: { label: 'Ollama', url: 'http://localhost:11434', example: 'nomic-embed-text' },
  openai: { label: 'OpenAI or compatible', url: 'https://api.openai.com/v1', example: 'text-embedding-3-small' },
  voyage: { label: 'Voyage', url: 'https://api.voyageai.com/v1', example: 'voyage-code-3' },
  gemini: { label: 'Gemini', url: 'https://generativelanguage.googleapis.com/v1beta', example: 'gemini-embedding-001' },
  openrouter: { label: 'OpenRouter', url: 'https://openrouter.ai/api/v1', example: 'openai/text-embedding-3-small' },
};

export const HUB = 'https://huggingface.co';
/** The placeholder hub of a model that was opened from disk. A `.invalid` host name never resolves. */
export const DISK_HUB = 'https://disk.invalid';

export type LocalModel =
  /** Without `pooling`, the model pools as in the first release, so that queries match the stored vectors. */
  | { provider: 'onnx'; name: string; url?: string; embeds: 'cards' | 'chunks'; pooling?: 'from-files' }
  | { provider: 'model2vec'; name: string; url?: string };

export interface RemoteModel {
  provider: keyof typeof PROVIDERS;
  name: string;
  url?: string;
  /** The API key is write-only: it is not stored with the choice, and is never returned. */
  key?: string;
  rememberKey?: boolean;
  batchSize?: number;
  dimensions?: number;
}

export type ChosenModel = LocalModel | RemoteModel;
export type ModelChoice = { provider: 'built-in' } | ChosenModel;

export function isRemote(choice: ModelChoice): choice is RemoteModel {
  return choice.provider in PROVIDERS;
}

export function baseUrl(choice: ChosenModel): string {
  return (choice.url || (isRemote(choice) ? PROVIDERS[choice.provider].url : HUB)).replace(/\/+$/, '');
}

export function embedsCards(choice: ChosenModel): boolean {
  return choice.provider === 'onnx' && choice.embeds === 'cards';
}

/** Hashes every setting that could change a vector. */
export function fingerprintOf(choice: ChosenModel): string {
  return contentId(
    JSON.stringify([
      choice.provider,
      choice.name,
      baseUrl(choice),
      embedsCards(choice),
      isRemote(choice) && choice.dimensions,
      ...(choice.provider === 'onnx' && choice.pooling ? [choice.pooling] : []),
    ]),
  ).slice(0, 12);
}

export function isSameModel(a: ModelChoice, b: ModelChoice): boolean {
  return a.provider === 'built-in' || b.provider === 'built-in'
    ? a.provider === b.provider
    : fingerprintOf(a) === fingerprintOf(b);
}

/** API keys are stored by origin, so changing the URL never sends a key to another host. */
export function keyName(choice: ChosenModel): string {
  return `key ${new URL(baseUrl(choice)).origin}`;
}

export function chunkKey(fingerprint: string, hash: number): string {
  return `${fingerprint}/${hash.toString(36)}`;
}
