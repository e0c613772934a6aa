/** A small Model2Vec model from a formula. Its tokenizer asks for special tokens and padding, which must be ignored. */
const WORDS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'sign', 'cookie', '##s', 'park', 'car', 'retry', '(', ')'];
const WIDTH = 8;

export function tinyModel({ mapped }) {
  const rows = mapped ? 7 : WORDS.length;
  const halfFloats = Uint16Array.from(
    { length: rows * WIDTH },
    (_, i) => 0x3000 + ((i * 2731) % 3000) + ((i * 7) % 3 === 0 ? 0x8000 : 0),
  );
  const tensors = [
    ...(mapped
      ? [
          ['mapping', 'I64', [WORDS.length], BigInt64Array.from(WORDS, (_, i) => BigInt((i * 3) % rows))],
          ['weights', 'F32', [WORDS.length], Float32Array.from(WORDS, (_, i) => 1 + ((i * i) % 5))],
        ]
      : []),
    ['embeddings', 'F16', [rows, WIDTH], halfFloats],
  ];
  let at = 0;
  const header = JSON.stringify(
    Object.fromEntries(
      tensors.map(([name, dtype, shape, data]) => [
        name,
        { dtype, shape, data_offsets: [at, (at += data.byteLength)] },
      ]),
    ),
  );
  const tokenizer = {
    version: '1.0',
    truncation: null,
    padding: {
      strategy: { Fixed: 16 },
      direction: 'Right',
      pad_to_multiple_of: null,
      pad_id: 0,
      pad_type_id: 0,
      pad_token: '[PAD]',
    },
    added_tokens: [],
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: true,
      strip_accents: null,
      lowercase: true,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 2], sep: ['[SEP]', 3] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
    },
  };
  const parts = [
    new BigUint64Array([BigInt(header.length)]).buffer,
    header,
    ...tensors.map(([, , , data]) => data.buffer),
  ];
  return {
    'config.json': '{ "normalize": true }',
    'tokenizer.json': JSON.stringify(tokenizer),
    'model.safetensors': Buffer.concat(parts.map((part) => Buffer.from(part))),
  };
}
