//! The canonical order of samples and features, and a digest that ignores any other.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::data::View;
use crate::random::Seed;

/// A key that puts `s2` before `s10`.
pub fn natural(id: &str) -> (String, usize, String) {
    (id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), id.len(), id.to_owned())
}

/// Orders by a seeded hash of the name, which favours no position. Only features of one name are told apart by value.
pub fn sort_features(columns: &mut [usize], names: &[String], view: &View, seed: Seed) {
    let hashes: Vec<u64> = names.iter().map(|name| seed.named(name).0).collect();
    let bits = |j: usize| view.column(j).measured().map(canonical_bits);
    columns.sort_unstable_by(|&a, &b| {
        hashes[a].cmp(&hashes[b]).then_with(|| bits(a).cmp(bits(b))).then(a.cmp(&b))
    });
}

fn canonical_bits(value: f32) -> u32 {
    if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() }
}

/// The sum of a hash of each feature and of each sample.
pub fn digest(view: &View, names: &[String], ids: &[&str], y: &[u8]) -> String {
    let mut bytes = vec![[0; 4]; view.n_rows()];
    let features = names.iter().enumerate().map(|(j, name)| {
        bytes
            .iter_mut()
            .zip(view.column(j).measured())
            .for_each(|(bytes, v)| *bytes = canonical_bits(v).to_le_bytes());
        xxh3_64_with_seed(bytes.as_flattened(), Seed(0).named(name).0)
    });
    let samples = ids.iter().zip(y).map(|(id, &class)| Seed(1 + u64::from(class)).named(id).0);
    format!("{:016x}", features.chain(samples).fold(0, u64::wrapping_add))
}
