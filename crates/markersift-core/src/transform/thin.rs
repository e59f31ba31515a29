//! Binomial thinning: each read is kept with the same chance, which gives the counts of a shallower run.

use crate::random::Seed;

/// Above this variance, the binomial is taken as normal.
const NEARLY_NORMAL: f64 = 25.0;

/// How many of `count` reads are left when each stays with the chance `share`. With a share above 1 they are scaled up
/// and stay whole, since a fraction would tell the shallow samples from the rest.
pub fn thin(count: f64, share: f64, seed: Seed) -> f64 {
    let mut rng = seed.rng();
    if share >= 1.0 {
        return (count * share + rng.unit()).floor();
    }
    // A fraction of a read is a read with that chance.
    let reads = (count + rng.unit()).floor();
    let variance = reads * share * (1.0 - share);
    if variance > NEARLY_NORMAL {
        (reads * share + variance.sqrt() * rng.normal()).round().clamp(0.0, reads)
    } else if share > 0.5 {
        reads - binomial_quantile(reads, 1.0 - share, rng.unit())
    } else {
        binomial_quantile(reads, share, rng.unit())
    }
}

/// For a `chance` of at most a half, and few expected successes.
fn binomial_quantile(trials: f64, chance: f64, mut level: f64) -> f64 {
    let (mut successes, mut mass) = (0.0, libm::exp(trials * libm::log1p(-chance)));
    while level > mass && mass > 0.0 && successes < trials {
        level -= mass;
        mass *= (trials - successes) / (successes + 1.0) * chance / (1.0 - chance);
        successes += 1.0;
    }
    successes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::mean;

    #[test]
    fn thinned_counts_have_the_binomial_mean_and_variance() {
        for (count, share) in [(1.0, 0.3), (7.0, 0.8), (90.0, 0.4), (5000.0, 0.999), (5000.0, 0.2)]
        {
            let draws = || (0..20_000).map(|draw| thin(count, share, Seed(1).child(draw)));
            let (centre, variance) = (count * share, count * share * (1.0 - share));
            assert!((mean(draws()) - centre).abs() < 0.03 * f64::sqrt(variance), "{count}");
            assert!(
                (mean(draws().map(|draw| (draw - centre).powi(2))) / variance - 1.0).abs() < 0.04,
                "{count}"
            );
        }
    }
}
