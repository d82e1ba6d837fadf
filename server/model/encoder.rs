//! The BERT encoder, which turns a text's tokens into one vector. It runs on the matrix kernels of the `rten` crates.
//!
//! A state is the matrix that passes from layer to layer. It has one column for each token and one row for each
//! feature. With that layout, a weight matrix multiplies the state from the left with its rows in the file's order. So
//! each thread reads a few rows from the file into a small buffer, and uses them while they are in the processor's
//! cache. That is quicker than reading 40 MB of weights into fresh memory, and a server keeps no weights in memory.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Softmax};

use super::ModelError;
use super::config::{Config, Pooling, Shape};
use super::files::WEIGHTS;
use super::quantize::{Int8Kernel, QuantizedState};
use super::weights::{Tensor, Weights};

/// The rows of weights that a thread takes at a time. A kernel works on a small rectangle of the matrix at a time, a
/// *tile*. This number is a multiple of the tile height of every kernel.
const BLOCK_ROWS: usize = 48;
/// A state's columns are padded to a multiple of this number, so that every tile is full. That is quicker, and gives a
/// token the same result in whichever column it stands.
const TILE_COLUMNS: usize = 32;

// Each thread's buffer for `BLOCK_ROWS` rows of weights.
thread_local!(static BLOCK: Cell<Vec<f32>> = const { Cell::new(Vec::new()) });

type Result<T> = std::result::Result<T, ModelError>;

/// A linear map, or the scale and shift of a normalisation.
#[derive(Clone, Copy)]
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Affine {
    fn find(weights: &Weights, name: &str, shape: &[usize]) -> Result<Self> {
        let weight = weights.tensor(&format!("{name}.weight"), shape)?;
        Ok(Self { weight, bias: weights.tensor(&format!("{name}.bias"), &[weight.rows])? })
    }
}

/// One transformer layer: self-attention, then a feed-forward network (`intermediate`, `output`), each with its
/// normalisation.
struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attention_out: Affine,
    attention_norm: Affine,
    intermediate: Affine,
    output: Affine,
    norm: Affine,
}

impl Layer {
    fn find(
        weights: &Weights,
        number: usize,
        Shape { hidden_size, intermediate_size, .. }: Shape,
    ) -> Result<Self> {
        let find =
            |name, shape: &[usize]| Affine::find(weights, &format!("encoder.layer.{number}.{name}"), shape);
        Ok(Self {
            query: find("attention.self.query", &[hidden_size, hidden_size])?,
            key: find("attention.self.key", &[hidden_size, hidden_size])?,
            value: find("attention.self.value", &[hidden_size, hidden_size])?,
            attention_out: find("attention.output.dense", &[hidden_size, hidden_size])?,
            attention_norm: find("attention.output.LayerNorm", &[hidden_size])?,
            intermediate: find("intermediate.dense", &[intermediate_size, hidden_size])?,
            output: find("output.dense", &[hidden_size, intermediate_size])?,
            norm: find("output.LayerNorm", &[hidden_size])?,
        })
    }
}

pub struct Encoder {
    weights: Weights,
    shape: Shape,
    pooling: Pooling,
    words: Tensor,
    positions: Tensor,
    token_types: Tensor,
    embeddings_norm: Affine,
    layers: Vec<Layer>,
}

impl Encoder {
    pub fn open(folder: &Path, config: &Config) -> Result<Self> {
        let (weights, shape) = (Weights::open(&folder.join(WEIGHTS))?, config.shape);
        let table = |name, rows| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, shape.hidden_size])
        };
        Ok(Self {
            shape,
            pooling: config.pooling,
            words: table("word", shape.vocabulary_size)?,
            positions: table("position", shape.positions)?,
            token_types: table("token_type", shape.token_types)?,
            embeddings_norm: Affine::find(&weights, "embeddings.LayerNorm", &[shape.hidden_size])?,
            layers: (0..shape.layers)
                .map(|number| Layer::find(&weights, number, shape))
                .collect::<Result<_>>()?,
            weights,
        })
    }

    /// Returns a unit vector for each text: as a rule, the mean of its tokens' vectors. There must be a text, and each
    /// must have a token. The first `unpooled` tokens of each text, a prefix such as `query: `, take part in attention
    /// but are left out of the mean.
    pub fn embed(&self, texts: &[Vec<u32>], unpooled: usize) -> Result<Vec<Vec<f32>>> {
        let pass = ForwardPass::new(self, texts);
        let mut state = pass.input_embeddings(texts)?;
        pass.normalize(self.embeddings_norm, &mut state)?;
        let zeros = |rows| vec![0.0; rows * pass.columns];
        let [mut queries, mut keys, mut values] = [self.shape.hidden_size; 3].map(zeros);
        let mut inner = zeros(self.shape.intermediate_size);
        for layer in &self.layers {
            let input = pass.quantize(&state)?;
            [(layer.query, &mut queries), (layer.key, &mut keys), (layer.value, &mut values)]
                .into_par_iter()
                .try_for_each(|(map, output)| pass.apply(map, &input, output, OutputMode::Replace))?;
            // From here on, `queries` holds the result of attention.
            pass.attend(&mut queries, &keys, &values)?;
            pass.apply(layer.attention_out, &pass.quantize(&queries)?, &mut state, OutputMode::Add)?;
            pass.normalize(layer.attention_norm, &mut state)?;
            pass.apply(layer.intermediate, &pass.quantize(&state)?, &mut inner, OutputMode::Activate)?;
            pass.apply(layer.output, &pass.quantize(&inner)?, &mut state, OutputMode::Add)?;
            pass.normalize(layer.norm, &mut state)?;
        }
        pass.spans.iter().map(|span| pass.pool(&state, span, unpooled)).collect()
    }
}

