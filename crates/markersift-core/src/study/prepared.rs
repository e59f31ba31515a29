//! A study as one training set sees it: transformed, and without constant features, both from its own rows alone.

use rayon::prelude::*;

use super::Study;
use crate::Result;
use crate::data::View;
use crate::select::Selection;
use crate::target::Training;
use crate::transform::within::{WithinSample, are_abundant};
use crate::transform::{Preparation, Values};
use crate::tune::Pipeline;

/// Every row of a study, prepared from some of them.
pub struct Prepared<'a> {
    pub study: &'a Study,
    /// The study's candidates that vary in these training rows, and for a portable model are abundant there.
    pub usable: Vec<usize>,
    preparation: Preparation,
    given: Training<'a>,
    values: Values<'a>,
}

impl<'a> Prepared<'a> {
    /// Learns from every row.
    pub fn whole(study: &'a Study, pipelines: &[Pipeline]) -> Result<Self> {
        Self::new(study, study.data(), &(0..study.ids.len()).collect::<Vec<_>>(), pipelines)
    }

    /// Learns from the `training` rows of `given`, which is the study's, perhaps with other outcomes. If too few
    /// features vary for the sizes of `pipelines`, some others stay.
    pub fn new(
        study: &'a Study,
        given: Training<'a>,
        training: &[usize],
        pipelines: &[Pipeline],
    ) -> Result<Self> {
        let mut values = Values::new(given.x.clone(), study.whole_table());
        let recipes: Vec<_> = study
            .recipes
            .iter()
            .enumerate()
            .map(|(table, &own)| (own, study.assay(table)))
            .collect();
        let preparation = Preparation::fit(&recipes, &given, training, &mut values)?;
        let x = values.view().with_rows(training);
        let within = study.within();
        let abundant =
            within.map(|_| are_abundant(&given.with_rows(training), study.recipes[0].are_counts));
        let is_fit =
            |j: usize| !x.column(j).is_constant() && abundant.as_ref().is_none_or(|all| all[j]);
        let (mut usable, mut others): (Vec<usize>, Vec<usize>) = (0..given.n_candidates())
            .into_par_iter()
            .with_min_len(4096)
            .partition(|&j| j < within.map_or(0, WithinSample::n_reference) || is_fit(j));
        let wanted = pipelines.iter().filter_map(Pipeline::given_size).max();
        let wanted = wanted.unwrap_or_else(|| within.map_or(1, |within| within.size_for(1)));
        if usable.len() < wanted {
            others.sort_by_cached_key(|&j| x.column(j).is_constant());
            usable.extend(others.into_iter().take(wanted - usable.len()));
            usable.sort_unstable();
        }
        Ok(Self { study, usable, preparation, given, values })
    }

    /// Every row, with the usable candidates and the covariates.
    pub fn data(&self) -> Training<'_> {
        self.given.with_values(self.values.view()).with_panel(&self.usable)
    }

    /// The preparation of a table that has only some `columns` of [`Self::data`].
    pub fn preparation_of(&self, columns: &[usize]) -> Result<Preparation> {
        let of_study = self.given.model_columns(&self.usable);
        let columns: Vec<usize> = columns.iter().map(|&column| of_study[column]).collect();
        self.preparation.for_columns(&columns, &self.given, &self.values)
    }

    /// Some usable candidates' values as they were given.
    pub fn as_given(&self, features: &[usize]) -> View<'a> {
        self.given
            .x
            .with_columns(&features.iter().map(|&feature| self.usable[feature]).collect::<Vec<_>>())
    }

    /// The table's column behind a usable candidate.
    pub fn column(&self, feature: usize) -> usize {
        self.study.candidates[self.usable[feature]]
    }

    /// The table that it is of, if there are several.
    pub fn table(&self, feature: usize) -> Option<&'a str> {
        self.study.tables.name(self.study.tables.of(self.column(feature)))
    }

    /// Every column of the table with its score: `panel`, the rest of `selection`, and those set aside.
    pub fn ranking(&self, panel: &[usize], selection: &Selection) -> Vec<(usize, f64)> {
        let mut listed = vec![false; self.study.names.len()];
        let ranked =
            panel.iter().chain(&selection.ranking).map(|&j| (self.column(j), selection.scores[j]));
        let all = ranked.chain((0..self.study.names.len()).map(|column| (column, 0.0)));
        all.filter(|&(column, _)| !std::mem::replace(&mut listed[column], true)).collect()
    }
}
