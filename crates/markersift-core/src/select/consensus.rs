//! A consensus of several rankings, by reciprocal rank (Cormack, Clarke and Büttcher 2009): score = Σ 1 / (10 + place).
//!
//! Members that err differently seldom agree by luck. Each ranks only the best features of one screen, so the cost is
//! mostly that of the screen.

use super::screen::{narrowed, order};
use super::{AnySelector, Selection, Selector};
use crate::target::Training;
use crate::{Context, Result};

/// Softens the lead of a member's first places.
const DAMPING: f64 = 10.0;
/// So many of each member's places count, and are kept to show which members chose a feature.
const LISTED: usize = 200;

/// Several selectors as one.
#[derive(Clone, Debug, PartialEq)]
pub struct Consensus(pub Vec<Member>);

/// A selector within a consensus.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its method.
    pub name: &'static str,
    /// Its ranking.
    pub selector: AnySelector,
    /// How many features it gets from the screen.
    pub width: usize,
}

impl Selector for Consensus {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let ranking = order(data, self.0.iter().map(|member| member.width).fold(depth, usize::max));
        let (mut scores, mut members) = (vec![0.0; data.n_features()], Vec::new());
        for Member { name, selector, width } in &self.0 {
            let select =
                |own: &Training| selector.select(own, depth.min(own.n_features()), context);
            let all = narrowed(data, &ranking, *width, select)?.ranking;
            let best: Vec<usize> =
                all.into_iter().take(LISTED).filter(|&j| !data.x.column(j).is_constant()).collect();
            for (place, &feature) in (1..).zip(&best) {
                scores[feature] += 1.0 / (DAMPING + f64::from(place));
            }
            members.push((*name, best));
        }
        // The sort is stable, so ties go by the screen.
        let mut leaders: Vec<usize> =
            ranking.iter().copied().filter(|&j| scores[j] > 0.0).collect();
        leaders.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let mut selection = Selection { ranking, scores, members, ..Selection::default() };
        selection.lead_with(&leaders);
        Ok(selection)
    }
}
