import { contentId } from '../hash';

export const PROVIDERS = {
  ollama: { label: 'Ollama', url: 'http://localhost:11434', example: 'nomic-embed-text' },
  openai: { label: 'OpenAI or compatible', url: 'https://api.openai.com/v1', example: 'text-embedding-3-small' },
  voyage: { label: 'Voyage', url: 'https://api.voyageai.com/v1', example: 'voyage-code-3' },
  gemini: { label: 'Gemini', url: 'https://generativelanguage.googleapis.com/v1beta', example: 'gemini-embedding-001' },
  openrouter: { label: 'OpenRouter', url: 'https://openrouter.ai/api/v1', example: 'openai/text-embedding-3-small' },
};

export const HUB = 'https://huggingface.co';
/** Stands in for the hub of a model that was opened from disk. The name can never resolve. */
export const DISK_HUB = 'https://disk.invalid';

export type LocalModel =
  /** Without `pooling`, it is read as the first release read it, so that its queries fit the vectors that are stored. */
  | { provider: 'onnx'; name: string; url?: string; embeds: 'cards' | 'chunks'; pooling?: 'from-files' }
  | { provider: 'model2vec'; name: string; url?: string };

export interface RemoteModel {
  provider: keyof typeof PROVIDERS;
  name: string;
  url?: string;
  /** Never stored with the choice, and never read back. */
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

/** Everything that could change a vector. */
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

/** A key belongs to one host, so changing the URL never sends it elsewhere. */
export function keyName(choice: ChosenModel): string {
  return `key ${new URL(baseUrl(choice)).origin}`;
}

export function chunkKey(fingerprint: string, hash: number): string {
  return `${fingerprint}/${hash.toString(36)}`;
}
