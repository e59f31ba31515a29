//! Recursive feature elimination (Guyon et al. 2002): fit, drop the least important features, and fit again.
//!
//! The ranking is the order of elimination, reversed. Cost: a fit for each step of the schedule.

use std::fmt;
use std::str::FromStr;

use super::Selection;
use super::anova::f_scores;
use crate::target::Training;
use crate::{Context, Result};

/// How many features each step drops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A fifth of what remains down to 50 features, then one at a time.
    Auto,
    /// This many.
    Count(usize),
    /// This percentage of what remains, rounded down, and at least one.
    Percent(f64),
}

impl Step {
    const SINGLE_STEPS_FROM: usize = 50;

    /// How many features the step from `size` leaves. Every schedule passes through one feature.
    pub fn next_size(self, size: usize) -> usize {
        let dropped = match self {
            Self::Auto => (size / 5).min(size.saturating_sub(Self::SINGLE_STEPS_FROM)),
            Self::Count(count) => count,
            Self::Percent(percent) => (size as f64 * percent / 100.0) as usize,
        };
        size.saturating_sub(dropped.max(1)).max(usize::from(size > 1))
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let step = match text.strip_suffix('%') {
            _ if text == "auto" => Some(Self::Auto),
            Some(percent) => {
                percent.trim().parse().ok().filter(|p| *p > 0.0 && *p < 100.0).map(Self::Percent)
            }
            None => text.parse().ok().filter(|&count| count > 0).map(Self::Count),
        };
        step.ok_or_else(|| "use a count such as 1, a percentage such as 20%, or auto".into())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => write!(f, "auto"),
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl serde::Serialize for Step {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A model that can be fitted again and again, to ever fewer features.
pub trait Ranker {
    /// Fits to the features `alive`, which ascend, and returns the importance of each.
    /// `dropped` have left since the last call; it is empty in the first.
    fn importances(
        &mut self,
        alive: &[usize],
        dropped: &[usize],
        context: &Context,
    ) -> Result<Vec<f64>>;
}

/// Runs the elimination on the features of `data` that vary, with their F statistics for ties.
pub fn eliminate_varying(
    ranker: &mut impl Ranker,
    data: &Training,
    step: Step,
    context: &Context,
) -> Result<Selection> {
    eliminate(
        ranker,
        &f_scores(data),
        |feature| data.x.column(feature).is_constant(),
        step,
        context,
    )
}

/// Runs the elimination. Ties go to the higher `second` score, and then to the lower index.
///
/// `constant` features are never fitted, and rank last. A feature's score is its importance when it was dropped.
pub fn eliminate(
    ranker: &mut impl Ranker,
    second: &[f64],
    constant: impl Fn(usize) -> bool,
    step: Step,
    context: &Context,
) -> Result<Selection> {
    let (mut worst_first, mut alive): (Vec<usize>, Vec<usize>) =
        (0..second.len()).partition(|&j| constant(j));
    worst_first.reverse();
    let mut scores = vec![0.0; second.len()];
    let mut dropped = Vec::new();
    while !alive.is_empty() {
        context.check()?;
        let importances = ranker.importances(&alive, &dropped, context)?;
        let count = alive.len() - step.next_size(alive.len());
        let mut places = least(&importances, count, |a, b| {
            second[alive[a]].total_cmp(&second[alive[b]]).then(b.cmp(&a))
        });
        dropped = places.iter().map(|&place| alive[place]).collect();
        places.iter().for_each(|&place| scores[alive[place]] = importances[place]);
        worst_first.extend(&dropped);
        places.sort_unstable();
        remove_places(&mut alive, &places);
    }
    worst_first.reverse();
    Ok(Selection { ranking: worst_first, scores, ..Selection::default() })
}

/// The places of the `count` least `values`, least first.
fn least(
    values: &[f64],
    count: usize,
    on_tie: impl Fn(usize, usize) -> std::cmp::Ordering,
) -> Vec<usize> {
    let order =
        |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]).then_with(|| on_tie(*a, *b));
    if count == 1 {
        // The one-at-a-time schedule comes here once a feature, so it gets a plain pass.
        let lowest = values.iter().copied().fold(f64::INFINITY, f64::min);
        return (0..values.len())
            .filter(|&place| values[place] == lowest)
            .min_by(order)
            .into_iter()
            .collect();
    }
    let mut places: Vec<usize> = (0..values.len()).collect();
    places.select_nth_unstable_by(count - 1, order);
    places.truncate(count);
    places.sort_unstable_by(order);
    places
}

/// Removes the items at `places`, which ascend.
fn remove_places(items: &mut Vec<usize>, places: &[usize]) {
    for (removed, &place) in places.iter().enumerate() {
        let end = places.get(removed + 1).copied().unwrap_or(items.len());
        items.copy_within(place + 1..end, place - removed);
    }
    items.truncate(items.len() - places.len());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(step: &str, from: usize) -> Vec<usize> {
        let step: Step = step.parse().unwrap();
        std::iter::successors(Some(from), |&size| {
            Some(step.next_size(size)).filter(|&next| next > 0)
        })
        .collect()
    }

    #[test]
    fn schedules_end_on_one_feature() {
        assert_eq!(sizes("3", 9), [9, 6, 3, 1]);
        assert_eq!(sizes("50%", 9), [9, 5, 3, 2, 1]);
        assert_eq!(sizes("auto", 100)[..7], [100, 80, 64, 52, 50, 49, 48]);
        assert!(["0", "100%", "0.2", "some"].iter().all(|text| text.parse::<Step>().is_err()));
    }

    struct Fixed(Vec<f64>);

    impl Ranker for Fixed {
        fn importances(&mut self, alive: &[usize], _: &[usize], _: &Context) -> Result<Vec<f64>> {
            Ok(alive.iter().map(|&j| self.0[j]).collect())
        }
    }

    #[test]
    fn ties_go_to_the_second_score_and_constants_last() {
        for step in [Step::Count(1), Step::Count(3)] {
            let mut ranker = Fixed(vec![0.0, 0.0, 5.0, 0.0, -1.0, 0.0]);
            let second = [0.0, 1.0, 0.0, 2.0, 9.0, 1.0];
            let selection =
                eliminate(&mut ranker, &second, |j| j == 0, step, &Context::new(0)).unwrap();
            assert_eq!(selection.ranking, [2, 3, 1, 5, 4, 0]);
        }
    }
}
