//! Rounds matrices to 8 bits, in which a processor multiplies several times faster.
//!
//! Each row of weights and each token has a scale of its own. That keeps the error small, and a token's
//! result the same whatever stands beside it.
//!
//! A state is the encoder's matrix of activations, with a column for each token. A number is stored as a byte `b`,
//! and stands for `(b - zero) * scale`.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmResult, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;

/// This is 1.5 × 2²³, a size at which an `f32` has no bits for a fraction. So adding it to a small number rounds that
/// number, and leaves the result in the lowest bits of the sum. Unlike `round`, that compiles to vector code.
const ROUNDER: f32 = (3 << 22) as f32;
/// The least range of a row or a column, so that one of all zeros causes no division by zero.
const MIN_RANGE: f32 = 1e-20;

pub type Int8Kernel = GemmExecutor<u8, i8, i32>;

/// A state in 8 bits, packed as the kernel wants it.
pub struct QuantizedState {
    packed: PackedBMatrix<i8>,
    /// The `scale` of each column: the value of one step from a byte to the next.
    scales: Vec<f32>,
}

impl QuantizedState {
    pub fn new(kernel: &Int8Kernel, state: &[f32], columns: usize) -> GemmResult<Self> {
        let mut bytes = vec![0; state.len()];
        let (scales, zeros) = QuantizeColumns { state, columns, bytes: &mut bytes }.dispatch();
        let matrix = NdTensorView::from_data([state.len() / columns, columns], bytes.as_slice());
        Ok(Self { packed: kernel.prepack_b_quantized(matrix, QuantParams { zero_point: &zeros })?, scales })
    }

    /// Adds `weights` times this state, and `bias`, to `output`. `weights`, `bias` and `output` have the same number of
    /// rows.
    pub fn multiply(
        &self,
        kernel: &Int8Kernel,
        weights: &[f32],
        bias: &[f32],
        output: &mut [f32],
    ) -> GemmResult {
        let (rows, columns) = (bias.len(), weights.len() / bias.len());
        // Older processors sum pairs of products in 16 bits, which can overflow unless a weight has at most 7 bits.
        // `may_saturate` is true on those. `zero` is the middle of the range: 64 for 7 bits, and 128 for 8.
        let zero = if kernel.may_saturate() { 64 } else { 128 };
        let mut bytes = vec![0; weights.len()];
        let row_scales = QuantizeRows { weights, columns, zero, bytes: &mut bytes }.dispatch();
        let matrix = GemmInputA::Unpacked(NdTensorView::from_data([rows, columns], bytes.as_slice()));
        let zeros = vec![zero; rows];
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        let mut sums = vec![0; output.len()];
        kernel.gemm(&mut sums, matrix, GemmInputB::Packed(&self.packed), options)?;
        let rows = output.chunks_mut(self.scales.len()).zip(sums.chunks(self.scales.len()));
        for (((cells, sums), row_scale), bias) in rows.zip(row_scales).zip(bias) {
            for ((cell, &sum), scale) in cells.iter_mut().zip(sums).zip(&self.scales) {
                *cell += sum as f32 * scale * row_scale + bias;
            }
        }
        Ok(())
    }
}

/// Fills `bytes`, and gives the scale and the zero of each column.
///
/// As a `SimdOp`, its plain loops are compiled once for each width of vector that a processor may have.
struct QuantizeColumns<'a> {
    state: &'a [f32],
    columns: usize,
    bytes: &'a mut [i8],
}

impl SimdOp for QuantizeColumns<'_> {
    type Output = (Vec<f32>, Vec<i8>);

    #[inline(always)]
    fn eval<I: Isa>(self, _isa: I) -> Self::Output {
        let Self { state, columns, bytes } = self;
        let (mut lows, mut highs) = (vec![0.0; columns], vec![MIN_RANGE; columns]);
        for row in state.chunks(columns) {
            for ((&cell, low), high) in row.iter().zip(&mut lows).zip(&mut highs) {
                *low = if cell < *low { cell } else { *low };
                *high = if cell > *high { cell } else { *high };
            }
        }
        // One step of the 255 is spare, so that rounding cannot overflow.
        let factors: Vec<f32> = lows.iter().zip(&highs).map(|(low, high)| 254.0 / (high - low)).collect();
        // Each column's zero is chosen so that its lowest number lands at -128, the lowest byte.
        let zeros: Vec<i8> =
            lows.iter().zip(&factors).map(|(low, factor)| (-128.0 - low * factor).ceil() as i8).collect();
        for (bytes, row) in bytes.chunks_mut(columns).zip(state.chunks(columns)) {
            for (((byte, cell), factor), zero) in bytes.iter_mut().zip(row).zip(&factors).zip(&zeros) {
                *byte = ((cell * factor + ROUNDER).to_bits() as i8).wrapping_add(*zero);
            }
        }
        (factors.iter().map(|factor| factor.recip()).collect(), zeros)
    }
}

/// Fills `bytes` with numbers around `zero`, and gives the scale of each row.
struct QuantizeRows<'a> {
    weights: &'a [f32],
    columns: usize,
    zero: u8,
    bytes: &'a mut [u8],
}

impl SimdOp for QuantizeRows<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(self, _isa: I) -> Self::Output {
        let Self { weights, columns, zero, bytes } = self;
        let mut scales = Vec::new();
        for (bytes, row) in bytes.chunks_mut(columns).zip(weights.chunks(columns)) {
            // Positive numbers have the order of their bits, which are quicker to compare.
            let mut largest = MIN_RANGE.to_bits();
            for weight in row {
                largest = largest.max(weight.abs().to_bits());
            }
            let factor = f32::from(zero - 1) / f32::from_bits(largest);
            for (byte, weight) in bytes.iter_mut().zip(row) {
                *byte = ((weight * factor + ROUNDER).to_bits() as u8).wrapping_add(zero);
            }
            scales.push(factor.recip());
        }
        scales
    }
}
