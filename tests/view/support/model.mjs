// A small BERT model with made-up weights, so that a test can have notes indexed without a download.

const WIDTH = 128;
const LAYERS = 2;
const POSITIONS = 128;

function shapes(vocabularySize) {
  const linear = (name) => [[`${name}.weight`, [WIDTH, WIDTH]], [`${name}.bias`, [WIDTH]]];
  const norm = (name) => [[`${name}.LayerNorm.weight`, [WIDTH]], [`${name}.LayerNorm.bias`, [WIDTH]]];
  const layer = (name) => [
    ...['self.query', 'self.key', 'self.value', 'output.dense'].flatMap((part) => linear(`${name}.attention.${part}`)),
    ...['intermediate', 'output'].flatMap((part) => linear(`${name}.${part}.dense`)),
    ...['attention.output', 'output'].flatMap((part) => norm(`${name}.${part}`)),
  ];
  return [
    ['embeddings.word_embeddings.weight', [vocabularySize, WIDTH]],
    ['embeddings.position_embeddings.weight', [POSITIONS, WIDTH]],
    ['embeddings.token_type_embeddings.weight', [2, WIDTH]],
    ...norm('embeddings'),
    ...Array.from({ length: LAYERS }, (_, number) => layer(`encoder.layer.${number}`)).flat(),
  ];
}

/** A safetensors file is the length of a JSON table, that table, and then the numbers. */
function weights(vocabularySize) {
  const table = {};
  let count = 0;
  for (const [name, shape] of shapes(vocabularySize)) {
    const start = count;
    count += shape.reduce((product, size) => product * size);
    table[name] = { dtype: 'F32', shape, data_offsets: [start * 4, count * 4] };
  }
  const header = Buffer.from(JSON.stringify(table));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  const numbers = Float32Array.from({ length: count }, (_, at) => Math.sin(at * at) / 4);
  return Buffer.concat([length, header, Buffer.from(numbers.buffer)]);
}

/** The files of a project whose settings name the model. */
export function projectWithModel() {
  const letters = [...'abcdefghijklmnopqrstuvwxyz0123456789'].flatMap((letter) => [letter, `##${letter}`]);
  const pieces = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', ...letters];
  return {
    'memls.toml': '[search]\nmodel = "./model"\n',
    'model/model.safetensors': weights(pieces.length),
    'model/tokenizer.json': JSON.stringify({
      normalizer: { type: 'BertNormalizer', lowercase: true },
      model: { type: 'WordPiece', vocab: Object.fromEntries(pieces.map((piece, token) => [piece, token])) },
    }),
    'model/config.json': JSON.stringify({
      model_type: 'bert',
      hidden_act: 'gelu',
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      num_attention_heads: 4,
      num_hidden_layers: LAYERS,
      max_position_embeddings: POSITIONS,
      vocab_size: pieces.length,
      type_vocab_size: 2,
      layer_norm_eps: 1e-12,
    }),
  };
}
