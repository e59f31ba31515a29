//! Seeds derived from position, and the few draws that the algorithms need.
//!
//! The draws are written here because `rand` may change its sampled values between versions.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};

/// A seed that names a place in a run, such as a repeat, a fold, a tree or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the `index`th part of this one. Its bits are uniform, so it also serves as a hash.
    #[inline]
    pub fn child(self, index: usize) -> Self {
        let spread = (index as u64).wrapping_mul(0xD1B5_4A32_D192_ED03);
        Self(Self(self.0 ^ spread).rng().0.next_u64())
    }

    /// The seed of the part called `name`.
    pub fn named(self, name: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), self.0))
    }

    /// A stream of draws.
    #[inline]
    pub fn rng(self) -> Rng {
        Rng(SplitMix64::seed_from_u64(self.0))
    }
}

/// A stream of random draws that is the same on every machine.
#[derive(Clone, Debug)]
pub struct Rng(SplitMix64);

impl Rng {
    /// Uniform in `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Uniform in `[0, 1)`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.unit())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.unit())
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Keeps a random `count` of `items`, or all if they are fewer, in random order.
    pub fn keep<T>(&mut self, items: &mut Vec<T>, count: usize) {
        for place in 0..items.len().min(count) {
            let other = place + self.below(items.len() - place);
            items.swap(place, other);
        }
        items.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_are_pinned() {
        // The first output of SplitMix64 from seed 0, as in its reference implementation.
        assert_eq!(Seed(0).child(0), Seed(0xE220_A839_7B1D_CDAF));
        assert_eq!(Seed(0).rng().below(1000), 883);
    }
}
