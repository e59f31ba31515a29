//! The headline against its yardsticks: chance, the baselines, and shuffled labels.

use markersift_core::schema::{Estimate, Headline};
use markersift_core::{Goal, Results};

use super::{COLUMN, Figure, only};
use crate::draw::colour::{GREY, INK, PALE};
use crate::draw::{Align, Axis, Drawing, Margins, Mark, font};
use crate::numbers;

const MAX_BATCHES: usize = 12;

pub fn scores(results: &Results) -> Option<Figure> {
    let (headline, validation) = (results.score()?, results.validation.as_ref()?);
    let metric = results.headline.metric;
    let mut rows: Vec<(String, Estimate)> = vec![match results.settings.goal {
        Goal::Select => ("The panel".into(), headline),
        Goal::Compare => ("Choosing the best setting".into(), headline),
    }];
    rows.push(("All features".into(), validation.all_features.performance.get(metric)?));
    let alone =
        validation.covariates_alone.iter().filter_map(|alone| alone.performance.get(metric));
    rows.extend(alone.map(|score| ("The covariates alone".into(), score)));
    let plain = validation.plain_formula.iter().map(|own| ("A plain formula".to_owned(), own));
    let tables = validation.tables.iter().map(|own| (format!("{} alone", own.name), &own.baseline));
    let others = plain
        .chain(tables)
        .chain(validation.signatures.iter().map(|own| (own.name.clone(), &own.baseline)));
    rows.extend(others.filter_map(|(name, own)| Some((name, own.performance.get(metric)?))));
    let by_subject = validation.by_subject.iter().filter_map(|scores| scores.get(metric));
    rows.extend(by_subject.map(|score| ("The panel, by subject".into(), score)));
    for (kind, parts) in [("Fold", &validation.cohorts), ("Batch", &validation.batches)] {
        rows.extend(parts.iter().take(MAX_BATCHES).filter_map(|part| {
            Some((format!("{kind} {}", part.name), part.performance.get(metric)?))
        }));
    }

    let more = only(MAX_BATCHES, validation.cohorts.len(), "given folds")
        + &only(MAX_BATCHES, validation.batches.len(), "batches");
    Some(intervals(results.headline, &rows, &more))
}

/// Named scores against chance. The first stands out.
pub fn intervals(
    Headline { metric, chance }: Headline,
    rows: &[(String, Estimate)],
    more: &str,
) -> Figure {
    let count = rows.len() as f64;
    let x = Axis::of_metric(
        metric,
        rows.iter().flat_map(|(_, score)| [score.low, score.high]).chain([chance]),
        7,
    );
    let chart = Drawing::new(COLUMN, 54.0 + 44.0 * count, |canvas| {
        let margins = Margins { left: 176.0, ..Margins::USUAL };
        let plot = canvas.plot(margins, x, Axis::bare(count, 0.0));
        plot.dashed((chance, 0.0), (chance, count), GREY);
        for (row, (name, score)) in rows.iter().enumerate() {
            let (y, colour) = (row as f64 + 0.5, if row == 0 { INK } else { GREY });
            let (middle, room) = (plot.at((0.0, y)).1, margins.left - 12.0);
            canvas.text((6.0, middle - 8.0), Align::Left, INK, &font::fit(name, room));
            canvas.text(
                (6.0, middle + 8.0),
                Align::Left,
                GREY,
                &font::fit(&numbers::score(metric, Some(*score)), room),
            );
            plot.line([(score.low, y), (score.high, y)], colour, 2.0);
            plot.mark((score.estimate, y), Mark::Dot, colour);
        }
    });
    Figure {
        title: "Score on new samples",
        reading: format!(
            "Each dot is a score on held-out samples, and its line the 95% interval; a line that reaches chance shows no signal.{more}"
        ),
        keys: vec![Drawing::key(
            Mark::Dashed,
            GREY,
            &format!("Chance, {}", numbers::value(metric, chance)),
        )],
        charts: vec![chart],
    }
}

pub fn learning(results: &Results) -> Option<Figure> {
    let points =
        Some(&results.validation.as_ref()?.learning_curve).filter(|points| !points.is_empty())?;
    let chart = Drawing::new(COLUMN, 290.0, |canvas| {
        let x = Axis::from_zero(points.iter().map(|point| point.n_samples), 6)
            .titled("Training samples");
        let ends = points.iter().flat_map(|point| [point.score.low, point.score.high]);
        let plot =
            canvas.plot(Margins::USUAL, x, Axis::of_metric(results.headline.metric, ends, 7));
        plot.line(points.iter().map(|point| (point.n_samples, point.score.estimate)), INK, 1.5);
        for point in points {
            plot.line(
                [(point.n_samples, point.score.low), (point.n_samples, point.score.high)],
                GREY,
                1.5,
            );
            plot.mark((point.n_samples, point.score.estimate), Mark::Dot, INK);
        }
    });
    Some(Figure {
        title: "Would more samples help?",
        reading: "The score on the same held-out samples, with the selection redone on fewer; if it still rises on the right, more would help.".into(),
        keys: Vec::new(),
        charts: vec![chart],
    })
}

pub fn permutation(results: &Results) -> Option<Figure> {
    const BINS: usize = 50;
    let test = results.validation.as_ref()?.permutation.as_ref()?;
    let (metric, observed) = (results.headline.metric, results.score()?.estimate);
    // A score lies between -1 and 1, but for an R² that is far off.
    let mut counts = [0.0; 2 * BINS];
    test.null.iter().for_each(|score| {
        counts[(((score + 1.0) * BINS as f64) as usize).min(2 * BINS - 1)] += 1.0
    });
    let chart = Drawing::new(COLUMN, 260.0, |canvas| {
        let x = Axis::of_metric(metric, test.null.iter().copied().chain([observed]), 7);
        let y = Axis::counts(counts).titled("Shuffles");
        let plot = canvas.plot(Margins::USUAL, x, y);
        for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let [left, right] = [0.05, 0.95].map(|side| (bin as f64 + side) / BINS as f64 - 1.0);
            plot.block((left, count), (right, 0.0), PALE);
        }
        plot.line([(observed, 0.0), (observed, f64::INFINITY)], INK, 2.0);
    });
    Some(Figure {
        title: "Against shuffled labels",
        reading: "The bars are the scores of the whole procedure on shuffled labels; a real signal lies to their right.".into(),
        keys: vec![
            Drawing::key(Mark::Block, PALE, "Shuffled labels"),
            Drawing::key(Mark::Line, INK, &format!("True labels, {}", numbers::marked_p(test))),
        ],
        charts: vec![chart],
    })
}
