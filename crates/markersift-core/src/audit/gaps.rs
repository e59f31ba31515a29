//! How much is missing, and how it is filled.

use rayon::prelude::*;

use crate::data::Undetected;
use crate::message;
use crate::message::{Note, option};
use crate::schema::Gaps;
use crate::study::Study;
use crate::transform::impute::censoring;

const BEYOND: &str = "beyond the feature's measured range";

pub fn of_covariates(study: &mut Study, notes: &mut Vec<Note>) {
    let (n, n_whole) = (study.ids.len(), study.rows_with_covariates().len());
    if n_whole < n {
        let said = format!(
            "Where a covariate was missing ({} of the samples), it took its median in the training samples. The gain over the covariates was judged on the other {n_whole}.",
            n - n_whole
        );
        notes.push(Note::Change(said.clone().into()));
        study.preparation.push(said);
    }
}

pub fn of_features(study: &mut Study, table: usize, notes: &mut Vec<Note>) {
    let x = study.data().of_table(table).x;
    let count = |j: usize| {
        let gaps = x.column(j).measured().filter(|value| value.is_nan());
        gaps.fold((0, 0), |(all, marked), value| {
            (all + 1, marked + usize::from(Undetected::of(value).is_some()))
        })
    };
    let gapped = (0..x.n_columns())
        .into_par_iter()
        .with_min_len(1024)
        .filter(|&j| x.column(j).may_have_gaps());
    let (n_gaps, n_marked): (usize, usize) =
        gapped.map(count).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    if n_gaps == 0 {
        return;
    }
    let share = |count: usize| {
        format!("{count} ({:.1}%)", 100.0 * count as f64 / (x.n_rows() * x.n_columns()) as f64)
    };
    let mut said = Vec::new();
    if n_marked > 0 {
        said.push(format!("Of the values, {} were below detection, and were put {BEYOND} in the training samples.", share(n_marked)));
    }
    if n_gaps > n_marked {
        let how = match study.gaps {
            Gaps::Median => "took the feature's median in the training samples".into(),
            Gaps::Low => {
                format!("were taken as below detection, and put {BEYOND} in the training samples")
            }
            Gaps::Auto if censoring(&x).is_some() => {
                format!(
                    "were taken as below detection, since fainter features had more of them, and put {BEYOND} in the training samples"
                )
            }
            Gaps::Auto => format!(
                "took the feature's median in the training samples, or went {BEYOND} where its gaps differed by class there"
            ),
        };
        said.push(format!("Of the values, {} were missing. They {how}.", share(n_gaps - n_marked)));
    }
    let remedy = (n_gaps > n_marked && study.gaps == Gaps::Auto)
        .then(|| message![" ", option("gaps"), " overrides that."]);
    notes.push(Note::Change(message![said.join(" "), remedy.unwrap_or_default()]));
    study.preparation.extend(said);
}
