//! A consensus of several rankings, by reciprocal rank (Cormack, Clarke and Büttcher 2009): score = Σ 1 / (10 + place).
//!
//! Members that err differently seldom agree by luck. Cost: that of the members.

use super::anova::f_scores;
use super::any::on_scale;
use super::{AnySelector, Selection, Selector};
use crate::target::Training;
use crate::{Context, Result};

/// Softens the lead of a member's first places.
const DAMPING: f64 = 10.0;
/// So many of each member's places are kept, to show which members chose a feature.
const LISTED: usize = 200;

/// Selectors, each with its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Consensus(pub Vec<(&'static str, AnySelector)>);

impl Selector for Consensus {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let (mut scores, mut members) = (vec![0.0; data.n_features()], Vec::new());
        for ((name, _), mut ranking) in self.0.iter().zip(self.rankings(data, depth, context)?) {
            for (place, &feature) in (1..).zip(&ranking) {
                scores[feature] += 1.0 / (DAMPING + f64::from(place));
            }
            ranking.truncate(LISTED);
            ranking.shrink_to_fit();
            members.push((*name, ranking));
        }
        (0..scores.len()).filter(|&j| data.x.column(j).is_constant()).for_each(|j| scores[j] = 0.0);
        Ok(Selection { members, ..Selection::by_scores(scores, &f_scores(data)) })
    }
}

impl Consensus {
    /// Each member's ranking. Members on one scale share its copy of the table, and only one copy is held at a time.
    fn rankings(
        &self,
        data: &Training,
        depth: usize,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let mut rankings = vec![Vec::new(); self.0.len()];
        let mut waiting: Vec<_> =
            self.0.iter().map(|(_, member)| member).zip(&mut rankings).collect();
        while let Some(scaling) = waiting.first().map(|(member, _)| member.scaling) {
            on_scale(data, scaling, |data| {
                for (member, ranking) in
                    waiting.extract_if(.., |(member, _)| member.scaling == scaling)
                {
                    *ranking = member.inner.select(data, depth, context)?.ranking;
                }
                Ok(())
            })?;
        }
        Ok(rankings)
    }
}
