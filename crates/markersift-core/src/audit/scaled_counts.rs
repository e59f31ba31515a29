//! Sparse counts that were divided by their totals, as counts per million are. Their zeros still show each sample's
//! depth, and they can no longer be thinned.

use crate::data::{View, mean};
use crate::message;
use crate::message::setting;
use crate::schema::{AutoYesNo, Protocol};
use crate::study::Study;
use crate::transform::depth::DepthGap;
use crate::{Error, Result};

/// So many features are looked at.
const SAMPLED: usize = 2000;
/// A lesser ratio of depth moves no score.
const MIN_RATIO: f64 = 1.5;

/// What undoes no logarithm, log(1 + x) and log2(1 + x).
const SCALES: [fn(f64) -> f64; 3] = [|value| value, libm::expm1, |value| libm::exp2(value) - 1.0];

/// Refuses them if the depth differs by class, unless the user has vouched for the values.
pub fn check(study: &Study, table: usize, protocol: &Protocol) -> Result<()> {
    if protocol.counts != AutoYesNo::Auto || study.recipes[table].are_counts {
        return Ok(());
    }
    let candidates = study.candidates_of(table);
    let x = study.table().with_columns(&candidates[..candidates.len().min(SAMPLED)]);
    let gap = log_depths(&x).and_then(|logs| DepthGap::find(&logs, study.y.strata()));
    let Some(DepthGap { deep, shallow, ratio }) = gap.filter(|gap| gap.ratio >= MIN_RATIO) else {
        return Ok(());
    };
    let [deep, shallow] = [deep, shallow].map(|class| &study.label.classes[usize::from(class)]);
    Err(Error::Data(message![
        "the values look like scaled counts, and \"{deep}\" has {ratio:.1} times the depth of \"{shallow}\", so its fewer zeros would \
         pass for markers. Give the raw counts, which can be thinned to a common depth; ",
        setting("counts", "no"),
        " uses the values as they are"
    ]))
}

/// If each sample has zeros, and its two least other values are those of one read and of two, the first tells its depth.
fn log_depths(x: &View) -> Option<Vec<f64>> {
    let (mut least, mut has_zero) = (vec![[f32::MAX; 2]; x.n_rows()], vec![false; x.n_rows()]);
    for j in 0..x.n_columns() {
        for (row, value) in x.column(j).measured().enumerate() {
            let [first, second] = least[row];
            has_zero[row] |= value == 0.0;
            if value > 0.0 && value != first {
                least[row] = [first.min(value), second.min(first.max(value))];
            }
        }
    }
    let depths_on = |unlogged: &fn(f64) -> f64| {
        let reads = || least.iter().map(|values| values.map(|value| unlogged(value.into())));
        let are_reads = reads()
            .zip(&has_zero)
            .map(|([one, two], &has_zero)| has_zero && (two / one - 2.0).abs() < 0.03);
        (mean(are_reads.map(f64::from)) > 0.8)
            .then(|| reads().map(|[one, _]| -libm::log(one.min(1e30))).collect())
    };
    SCALES.iter().find_map(depths_on)
}
