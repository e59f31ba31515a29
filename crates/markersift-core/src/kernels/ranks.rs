//! Each column's ranks, in one byte where that is enough, and their transposition into SIMD lanes.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::level;
use super::sort::sort_columns;
use crate::data::View;
use crate::{Context, Result};

/// Ranks stay below this one.
pub const RANK_LIMIT: u32 = 0xFFFF;
/// The widest vector, in bytes. Loads may run this far past a column.
const SLACK: usize = 64;

/// Each row's rank in each column. Equal values share a rank, and so do neighbours past 65,535 distinct values.
pub struct Ranks {
    bytes: Vec<u8>,
    n_rows: usize,
    /// A rank takes `1 << shift` bytes, least significant first.
    shift: usize,
}

impl Ranks {
    /// Ranks every column of `x`.
    pub fn new(x: &View, context: &Context) -> Result<Self> {
        const CHUNK: usize = 64;
        let (n_rows, limit) = (x.n_rows(), RANK_LIMIT as usize);
        let shift = usize::from(n_rows > 256);
        let stride = n_rows << shift;
        let mut bytes = vec![0; stride * x.n_columns() + SLACK];
        let chunks = bytes[..stride * x.n_columns()].par_chunks_mut(CHUNK * stride).enumerate();
        chunks.try_for_each(|(chunk, bytes)| {
            let first = chunk * CHUNK;
            sort_columns(level(), x, first..first + bytes.len() / stride, |column, cells| {
                let bytes = &mut bytes[(column - first) * stride..][..stride];
                let distinct =
                    if n_rows > limit { cells.chunk_by(|a, b| a.ties(*b)).count() } else { 0 };
                let (mut count, mut previous) = (0, cells[0]);
                for &cell in cells {
                    (count, previous) = (count + usize::from(!cell.ties(previous)), cell);
                    let rank = if distinct > limit { count * limit / distinct } else { count };
                    // With one byte a rank, the second write replaces the first.
                    bytes[(cell.row() << shift) + shift] = (rank >> 8) as u8;
                    bytes[cell.row() << shift] = rank as u8;
                }
            });
            context.check()
        })?;
        Ok(Self { bytes, n_rows, shift })
    }

    /// The rank of each row in one column.
    #[inline(always)]
    pub fn column(&self, column: u32) -> impl Fn(u32) -> u32 {
        let (pairs, shift, mask) = (self.bytes_from(column), self.shift, self.mask());
        move |row| {
            let pair = &pairs[(row as usize) << shift..][..2];
            u32::from(u16::from_le_bytes([pair[0], pair[1]])) & mask
        }
    }

    /// Whether look-ups are likely to miss every cache.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.bytes.len() > 1 << 24
    }

    /// Starts to fetch the ranks of `rows`, or the whole column if that is less, so that the waits for memory overlap.
    #[inline(always)]
    pub fn prefetch(&self, column: u32, rows: impl ExactSizeIterator<Item = u32>) {
        let (start, len) = (self.bytes_from(column).as_ptr(), self.n_rows << self.shift);
        if rows.len() * 64 < len {
            rows.for_each(|row| prefetch(start.wrapping_add((row as usize) << self.shift)));
        } else {
            (0..len + 63).step_by(64).for_each(|byte| prefetch(start.wrapping_add(byte)));
        }
    }

    #[inline(always)]
    fn bytes_from(&self, column: u32) -> &[u8] {
        &self.bytes[column as usize * (self.n_rows << self.shift)..]
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (1 << (8 << self.shift)) - 1
    }

    /// The number of 32-bit words in a column.
    #[inline(always)]
    pub fn n_words(&self) -> usize {
        (self.n_rows << self.shift).div_ceil(4)
    }

    /// Fills `words` so that each lane holds one of `columns`. Its length is [`Self::n_words`], rounded up to lanes.
    #[inline(always)]
    pub fn transpose<S: Simd>(&self, simd: S, columns: &[u32; 16], words: &mut [S::u32s]) {
        let lanes = S::u32s::LEN;
        for (block, words) in words.chunks_exact_mut(lanes).enumerate() {
            let mut rows = [S::u32s::splat(simd, 0); 16];
            for lane in 0..lanes {
                let bytes = &self.bytes_from(columns[lane])[4 * lanes * block..][..4 * lanes];
                rows[lane] = S::u8s::from_slice(simd, bytes).bitcast();
            }
            // As many perfect shuffles as a lane's number has bits transpose a square.
            for _ in 0..lanes.ilog2() {
                let before = rows;
                for pair in 0..lanes / 2 {
                    (rows[2 * pair], rows[2 * pair + 1]) =
                        before[pair].interleave(before[pair + lanes / 2]);
                }
            }
            words.copy_from_slice(&rows[..lanes]);
        }
    }

    /// Each lane's rank of `row`, from transposed `words`.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, words: &[S::u32s], row: u32) -> S::u32s {
        let byte = row << self.shift;
        (words[byte as usize / 4] >> (byte % 4 * 8)) & self.mask()
    }
}

#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables, reason = "only x86 has a stable prefetch")]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
