//! How far the batch gives the outcome away.

use crate::message;
use crate::message::{Note, option};
use crate::random::Seed;
use crate::resample::permute::{p_value, shuffled};
use crate::schema::Confounding;
use crate::select::batches::are_comparable;
use crate::study::{Levels, Study};
use crate::target::{Target, Training};

/// Says how the batches enter the choice of features.
pub fn describe(study: &mut Study, notes: &mut Vec<Note>) {
    let Some(Levels { column, .. }) = &study.batches else { return };
    if !are_comparable(&study.data()) {
        return notes.push(Note::info(format!("The outcome varies too little within the batches of \"{column}\" for them to help choose features.")));
    }
    let said = format!(
        "Features whose effects agreed across the batches of \"{column}\" (random-effects meta-analysis, p < 0.1) came first, and were ranked without the batches' own levels."
    );
    notes.push(Note::Change(said.clone().into()));
    study.preparation.push(said);
}

/// Measures the link between batch and outcome, and warns if it is serious.
pub fn confounding(study: &Study, seed: Seed, notes: &mut Vec<Note>) -> Option<Confounding> {
    let link = measure(&study.data(), &study.batches.as_ref()?.of_row, seed.named("batches"));
    // Strong enough to mislead, and more than chance.
    if link.cramers_v >= 0.9 || link.cramers_v >= 0.3 && link.p_value <= 0.05 {
        let (percent, v) = (100.0 * link.batch_alone, link.cramers_v);
        let link = match study.y {
            Target::Classes(_) => format!(
                "class are confounded: the batch alone gives a balanced accuracy of {percent:.0}%"
            ),
            _ => "outcome are confounded".into(),
        };
        notes.push(Note::Warning(message![
            "Batch and {link} (Cramér's V {v:.2}). The panel may mark batches. See the scores by batch, and hold out whole batches with ",
            option("fold-column"),
            "."
        ]));
    }
    Some(link)
}

/// `batches` are numbered from 0 without gaps.
fn measure(data: &Training, batches: &[usize], seed: Seed) -> Confounding {
    let (y, n_classes) = (&data.y.strata().of_row, data.y.strata().count);
    let (n_batches, n) = (batches.iter().max().map_or(0, |last| last + 1), data.n_rows() as f64);
    // For each batch, the share of each class's samples that it holds, and each class's size.
    let tabulate = |y: &[u8]| {
        let (mut counts, mut sizes) = (vec![vec![0.0; n_classes]; n_batches], vec![0.0; n_classes]);
        y.iter().for_each(|&class| sizes[class as usize] += 1.0);
        y.iter()
            .zip(batches)
            .for_each(|(&c, &batch)| counts[batch][c as usize] += 1.0 / sizes[c as usize]);
        (counts, sizes)
    };
    let cramers_v = |y: &[u8]| {
        let (shares, sizes) = tabulate(y);
        let moment = |batch: &[f64], power| {
            batch.iter().zip(&sizes).map(|(s, n)| n * s.powi(power)).sum::<f64>()
        };
        let chi_squared =
            n * (shares.iter().map(|batch| moment(batch, 2) / moment(batch, 1)).sum::<f64>() - 1.0);
        (chi_squared.max(0.0) / n / (n_batches.min(n_classes) - 1).max(1) as f64).sqrt()
    };
    let one_stratum = vec![0; data.n_rows()];
    let null: Vec<f64> = (0..199)
        .map(|i| cramers_v(&shuffled(data, &one_stratum, seed.child(i)).strata().of_row))
        .collect();
    let best_guesses = tabulate(y).0.into_iter().map(|batch| batch.into_iter().fold(0.0, f64::max));
    let observed = cramers_v(y);
    Confounding {
        cramers_v: observed,
        p_value: p_value(observed, &null),
        batch_alone: best_guesses.sum::<f64>() / n_classes as f64,
    }
}