/// What becomes of the result of a linear map.
#[derive(Clone, Copy, PartialEq)]
enum OutputMode {
    Replace,
    /// It is added to what is there.
    Add,
    /// It replaces what is there, after the activation function.
    Activate,
}

/// One run of some texts through the encoder. They stand side by side, and only attention tells them apart.
struct ForwardPass<'a> {
    encoder: &'a Encoder,
    /// Multiplies matrices of `f32`, for attention.
    kernel: GemmExecutor,
    /// Multiplies matrices that were rounded to 8 bits, for the weights.
    int8_kernel: Int8Kernel,
    /// The columns of each text.
    spans: Vec<Range<usize>>,
    columns: usize,
}

impl<'a> ForwardPass<'a> {
    fn new(encoder: &'a Encoder, texts: &[Vec<u32>]) -> Self {
        let (mut spans, mut end) = (Vec::new(), 0);
        for tokens in texts {
            spans.push(end..end + tokens.len());
            end += tokens.len();
        }
        Self {
            encoder,
            kernel: GemmExecutor::new(),
            int8_kernel: Int8Kernel::new(),
            spans,
            columns: end.next_multiple_of(TILE_COLUMNS),
        }
    }

    /// Returns the first state: for each token, the sum of the rows for its word, its position and its type.
    fn input_embeddings(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let Encoder { weights, shape, words, positions, token_types, .. } = self.encoder;
        let [mut word, mut position, mut token_type] =
            [shape.hidden_size; 3].map(|hidden_size| vec![0.0; hidden_size]);
        // BERT's token types tell the two texts of a pair apart. A single text has type 0 throughout.
        weights.read_rows(*token_types, 0, &mut token_type)?;
        let mut state = vec![0.0; shape.hidden_size * self.columns];
        for (column, (place, &token)) in texts.iter().flat_map(|it| it.iter().enumerate()).enumerate() {
            weights.read_rows(*words, token as usize, &mut word)?;
            weights.read_rows(*positions, place, &mut position)?;
            let cells = state.iter_mut().skip(column).step_by(self.columns);
            for (((cell, word), position), token_type) in cells.zip(&word).zip(&position).zip(&token_type) {
                *cell = word + position + token_type;
            }
        }
        Ok(state)
    }

    /// Rounds a state to 8 bits, as `apply` takes it.
    fn quantize(&self, state: &[f32]) -> Result<QuantizedState> {
        QuantizedState::new(&self.int8_kernel, state, self.columns)
            .map_err(|error| self.encoder.weights.damaged(error))
    }

    fn multiply(
        &self,
        output: &mut [f32],
        left: Matrix,
        right: GemmInputB<f32>,
        options: GemmOptions<f32, f32, f32>,
    ) -> Result<()> {
        let result = self.kernel.gemm(output, GemmInputA::Unpacked(left), right, options);
        result.map_err(|error| self.encoder.weights.damaged(error))
    }

