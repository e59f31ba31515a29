//! Values that nearly all lie higher in one class, on a scale where no size factor can take that out.

use crate::data::mean;
use crate::message;
use crate::message::setting;
use crate::schema::{AutoYesNo, Protocol};
use crate::study::Study;
use crate::transform::impute::impute;
use crate::transform::scale::Scaling;
use crate::{Error, Result};

/// All of a small panel may well rise with a disease.
const MIN_FEATURES: usize = 100;
/// So many features and samples are looked at.
const SAMPLED: usize = 400;

/// Refuses them, unless the user has vouched for the values or has named the batches, which are then reported.
pub fn check(study: &Study, table: usize, protocol: &Protocol) -> Result<()> {
    let (data, recipe) = (study.data().of_table(table), study.recipes[table]);
    let is_settled =
        protocol.counts != AutoYesNo::Auto || study.batches.is_some() || protocol.portable;
    if is_settled || recipe.are_counts || recipe.are_amounts || data.n_features() < MIN_FEATURES {
        return Ok(());
    }
    let rows: Vec<usize> =
        (0..data.n_rows()).step_by(data.n_rows().div_ceil(5 * SAMPLED)).collect();
    let features: Vec<usize> = (0..data.n_features().min(SAMPLED)).collect();
    let data = impute(&data.with_features(&features), &rows).with_rows(&rows);
    let (scores, y) = (Scaling::Rank.table(&data.x), data.y.strata());
    let column =
        |j: usize| scores.column(j).iter().map(|&score| f64::from(score)).collect::<Vec<_>>();
    let levels: Vec<f64> = (0..rows.len())
        .map(|row| mean(features.iter().map(|&j| f64::from(scores.column(j)[row]))))
        .collect();

    let (means, sizes) = (y.means(&levels), y.sizes());
    let mut classes: Vec<usize> = y.present().into_iter().map(usize::from).collect();
    classes.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
    let [low, .., high] = classes[..] else { return Ok(()) };
    let variance = mean(y.centred(&levels).into_iter().map(|level| level * level));
    let error = (variance / sizes[low] as f64 + variance / sizes[high] as f64).sqrt();
    let by_class = features.iter().map(|&j| y.means(&column(j)));
    let share = mean(by_class.map(|means| f64::from(means[high] > means[low])));
    if share < 0.9 || means[high] - means[low] < 5.0 * error {
        return Ok(());
    }
    let (low, high, share) = (&study.label.classes[low], &study.label.classes[high], 100.0 * share);
    Err(Error::Data(message![
        "{share:.0}% of the features are higher in \"{high}\" than in \"{low}\", as when more was loaded or sequenced, and any of them \
         would pass for a marker. Give the values before any logarithm or subtraction, or normalise them; if the rise is real, ",
        setting("counts", "no"),
        " uses the values as they are"
    ]))
}
