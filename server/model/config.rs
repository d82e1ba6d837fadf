//! A model's shape and manner of use, from the files that `sentence-transformers` writes.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::ModelError;
use super::files::{
    CONFIG, MODULES, POOLING_CONFIG, PROMPTS_CONFIG, SENTENCE_CONFIG, TOKENIZER_CONFIG, read_text,
};

/// The most tokens of one text that are encoded, whatever the model allows. The cost of attention grows with the square
/// of the length, and search's passages need no more.
const MAX_TOKENS: usize = 512;

/// The sizes of a BERT model, from its `config.json`.
#[derive(Clone, Copy, Deserialize)]
pub struct Shape {
    /// How many numbers a vector has.
    #[serde(rename = "hidden_size")]
    pub hidden_size: usize,
    /// The width inside each layer's feed-forward network.
    #[serde(rename = "intermediate_size")]
    pub intermediate_size: usize,
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    #[serde(rename = "max_position_embeddings")]
    /// The most tokens that the model can take in one text.
    pub positions: usize,
    #[serde(rename = "vocab_size")]
    /// How many different tokens it knows.
    pub vocabulary_size: usize,
    #[serde(rename = "type_vocab_size")]
    /// How many kinds of segment it tells apart, such as the first and the second sentence of a pair.
    pub token_types: usize,
    #[serde(rename = "layer_norm_eps")]
    /// The small number that keeps normalisation from dividing by zero.
    pub epsilon: f32,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy)]
pub enum Pooling {
    Mean,
    FirstToken,
}

pub struct Config {
    pub shape: Shape,
    pub pooling: Pooling,
    pub max_tokens: usize,
    /// Some models were trained with a few words before each query or passage.
    pub query_prefix: String,
    pub passage_prefix: String,
    /// Whether the prefix's own tokens count towards the mean of `Pooling::Mean`.
    pub pools_prefix: bool,
}

impl Config {
    /// Reads the model in `folder`. Only `config.json` must be there; the other files have defaults.
    pub fn read(folder: &Path) -> Result<Self, ModelError> {
        let shape = read_shape(&folder.join(CONFIG))?;
        refuse_further_modules(&read_json(&folder.join(MODULES))?)?;
        let pooling = read_json(&folder.join(POOLING_CONFIG))?;
        let prompts = read_json(&folder.join(PROMPTS_CONFIG))?;
        // `sentence-transformers` calls a prefix a prompt. It saves the prompts `query` and `document` even when they
        // are empty, so an empty prompt counts as missing.
        let prompt = |name: &str| prompts.get("prompts")?.get(name)?.as_str().filter(|text| !text.is_empty());
        let passage_prefix = ["document", "passage", "corpus"].into_iter().find_map(prompt);
        Ok(Self {
            shape,
            pooling: pooling_mode(&pooling)?,
            max_tokens: read_max_tokens(folder)?.unwrap_or(MAX_TOKENS).min(shape.positions).min(MAX_TOKENS),
            query_prefix: prompt("query").unwrap_or_default().to_owned(),
            passage_prefix: passage_prefix.unwrap_or_default().to_owned(),
            pools_prefix: pooling.get("include_prompt").and_then(Value::as_bool).unwrap_or(true),
        })
    }
}

/// Returns the longest text that the model was trained for, if one of its files says.
fn read_max_tokens(folder: &Path) -> Result<Option<usize>, ModelError> {
    for (file, key) in [(SENTENCE_CONFIG, "max_seq_length"), (TOKENIZER_CONFIG, "model_max_length")] {
        // A tokenizer with no limit gives 10^30. That does not fit a `u64`, so it counts as missing.
        if let Some(length) = read_json(&folder.join(file))?.get(key).and_then(Value::as_u64) {
            return Ok(usize::try_from(length).ok());
        }
    }
    Ok(None)
}

/// A file that is not there reads as `null`.
fn read_json(path: &Path) -> Result<Value, ModelError> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    serde_json::from_str(&read_text(path)?).map_err(|error| ModelError::damaged(path, error))
}

/// Refuses a variant of BERT that the encoder does not implement. A key that is missing has the usual value.
fn read_shape(path: &Path) -> Result<Shape, ModelError> {
    let config = read_json(path)?;
    for (key, known) in
        [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
    {
        if let Some(other) = config.get(key).filter(|value| *value != known) {
            return Err(ModelError::Unsupported(format!("its {key} is {other}")));
        }
    }
    let shape = Shape::deserialize(&config).map_err(|error| ModelError::damaged(path, error))?;
    // The attention heads share the width equally, so their number must divide it.
    let has_empty_part = [shape.hidden_size, shape.intermediate_size, shape.heads].contains(&0);
    if has_empty_part || !shape.hidden_size.is_multiple_of(shape.heads) {
        return Err(ModelError::damaged(path, "its sizes do not fit together"));
    }
    Ok(shape)
}

/// Refuses a model whose `modules.json` lists a step that memls lacks, such as `sentence_transformers.models.Dense`.
/// To skip a step that the model was trained with would give poor vectors, and no sign of it.
fn refuse_further_modules(modules: &Value) -> Result<(), ModelError> {
    let kinds = modules.as_array().into_iter().flatten().filter_map(|it| it.get("type")?.as_str());
    let mut names = kinds.filter_map(|kind| kind.rsplit('.').next());
    match names.find(|name| !["Transformer", "Pooling", "Normalize"].contains(name)) {
        Some(name) => Err(ModelError::Unsupported(format!("it has a {name} module"))),
        None => Ok(()),
    }
}

/// Reads each spelling of the mode: `"pooling_mode_mean_tokens": true`, `"pooling_mode": "mean"` and
/// `"pooling_mode": ["mean"]`.
fn pooling_mode(config: &Value) -> Result<Pooling, ModelError> {
    let switched_on = config.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let mut modes: Vec<&str> = switched_on.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
    match config.get("pooling_mode") {
        Some(Value::Array(list)) => modes.extend(list.iter().filter_map(Value::as_str)),
        single => modes.extend(single.and_then(Value::as_str)),
    }
    match modes.as_slice() {
        [] | ["mean_tokens" | "mean"] => Ok(Pooling::Mean),
        ["cls_token" | "cls"] => Ok(Pooling::FirstToken),
        _ => Err(ModelError::Unsupported(format!("it pools by {}", modes.join(" and ")))),
    }
}
