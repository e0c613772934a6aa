import { Tokenizer } from '@huggingface/tokenizers';
import { type ModelFiles, readJson, required } from './model-files';

/** The tokenizer neither pads nor truncates, whatever tokenizer.json specifies. */
export async function loadTokenizer(
  files: ModelFiles,
): Promise<{ tokenizer: Tokenizer; settings: Record<string, unknown>; unknownId: number | undefined }> {
  const [definition, settings] = await Promise.all([
    required(files, 'tokenizer.json').then(readJson),
    files('tokenizer_config.json').then(readJson),
  ]);
  const tokenizer = new Tokenizer(definition, settings);
  const { unk_token = '', unk_id } = definition.model as { unk_token?: string; unk_id?: number };
  return { tokenizer, settings, unknownId: unk_id ?? tokenizer.token_to_id(unk_token) };
}
