//! A consensus of five rankings, by reciprocal rank (Cormack, Clarke and Büttcher 2009): score = Σ 1 / (10 + place).
//!
//! The members err differently, so what several of them rank highly is seldom luck. The forest sees thresholds and
//! interactions, the F tests give each class its markers, ridge weighs correlated features together, and forward
//! selection passes over repeats. Ranks resist outliers, while plain values show a marker that is on in few samples.
//! Cost: that of the members, most of it the forest's.

use super::anova::{Anova, f_scores};
use super::eliminate::Step;
use super::rf_rfe::RfRfe;
use super::ridge_rfe::RidgeRfe;
use super::{Selection, Selector, forward};
use crate::data::{Training, View};
use crate::learn::forest::Forest;
use crate::linear::ScaledTable;
use crate::prepare::scale::Scaling;
use crate::{Context, Result};

/// Softens the lead of a member's first places.
const DAMPING: f64 = 10.0;
/// So many of each member's places are kept, to show which members chose a feature.
const LISTED: usize = 200;

/// The default method.
#[derive(Clone, Copy, Debug)]
pub struct Consensus {
    /// The forest of RF-RFE. Its balancing holds for every member.
    pub forest: Forest,
}

impl Selector for Consensus {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let (balanced, scaling, step) = (self.forest.balanced, Scaling::Rank, Step::Percent(20.0));
        // One after another, so that only one copy of the table is held at a time.
        let forest = RfRfe { forest: self.forest, step }.select(data, depth, context)?.ranking;
        let on_values = forward::rank(data, &Scaling::Standard.table(&data.x), balanced, context)?;
        let table = ScaledTable::new(data, scaling, context)?;
        let ranked = Training { x: View::new(&table.values), ..table.data.clone() };
        let ridge = RidgeRfe { penalty: data.n_rows() as f64, balanced, scaling, step };
        let members = [
            ("rf-rfe", forest),
            ("ridge-rfe", ridge.select_scaled(&table, context)?.ranking),
            ("forward", on_values),
            ("forward-ranks", forward::rank(&ranked, &table.values, balanced, context)?),
            ("anova", Anova { one_against_rest: true }.select(&ranked, depth, context)?.ranking),
        ];
        let mut scores = vec![0.0; data.n_features()];
        for (place, &feature) in members.iter().flat_map(|(_, ranking)| (1..).zip(ranking)) {
            scores[feature] += 1.0 / (DAMPING + f64::from(place));
        }
        (0..scores.len()).filter(|&j| data.x.column(j).is_constant()).for_each(|j| scores[j] = 0.0);
        let members =
            members.map(|(name, ranking)| (name, ranking[..ranking.len().min(LISTED)].to_vec()));
        Ok(Selection { members: members.into(), ..Selection::by_scores(scores, &f_scores(data)) })
    }
}