    /// Applies a linear map to `input`, with each thread taking a block of its rows.
    fn apply(&self, map: Affine, input: &QuantizedState, output: &mut [f32], mode: OutputMode) -> Result<()> {
        let weights = &self.encoder.weights;
        let bias = weights.read(map.bias)?;
        let blocks = output.par_chunks_mut(BLOCK_ROWS * self.columns).zip(bias.par_chunks(BLOCK_ROWS));
        blocks.enumerate().try_for_each(|(number, (output, bias))| {
            let size = bias.len() * map.weight.columns;
            let mut buffer = BLOCK.take();
            buffer.resize(size.max(buffer.len()), 0.0);
            let (block, _) = buffer.split_at_mut(size);
            weights.read_rows(map.weight, number * BLOCK_ROWS, block)?;
            if mode != OutputMode::Add {
                output.fill(0.0);
            }
            input.multiply(&self.int8_kernel, block, bias, output).map_err(|error| weights.damaged(error))?;
            BLOCK.set(buffer);
            if mode == OutputMode::Activate {
                Gelu {}.map_mut(output);
            }
            Ok(())
        })
    }

    /// Replaces each token's query by the blend of its text's values that the query asks for.
    fn attend(&self, queries: &mut [f32], keys: &[f32], values: &[f32]) -> Result<()> {
        let head_rows = self.encoder.shape.hidden_size / self.encoder.shape.heads;
        let size = head_rows * self.columns;
        let heads = queries.par_chunks_mut(size).zip(keys.par_chunks(size)).zip(values.par_chunks(size));
        heads.try_for_each(|((queries, keys), values)| {
            for span in &self.spans {
                let [own_queries, own_keys, own_values] = [&*queries, keys, values]
                    .map(|head| matrix(head, self.columns).slice((.., span.clone())));
                let mut attention_weights = vec![0.0; span.len() * span.len()];
                let scaled =
                    GemmOptions { alpha: (head_rows as f32).sqrt().recip(), ..GemmOptions::default() };
                self.multiply(
                    &mut attention_weights,
                    own_queries.transposed(),
                    GemmInputB::Unpacked(own_keys),
                    scaled,
                )?;
                for row in attention_weights.chunks_mut(span.len()) {
                    Softmax::new_mut(row).dispatch();
                }
                let attention_weights =
                    GemmInputB::Unpacked(matrix(&attention_weights, span.len()).transposed());
                let mut blend = vec![0.0; head_rows * span.len()];
                self.multiply(&mut blend, own_values, attention_weights, GemmOptions::default())?;
                for (row, blended) in queries.chunks_mut(self.columns).zip(blend.chunks(span.len())) {
                    if let Some(cells) = row.get_mut(span.clone()) {
                        cells.copy_from_slice(blended);
                    }
                }
            }
            Ok(())
        })
    }

    /// Gives each column a mean of 0 and a variance of 1, and then scales and shifts each row.
    fn normalize(&self, norm: Affine, state: &mut [f32]) -> Result<()> {
        let Encoder { weights, shape, .. } = self.encoder;
        let share = (shape.hidden_size as f32).recip();
        // Each variance starts at the tiny `epsilon`, so that it is never zero when it is divided by.
        let (mut means, mut variances) = (vec![0.0; self.columns], vec![shape.epsilon; self.columns]);
        for row in state.chunks(self.columns) {
            for (mean, cell) in means.iter_mut().zip(row) {
                *mean += cell * share;
            }
        }
        for row in state.chunks_mut(self.columns) {
            for ((cell, mean), variance) in row.iter_mut().zip(&means).zip(&mut variances) {
                *cell -= mean;
                *variance += *cell * *cell * share;
            }
        }
        let factors: Vec<f32> = variances.iter().map(|variance| variance.sqrt().recip()).collect();
        let rows =
            state.chunks_mut(self.columns).zip(weights.read(norm.weight)?).zip(weights.read(norm.bias)?);
        for ((row, scale), shift) in rows {
            for (cell, factor) in row.iter_mut().zip(&factors) {
                *cell = *cell * factor * scale + shift;
            }
        }
        Ok(())
    }

    /// Makes one unit vector from the columns `span` of one text. A mean leaves out the first `unpooled` of them.
    fn pool(&self, state: &[f32], span: &Range<usize>, unpooled: usize) -> Result<Vec<f32>> {
        let pooled = match self.encoder.pooling {
            // The last token always counts, so that there is something to pool.
            Pooling::Mean => (span.start + unpooled).min(span.end - 1)..span.end,
            Pooling::FirstToken => span.start..span.start + 1,
        };
        let sums: Vec<f32> = state
            .chunks(self.columns)
            .map(|row| row.iter().skip(pooled.start).take(pooled.len()).sum())
            .collect();
        let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(self.encoder.weights.damaged("its weights give no vector"));
        }
        Ok(sums.iter().map(|sum| sum / length).collect())
    }
}

/// Views whole rows of numbers as a matrix.
fn matrix(numbers: &[f32], columns: usize) -> Matrix<'_> {
    NdTensorView::from_data([numbers.len() / columns, columns], numbers)
}
