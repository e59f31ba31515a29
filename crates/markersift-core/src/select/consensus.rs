//! A consensus of five rankings, by reciprocal rank (Cormack et al. 2009): score = sum of 1 / (10 + place).
//!
//! The members err differently, so what several of them rank highly is seldom luck. The linear ones see
//! rank-normalised features, which no outlier can sway. Cost: that of the members.

use super::anova::{Anova, f_scores};
use super::eliminate::Step;
use super::rf_rfe::RfRfe;
use super::ridge_rfe::RidgeRfe;
use super::svm_rfe::SvmRfe;
use super::{Selection, Selector};
use crate::data::{Training, View};
use crate::kernels::{dense, level};
use crate::learn::first_max;
use crate::learn::forest::Forest;
use crate::linear::ScaledTable;
use crate::prepare::scale::Scaling;
use crate::{Context, Result};

const LISTED: usize = 50;
const DAMPING: f64 = 10.0;

/// The default method.
#[derive(Clone, Copy, Debug)]
pub struct Consensus {
    /// The forest of RF-RFE. Its balancing holds for every member.
    pub forest: Forest,
}

impl Selector for Consensus {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let (balanced, scaling, step) = (self.forest.balanced, Scaling::Rank, Step::Percent(20.0));
        let forest = RfRfe { forest: self.forest, step }.select(data, depth, context)?.ranking;
        let table = ScaledTable::new(data, scaling, context)?;
        let ranked = Training { x: View::new(&table.values), ..table.data.clone() };
        let members = [
            ("rf-rfe", forest),
            (
                "ridge-rfe",
                RidgeRfe { penalty: 100.0, balanced, scaling, step }
                    .select_scaled(&table, context)?
                    .ranking,
            ),
            (
                "svm-rfe",
                SvmRfe { cost: 1.0, balanced, scaling, step }
                    .select_scaled(&table, context)?
                    .ranking,
            ),
            ("mrmr", mrmr(&table, &f_scores(&ranked))),
            ("anova", Anova { one_against_rest: true }.select(&ranked, depth, context)?.ranking),
        ];
        let mut scores = vec![0.0; data.n_features()];
        for (place, &feature) in members.iter().flat_map(|(_, ranking)| ranking.iter().enumerate())
        {
            scores[feature] += 1.0 / (DAMPING + 1.0 + place as f64);
        }
        (0..scores.len()).filter(|&j| data.x.column(j).is_constant()).for_each(|j| scores[j] = 0.0);
        let members =
            members.map(|(name, ranking)| (name, ranking.into_iter().take(LISTED).collect()));
        Ok(Selection { members: members.into(), ..Selection::by_scores(scores, &f_scores(data)) })
    }
}

fn mrmr(table: &ScaledTable, relevance: &[f64]) -> Vec<usize> {
    let mut rest = Selection::by_scores(relevance.to_vec(), relevance).ranking;
    let (mut chosen, mut sums) = (Vec::new(), vec![1e-3; rest.len().min(1000)]);
    while chosen.len() < LISTED && !sums.is_empty() {
        let best = first_max(
            &sums.iter().zip(&rest).map(|(sum, &j)| relevance[j] / sum).collect::<Vec<_>>(),
        );
        sums.remove(best);
        let last: Vec<f64> = table.values.column(rest[best]).iter().map(|&v| v.into()).collect();
        chosen.push(rest.remove(best));
        for (sum, &j) in sums.iter_mut().zip(&rest) {
            *sum += dense::dot(level(), table.values.column(j), &last).abs() / last.len() as f64;
        }
    }
    [chosen, rest].concat()
}
