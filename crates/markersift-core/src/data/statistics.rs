//! Plain summaries of some numbers.

/// The mean, or 0 of nothing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The value that the `share` of the others lie below, or 0 of nothing.
pub fn quantile_of(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

/// The middle value, or of two the greater.
pub fn median_of(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile_of(values, 0.5)
}

/// What a chi-squared variable exceeds once in a hundred, by Wilson and Hilferty's formula.
pub fn rare_chi_squared(freedom: usize) -> f64 {
    chi_squared_at(freedom as f64, 2.326)
}

/// The same, as rarely as a normal variable exceeds `z`.
pub fn chi_squared_at(freedom: f64, z: f64) -> f64 {
    let spread = 2.0 / (9.0 * freedom);
    freedom * (1.0 - spread + z * spread.sqrt()).powi(3)
}

/// Pearson's correlation, or 0 if a side is constant.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let (first, second) =
        (mean(pairs.clone().map(|(a, _)| a)), mean(pairs.clone().map(|(_, b)| b)));
    let centred = || pairs.clone().map(|(a, b)| (a - first, b - second));
    let (left, right) = (mean(centred().map(|(a, _)| a * a)), mean(centred().map(|(_, b)| b * b)));
    // A constant's deviations from its own mean are rounding errors.
    let varies = left > 1e-24 * first * first && right > 1e-24 * second * second;
    if varies { mean(centred().map(|(a, b)| a * b)) / (left.sqrt() * right.sqrt()) } else { 0.0 }
}
