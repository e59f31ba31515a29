//! Columns that the label was made from: a copy of it, or a number that was cut into its classes.

use crate::data::Column;
use crate::message;
use crate::message::{Note, option};

use crate::target::Classes;

/// For the `names` of any copies that stay, being like the other features or having been asked for.
pub fn warning(names: String) -> Option<Note> {
    (!names.is_empty()).then(|| {
        Note::Warning(message![
            "A possible leak: the outcome alone settles the value of {names}, or nearly. If that is a copy of the label, set it aside with ",
            option("ignore"),
            "."
        ])
    })
}

/// Whether a feature has one value in each class, and not the same in all.
pub fn follows_class(column: Column, y: &Classes) -> bool {
    let (mut of_class, mut count) = ([f32::NAN; 256], 0);
    let is_settled =
        column.measured().zip(y.of_row.iter()).filter(|(value, _)| !value.is_nan()).all(
            |(value, &class)| {
                count += 1;
                let before = std::mem::replace(&mut of_class[usize::from(class)], value);
                before.is_nan() || before == value
            },
        );
    // With few samples a class, a genotype can do that by chance.
    is_settled
        && count >= 4 * y.count
        && of_class.iter().any(|&value| (value - of_class[0]).abs() > 0.0)
}

/// Whether the classes are consecutive stretches of a column.
pub fn separates(column: Column, y: &Classes) -> bool {
    stretches(column, y).is_some()
}

/// Whether such a column is what was cut into the classes, and no marker. `is_foreign` says that its name or its scale
/// speaks for that. Otherwise its shape does: a perfect marker has a valley between its classes, while a number that
/// was cut is as dense at the cut as beside it.
pub fn is_cut(column: Column, y: &Classes, is_foreign: bool) -> bool {
    let Some(stretches) = stretches(column, y) else { return false };
    let deepest_valley =
        stretches.windows(2).map(|pair| valley(&pair[0], &pair[1])).fold(0.0, f64::max);
    match stretches.iter().map(Vec::len).min().unwrap_or(0) {
        4.. if is_foreign => true,
        20.. => deepest_valley < 1.4,
        // With fewer, a marker that just parts the classes often has no valley either.
        _ => false,
    }
}

/// Each class's values in ascending order, lowest class first, unless any two overlap.
fn stretches(column: Column, y: &Classes) -> Option<Vec<Vec<f64>>> {
    let rows = || column.measured().zip(y.of_row.iter()).filter(|(value, _)| !value.is_nan());
    // Most columns overlap within their first rows.
    let mut ranges = vec![(f32::MAX, f32::MIN); y.count];
    for (value, &class) in rows() {
        let own = &mut ranges[usize::from(class)];
        if value < own.0 || value > own.1 {
            *own = (own.0.min(value), own.1.max(value));
            let own = *own;
            (ranges.iter().filter(|other| other.0 <= own.1 && own.0 <= other.1).count() == 1)
                .then_some(())?;
        }
    }
    let mut classes = vec![Vec::new(); y.count];
    rows().for_each(|(value, &class)| classes[usize::from(class)].push(f64::from(value)));
    classes.iter_mut().for_each(|values| values.sort_unstable_by(f64::total_cmp));
    classes.iter().all(|values| !values.is_empty()).then_some(())?;
    classes.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Some(classes)
}

/// How many times wider some rows about the boundary lie than as many rows on either side of them.
fn valley(below: &[f64], above: &[f64]) -> f64 {
    let reach = below.len().min(above.len()) / 4;
    let (down, up) = (
        |steps: usize| below[below.len() - 1 - steps * reach],
        |steps: usize| above[steps * reach],
    );
    (up(1) - down(1)) / ((down(1) - down(3)) * (up(3) - up(1))).sqrt()
}
