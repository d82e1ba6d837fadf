//! A BERT model of a few kilobytes with seeded random weights, so that tests need no download.
//!
//! It knows no meaning. Its layers change little, so texts that share words get near vectors.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

pub const WIDTH: usize = 64;
const INNER_WIDTH: usize = 80;
const LAYERS: usize = 2;
const POSITIONS: usize = 64;
const WORDS: &str =
    "the a pool database connections raise never twenty tiles cached day deploy test ##ed ##ing";

/// Writes the model's files into `folder`.
pub fn write(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    files().into_iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
}

/// Returns the name and the bytes of each file.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    let letters = ('a'..='z').chain('0'..='9').flat_map(|c| [c.to_string(), format!("##{c}")]);
    let named = "[PAD] [UNK] [CLS] [SEP] . ,".split(' ').chain(WORDS.split(' ')).map(str::to_owned);
    let mut vocabulary = Map::new();
    for piece in named.chain(letters) {
        let token = vocabulary.len();
        vocabulary.entry(piece).or_insert(token.into());
    }
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": INNER_WIDTH,
        "num_attention_heads": 4, "num_hidden_layers": LAYERS, "max_position_embeddings": POSITIONS,
        "vocab_size": vocabulary.len(), "type_vocab_size": 2, "layer_norm_eps": 1e-12,
    });
    let tokenizer = json!({
        "normalizer": {"type": "BertNormalizer", "lowercase": true},
        "model": {"type": "WordPiece", "vocab": vocabulary},
    });
    vec![
        ("config.json", config.to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        ("model.safetensors", weights(vocabulary.len())),
    ]
}

#[derive(Default)]
struct Tensors {
    table: Map<String, Value>,
    numbers: Vec<u8>,
    seed: u64,
}

impl Tensors {
    /// Adds a tensor whose numbers lie within `spread` of `middle`.
    fn add(&mut self, name: &str, shape: &[usize], middle: f32, spread: f32) {
        let start = self.numbers.len();
        for _ in 0..shape.iter().product() {
            self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let chance = (self.seed >> 40) as f32 / (1 << 23) as f32 - 1.0;
            self.numbers.extend((middle + spread * chance).to_le_bytes());
        }
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, self.numbers.len()]});
        self.table.insert(name.to_owned(), entry);
    }

    fn add_linear(&mut self, name: &str, rows: usize, columns: usize) {
        self.add(&format!("{name}.weight"), &[rows, columns], 0.0, 0.05);
        self.add(&format!("{name}.bias"), &[rows], 0.0, 0.01);
    }

    fn add_norm(&mut self, name: &str) {
        self.add(&format!("{name}.LayerNorm.weight"), &[WIDTH], 1.0, 0.1);
        self.add(&format!("{name}.LayerNorm.bias"), &[WIDTH], 0.0, 0.01);
    }
}

fn weights(words: usize) -> Vec<u8> {
    let mut tensors = Tensors::default();
    tensors.add("embeddings.word_embeddings.weight", &[words, WIDTH], 0.0, 1.0);
    tensors.add("embeddings.position_embeddings.weight", &[POSITIONS, WIDTH], 0.0, 0.1);
    tensors.add("embeddings.token_type_embeddings.weight", &[2, WIDTH], 0.0, 0.01);
    tensors.add_norm("embeddings");
    for number in 0..LAYERS {
        let layer = format!("encoder.layer.{number}");
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            tensors.add_linear(&format!("{layer}.attention.{part}"), WIDTH, WIDTH);
        }
        tensors.add_norm(&format!("{layer}.attention.output"));
        tensors.add_linear(&format!("{layer}.intermediate.dense"), INNER_WIDTH, WIDTH);
        tensors.add_linear(&format!("{layer}.output.dense"), WIDTH, INNER_WIDTH);
        tensors.add_norm(&format!("{layer}.output"));
    }
    let table = Value::Object(tensors.table).to_string().into_bytes();
    [(table.len() as u64).to_le_bytes().to_vec(), table, tensors.numbers].concat()
}
