//! A consensus of several rankings, by reciprocal rank (Cormack, Clarke and Büttcher 2009): score = Σ 1 / (10 + place).
//!
//! Members that err differently seldom agree by luck. Each ranks only the best features of one screen, so the cost is
//! mostly that of the screen.

use super::screen::{Screened, order};
use super::{Selection, Selector};
use crate::target::Training;
use crate::{Context, Result};

/// Softens the lead of a member's first places.
const DAMPING: f64 = 10.0;
/// So many of each member's places count, and are kept to show which members chose a feature.
const LISTED: usize = 200;

/// Selectors, each with its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Consensus(pub Vec<(&'static str, Screened)>);

impl Selector for Consensus {
    fn select(&self, data: &Training, depth: usize, context: &Context) -> Result<Selection> {
        let ranking =
            order(data, self.0.iter().map(|(_, member)| member.width).fold(depth, usize::max));
        let (mut scores, mut members) = (vec![0.0; data.n_features()], Vec::new());
        for (name, member) in &self.0 {
            let all = member.select_from(data, &ranking, depth, context)?.ranking;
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
