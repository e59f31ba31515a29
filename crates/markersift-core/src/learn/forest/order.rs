//! Each node's own random order of the features. Its candidates are the first surviving features in that order,
//! so dropping a feature touches only the nodes that had it as a candidate.

use crate::random::Seed;

const GONE: u32 = u32::MAX;

/// The features that a forest started with, in slots that a seed can shuffle in constant time, both ways.
#[derive(Clone, Debug)]
pub struct Pool {
    /// A power of two of slots: the features in ascending order, then empty ones.
    slots: Vec<u32>,
    features: Vec<usize>,
    n_alive: usize,
    /// A slot's number splits into a low and a high half of so many bits.
    bits: [u32; 2],
}

impl Pool {
    /// Takes `features` in ascending order.
    pub fn new(features: &[usize]) -> Self {
        // Fewer than 32 slots give the shuffle too few bits to be fair.
        let len = features.len().next_power_of_two().max(32);
        let mut slots: Vec<u32> = features.iter().map(|&feature| feature as u32).collect();
        slots.resize(len, GONE);
        let bits = [len.ilog2().div_ceil(2), len.ilog2() / 2];
        Self { slots, features: features.to_vec(), n_alive: features.len(), bits }
    }

    /// How many features the pool started with.
    pub fn n_started(&self) -> usize {
        self.features.len()
    }

    /// How many features survive.
    pub fn n_alive(&self) -> usize {
        self.n_alive
    }

    /// Drops a surviving feature, and returns its slot.
    pub fn remove(&mut self, feature: usize) -> u32 {
        let slot = self.features.partition_point(|&other| other < feature);
        self.slots[slot] = GONE;
        self.n_alive -= 1;
        slot as u32
    }

    /// The feature at `place` in the order of `seed`, if it survives.
    #[inline]
    pub fn feature_at(&self, seed: Seed, place: u32) -> Option<u32> {
        Some(self.slots[self.slot_at(seed, place) as usize]).filter(|&feature| feature != GONE)
    }

    /// Fills `features` and their `places` with the survivors from place `from` on. Returns the place after them.
    #[inline]
    pub fn draw(&self, seed: Seed, from: u32, features: &mut [u32], places: &mut [u32]) -> u32 {
        let (mut place, mut found) = (from, 0);
        while found < features.len() {
            // Writing every slot and stepping past the survivors avoids a branch that nothing can predict.
            let feature = self.slots[self.slot_at(seed, place) as usize];
            (features[found], places[found]) = (feature, place);
            found += usize::from(feature != GONE);
            place += 1;
        }
        place
    }

    #[inline]
    fn slot_at(&self, seed: Seed, place: u32) -> u32 {
        self.feistel([seed.0, seed.0.rotate_left(16), seed.0.rotate_left(32)], place)
    }

    /// The place of `slot` in the order of `seed`.
    #[inline]
    pub fn place_of(&self, seed: Seed, slot: u32) -> u32 {
        self.feistel([seed.0.rotate_left(32), seed.0.rotate_left(16), seed.0], slot)
    }

    /// Three Feistel rounds of a multiply-shift hash: a bijection that the reversed keys undo.
    #[inline]
    fn feistel(&self, keys: [u64; 3], number: u32) -> u32 {
        let hash = |key: u64, half: u32, bits: u32| {
            (key.wrapping_mul(u64::from(half) + 257) >> (64 - bits)) as u32
        };
        let [low_bits, high_bits] = self.bits;
        let (mut low, mut high) = (number & ((1 << low_bits) - 1), number >> low_bits);
        high ^= hash(keys[0], low, high_bits);
        low ^= hash(keys[1], high, low_bits);
        high ^= hash(keys[2], low, high_bits);
        high << low_bits | low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn place_of_undoes_the_shuffle() {
        for size in [1, 16, 17, 500, 5000] {
            let pool = Pool::new(&(0..size).collect::<Vec<_>>());
            let seed = Seed(7).child(size);
            assert!(
                (0..pool.slots.len() as u32)
                    .all(|place| pool.place_of(seed, pool.slot_at(seed, place)) == place)
            );
        }
    }

    #[test]
    fn every_feature_is_drawn_equally_often() {
        for (size, count) in [(2, 1), (3, 1), (5, 2), (9, 3), (20, 4), (70, 8)] {
            let pool = Pool::new(&(0..size).collect::<Vec<_>>());
            let (mut times, nodes) = (vec![0.0; size], 100_000);
            let (mut features, mut places) = (vec![0; count], vec![0; count]);
            for node in 0..nodes {
                pool.draw(Seed(1).child(node), 0, &mut features, &mut places);
                features.iter().for_each(|&feature| times[feature as usize] += 1.0);
            }
            let expected = (nodes * count) as f64 / size as f64;
            assert!(times.iter().all(|t| (t / expected - 1.0).abs() < 0.04), "{size}: {times:?}");
        }
    }
}
