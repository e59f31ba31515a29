//! What a selector finds, and the panels that can be cut from it. A panel is a list of features, best first.

use std::collections::{BTreeMap, HashMap};

use crate::learn::one_vs_rest::ClassProblem;
use crate::resample::Resampling;

/// A full ranking, and what else the method has to say of the features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Every feature once, best first.
    pub ranking: Vec<usize>,
    /// The method's own finite score of each feature, by feature index. A constant feature scores 0.
    pub scores: Vec<f64>,
    /// How many features the method itself chooses, if it does. They lead the ranking.
    pub own_size: Option<usize>,
    /// Whether a choice of none stands. Otherwise the panel takes the best feature.
    pub may_be_empty: bool,
    /// A few words on some features, such as "confirmed", for the panel's table.
    pub remarks: BTreeMap<usize, String>,
    /// Each class's own ranking, if the method sets each against the rest.
    pub by_class: Vec<ClassRanking>,
    /// If the method is a consensus: the name and the best features of each method within it.
    pub members: Vec<(&'static str, Vec<usize>)>,
}

/// The ranking for one class against the rest. Two classes have one, that of the second.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassRanking {
    /// The class.
    pub class: u8,
    /// Its best features: as many as the depth, or as `own_size` if that is more.
    pub ranking: Vec<usize>,
    /// The score of each of those.
    pub scores: Vec<f64>,
    /// How many of them the method itself chooses, if it does.
    pub own_size: Option<usize>,
    /// The rows that they were ranked on.
    pub resampling: Resampling,
}

/// How many features a panel takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// So many in all.
    Total(usize),
    /// So many from each class's ranking.
    PerClass(usize),
    /// As many as the method chose, and at least one unless that may be none.
    Own,
}

/// The score on held-out rows of a ranking's first features, for several numbers of them.
#[derive(Clone, Debug, PartialEq)]
pub struct SizeScores {
    /// The numbers, ascending.
    pub sizes: Vec<usize>,
    /// The score at each.
    pub scores: Vec<f64>,
}

impl Selection {
    /// Ranks by `scores`, highest first. Ties go to the higher `second` score, and then to the lower index.
    pub fn by_scores(scores: Vec<f64>, second: &[f64]) -> Self {
        let mut ranking: Vec<usize> = (0..scores.len()).collect();
        ranking.sort_unstable_by(|&a, &b| {
            scores[b].total_cmp(&scores[a]).then(second[b].total_cmp(&second[a])).then(a.cmp(&b))
        });
        Self { ranking, scores, ..Self::default() }
    }

    /// Moves `leaders` to the front of the ranking. The others keep their order.
    pub fn lead_with(&mut self, leaders: &[usize]) {
        let mut leads = vec![false; self.ranking.len()];
        leaders.iter().for_each(|&feature| leads[feature] = true);
        self.ranking.retain(|&feature| !leads[feature]);
        self.ranking.splice(..0, leaders.iter().copied());
    }

    /// A selection of the features `kept`, as one of all features, in which the `rest` come last.
    pub(super) fn among_all(self, kept: &[usize], rest: &[usize]) -> Self {
        let mut scores = vec![0.0; kept.len() + rest.len()];
        kept.iter().zip(self.scores).for_each(|(&j, score)| scores[j] = score);
        let renumbered =
            |places: Vec<usize>| places.into_iter().map(|place| kept[place]).collect::<Vec<_>>();
        let of_class =
            |class: ClassRanking| ClassRanking { ranking: renumbered(class.ranking), ..class };
        Self {
            ranking: [&renumbered(self.ranking), rest].concat(),
            scores,
            own_size: self.own_size,
            may_be_empty: self.may_be_empty,
            remarks: self
                .remarks
                .into_iter()
                .map(|(place, remark)| (kept[place], remark))
                .collect(),
            by_class: self.by_class.into_iter().map(of_class).collect(),
            members: self
                .members
                .into_iter()
                .map(|(name, best)| (name, renumbered(best)))
                .collect(),
        }
    }

    /// The panel of `size`, for a size up to the depth of the selection.
    pub fn panel(&self, size: Size) -> Vec<usize> {
        let first = |count: usize| self.ranking.iter().copied().take(count).collect();
        match size {
            Size::Total(count) => first(count),
            Size::Own => first(self.own_size.unwrap_or(1).max((!self.may_be_empty).into())),
            Size::PerClass(count) => {
                let each: Vec<&[usize]> = self.by_class.iter().map(|own| own.best(count)).collect();
                in_turn(&each, self.ranking.len()).into_iter().map(|(feature, _)| feature).collect()
            }
        }
    }

    /// Each class's part of the panel of `size`. In a panel of a total size, a class goes down its own ranking until it
    /// leaves the panel, and one whose turn never came uses all of it.
    pub fn class_problems(&self, size: Size) -> Vec<ClassProblem> {
        let panel = self.panel(size);
        let places: HashMap<usize, usize> = panel.iter().copied().zip(0..).collect();
        let problem = |own: &ClassRanking| {
            let count = match size {
                Size::PerClass(count) => count,
                Size::Own => own.own_size.unwrap_or(0),
                Size::Total(_) => {
                    own.ranking.iter().take_while(|&f| places.contains_key(f)).count()
                }
            };
            let features = if count == 0 { &panel } else { own.best(count) };
            let columns = features.iter().map(|feature| places[feature]).collect();
            ClassProblem {
                class: own.class,
                columns,
                keys: features.to_vec(),
                resampling: own.resampling.clone(),
            }
        };
        self.by_class.iter().map(problem).collect()
    }

    /// The class that ranks `feature` highest, if any ranks it.
    pub fn marked_class(&self, feature: usize) -> Option<u8> {
        let place =
            |own: &ClassRanking| Some((own.ranking.iter().position(|&f| f == feature)?, own.class));
        self.by_class.iter().filter_map(place).min().map(|(_, class)| class)
    }
}

impl ClassRanking {
    fn best(&self, count: usize) -> &[usize] {
        &self.ranking[..count.min(self.ranking.len())]
    }
}

/// Takes the best feature not yet taken from each ranking in turn, until all run out.
/// Yields each feature with the index of the ranking that gave it.
pub fn in_turn(rankings: &[&[usize]], n_features: usize) -> Vec<(usize, usize)> {
    let mut taken = vec![false; n_features];
    let mut queues: Vec<_> = rankings.iter().map(|ranking| ranking.iter()).collect();
    let mut merged = Vec::new();
    loop {
        let before = merged.len();
        for (source, queue) in queues.iter_mut().enumerate() {
            if let Some(&feature) = queue.find(|&&feature| !taken[feature]) {
                taken[feature] = true;
                merged.push((feature, source));
            }
        }
        if merged.len() == before {
            return merged;
        }
    }
}
