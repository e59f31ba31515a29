//! Makes any method's ranking one whose every head can be compared within a sample.
//!
//! Reference features lead it. Without any, the method's best features are taken two at a time, as top-scoring pairs
//! are (Geman et al. 2004): the pair whose order within a sample best matches the residuals of the model without
//! features, max |Σ_i r_i sign(x_ia - x_ib)|. The classes take turns. Cost: n for each pair that is looked at.

use super::Selection;
use super::batches::residuals_within;
use crate::data::first_max;
use crate::target::Training;
use crate::transform::within::WithinSample;

/// A pair comes from so many of the best features that are left.
const WINDOW: usize = 40;

/// How many of the method's places make `depth` of them.
pub fn depth_for(within: WithinSample, depth: usize) -> usize {
    if within == WithinSample::Ranks { depth + WINDOW } else { depth }
}

/// Rearranges the first `depth` places of `selection`. A method's own size, or a class's own panel, would part the pairs.
pub fn arranged(
    selection: Selection,
    within: WithinSample,
    data: &Training,
    depth: usize,
) -> Selection {
    let mut selection = Selection { own_size: None, by_class: Vec::new(), ..selection };
    let leaders = match within {
        WithinSample::Ranks => {
            pairs(&selection.ranking[..depth], depth == data.n_candidates(), data)
        }
        WithinSample::Reference(count) => {
            selection.remarks.extend((0..count).map(|j| (j, "reference".into())));
            (0..count).collect()
        }
    };
    selection.lead_with(&leaders);
    selection
}

/// Pairs of the `best` features, for as long as those fill the window, or to their end if they `are_all`.
fn pairs(best: &[usize], are_all: bool, data: &Training) -> Vec<usize> {
    let (x, residuals) = (data.x.with_columns(best).to_matrix(), residuals_within(data));
    let matches = |a: usize, b: usize| -> Vec<f64> {
        let signs = || {
            x.column(a).iter().zip(x.column(b)).map(|(a, b)| f64::from(a > b) - f64::from(a < b))
        };
        residuals
            .iter()
            .map(|own| signs().zip(own).map(|(sign, residual)| sign * residual).sum::<f64>().abs())
            .collect()
    };
    let (mut window, mut open, mut waiting) = (Vec::new(), Vec::new(), 0..best.len());
    let mut chosen = Vec::new();
    loop {
        for new in waiting.by_ref().take(WINDOW - window.len()) {
            open.extend(window.iter().map(|&old| ([old, new], matches(old, new))));
            window.push(new);
        }
        if window.len() < if are_all { 2 } else { WINDOW } {
            return chosen;
        }
        let turn = chosen.len() / 2 % residuals.len();
        let pair = open[first_max(&open.iter().map(|(_, own)| own[turn]).collect::<Vec<_>>())].0;
        chosen.extend(pair.map(|place| best[place]));
        window.retain(|place| !pair.contains(place));
        open.retain(|(other, _)| other.iter().all(|place| !pair.contains(place)));
    }
}
