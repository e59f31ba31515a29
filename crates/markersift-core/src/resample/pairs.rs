//! Pairs of folds. What is learned without both folds of a pair may tune either of them, on the other's rows.

/// Pairs of `count` folds in which each has about `partners`, and at least one: the first rounds of a tournament.
pub fn pairs_of_folds(count: usize, partners: usize) -> Vec<[usize; 2]> {
    // With an odd number, one fold sits out in each round. With an even one, it meets the last.
    let odd = count - 1 + count % 2;
    let round =
        |[first, second]: [usize; 2]| (first + if second == odd { first } else { second }) % odd;
    let all = (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second]));
    all.filter(|&pair| round(pair) < partners + count % 2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fold_has_its_partners() {
        for (count, partners) in [(10, 1), (10, 7), (10, 9), (9, 1), (13, 5)] {
            let pairs = pairs_of_folds(count, partners);
            let met = |fold: usize| pairs.iter().filter(|pair| pair.contains(&fold)).count();
            assert!(
                (0..count).all(|fold| (partners..=partners + count % 2).contains(&met(fold))),
                "{count} {partners}"
            );
        }
    }
}
