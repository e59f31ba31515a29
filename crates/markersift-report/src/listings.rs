//! The tables of the page.

use markersift_core::data::first_max;
use markersift_core::data::mean;
use markersift_core::schema::{ComparisonRow, Estimate, Metric, OutcomeKind, PanelFeature, Repeat};
use markersift_core::{Goal, Results};

use crate::draw::colour;
use crate::{numbers, summary, tables};

const MAX_MISSED: usize = 1000;
const MAX_ERRORS: usize = 10;
/// The thresholds' table has a column a class, up to so many.
const MAX_CLASS_COLUMNS: usize = 6;

/// A table that a reader can sort.
#[derive(Debug, Default)]
pub struct Listing {
    /// Its CSS class.
    pub id: &'static str,
    pub title: &'static str,
    /// How to read it.
    pub reading: String,
    /// Each column's name, and whether it holds numbers.
    pub columns: Vec<(String, bool)>,
    pub rows: Vec<Vec<Entry>>,
}

/// A cell.
#[derive(Debug, Default)]
pub struct Entry {
    pub text: String,
    /// The number to sort by.
    pub number: Option<f64>,
    /// The colour of the class that it names.
    pub swatch: Option<String>,
}

impl Entry {
    pub fn words(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn number(number: f64, text: impl ToString) -> Self {
        Self { number: Some(number), ..Self::words(text) }
    }

    fn count(count: usize) -> Self {
        Self::number(count as f64, count)
    }

    pub fn value(metric: Metric, value: f64) -> Self {
        Self::number(value, numbers::value(metric, value))
    }

    pub fn score(metric: Metric, score: Estimate) -> Self {
        Self::number(score.estimate, numbers::score(metric, Some(score)))
    }

    pub fn amount(amount: f64) -> Self {
        Self::number(amount, numbers::significant(amount))
    }

    pub fn class(results: &Results, class: usize) -> Self {
        let swatch = Some(colour::hex(colour::nth(class)));
        Self { swatch, ..Self::words(&results.input.classes[class].name) }
    }
}

impl Listing {
    pub fn new(id: &'static str, title: &'static str, reading: impl Into<String>) -> Self {
        Self { id, title, reading: reading.into(), ..Self::default() }
    }

    /// Adds a column, unless it is empty throughout.
    pub fn add<T: Into<Option<Entry>>>(&mut self, name: &str, entries: impl Iterator<Item = T>) {
        let entries: Vec<Entry> = entries.map(|entry| entry.into().unwrap_or_default()).collect();
        if entries.iter().any(|entry| !entry.text.is_empty()) {
            self.columns.push((name.into(), entries.iter().any(|entry| entry.number.is_some())));
            self.rows.resize_with(entries.len(), Vec::new);
            self.rows.iter_mut().zip(entries).for_each(|(row, entry)| row.push(entry));
        }
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.rows.is_empty()).then_some(self)
    }
}

fn rest_in(file: &str, shown: usize, total: usize) -> String {
    if shown < total {
        format!(" These are the first {shown}; {file} has all {total}.")
    } else {
        String::new()
    }
}

/// The first `most` features of the panel.
pub fn panel(results: &Results, most: usize) -> Option<Listing> {
    let rows = || results.panel.iter().take(most);
    let frequency = match results.validation {
        Some(_) => " Frequency is the share of the outer folds whose own panel held the feature.",
        None => "",
    };
    let reading = format!(
        "Best first.{frequency} A stand-in could be measured instead; its rank correlation is in brackets.{}",
        rest_in("panel.tsv", most, results.panel.len())
    );
    let share = |share: f64| Entry::number(share, format!("{:.0}%", 100.0 * share));
    let direction = |row: &PanelFeature| Entry::words(if row.up { "▲ up" } else { "▼ down" });
    let mut listing = Listing::new("panel", "Features", reading);
    listing.add("Rank", (1..=rows().len()).map(Entry::count));
    listing.add("Feature", rows().map(|row| Entry::words(&row.feature)));
    listing.add("Table", rows().map(|row| row.table.as_ref().map(Entry::words)));
    listing.add("Description", rows().map(|row| row.description.as_ref().map(Entry::words)));
    let marks = |row: &PanelFeature| match results.input.outcome {
        OutcomeKind::Classes => Entry::class(results, row.marks.into()),
        _ => Entry::words(tables::marks(results, row)),
    };
    listing.add("Marks", rows().map(marks));
    listing.add("Direction", rows().map(direction));
    listing.add("Frequency", rows().map(|row| row.frequency.map(share)));
    listing.add("Remark", rows().map(|row| row.remark.as_ref().map(Entry::words)));
    listing.add("Stand-ins", rows().map(|row| tables::stand_ins(row).map(Entry::words)));
    listing.unless_empty()
}

/// The best `most` settings of a comparison, and its baselines.
pub fn leaders(results: &Results, most: usize) -> Option<Listing> {
    let ranked = (1..).zip(&results.comparison);
    let ranked: Vec<(usize, &ComparisonRow)> =
        ranked.filter(|(rank, compared)| *rank <= most || compared.is_baseline).collect();
    let rows = || ranked.iter().map(|(_, compared)| compared);
    let reading = format!(
        "The leaders' own scores are optimistic for having won. A setting whose difference from the best spans 0 may be as good.{}",
        rest_in("comparison.tsv", most, results.comparison.len())
    );
    let names = tables::varying_options(results);
    let setting = |compared: &ComparisonRow| {
        let options = tables::options(results, compared);
        let mark = if results.winner().is_some_and(|own| std::ptr::eq(own, compared)) {
            " ★ best"
        } else {
            ""
        };
        Entry::words(
            summary::setting(options.iter().filter(|(name, _)| names.contains(name))) + mark,
        )
    };
    let size = |size: f64| Entry::number(size, format!("{size:.0}"));
    let metric = results.headline.metric;
    let difference = |own: Estimate| Entry::number(own.estimate, numbers::difference(metric, own));
    let brief = |score: Estimate| Entry::number(score.estimate, format!("{:.2}", score.estimate));
    let mut listing = Listing::new("leaders", "Leaders", reading);
    listing.add("Rank", ranked.iter().map(|(rank, _)| Entry::count(*rank)));
    listing.add("Setting", rows().map(|row| setting(row)));
    listing.add("Features", rows().map(|row| size(row.panel_size)));
    listing.add(
        &numbers::heading(metric),
        rows().map(|row| Some(Entry::score(metric, row.performance.get(metric)?))),
    );
    listing.add("From the best", rows().map(|row| row.difference.map(difference)));
    for other in
        [Metric::Accuracy, Metric::AucMacro, Metric::Rmse, Metric::Mae, Metric::Auc, Metric::Brier]
    {
        listing.add(
            &numbers::heading(other),
            rows().map(|row| Some(Entry::value(other, row.performance.get(other)?.estimate))),
        );
    }
    listing.add("Stability", rows().map(|row| row.stability.map(brief)));
    listing.unless_empty()
}

pub fn by_class(results: &Results) -> Option<Listing> {
    let by_class = &results.performance.as_ref()?.by_class;
    by_class.first()?;
    let (rows, classes) = (|| by_class.iter(), &results.input.classes);
    let at = if results.validation.as_ref()?.at_specificity.is_some() {
        ", at the usual threshold"
    } else {
        ""
    };
    let reading = format!(
        "Sensitivity is the share of a class that was recognised, and specificity the share of the rest that was not taken for it{at}."
    );
    let mut listing = Listing::new("classes", "Results by class", reading);
    listing.add("Class", (0..classes.len()).map(|class| Entry::class(results, class)));
    listing.add("Samples", classes.iter().map(|class| Entry::count(class.size)));
    listing.add(
        "Sensitivity",
        rows().map(|row| row.map(|row| Entry::score(Metric::Accuracy, row.sensitivity))),
    );
    listing.add(
        "Specificity",
        rows().map(|row| row.map(|row| Entry::score(Metric::Accuracy, row.specificity))),
    );
    listing.add("AUC", rows().map(|row| row.map(|row| Entry::score(Metric::AucMacro, row.auc))));
    Some(listing)
}

/// A sample that was misclassified at least once.
struct Miss {
    sample: usize,
    times: usize,
    taken_for: usize,
    /// Its mean score for its own class.
    score: f64,
}

/// The held-out predictions of a panel for this kind of outcome.
fn repeats_for(results: &Results, outcome: OutcomeKind) -> Option<&[Repeat]> {
    let is_shown = results.settings.goal == Goal::Select && results.input.outcome == outcome;
    Some(&results.validation.as_ref().filter(|_| is_shown)?.repeats)
}

pub fn missed(results: &Results) -> Option<Listing> {
    let (samples, repeats) = (&results.input.samples, repeats_for(results, OutcomeKind::Classes)?);
    let miss = |sample: usize| {
        let (class, mut wrong) =
            (usize::from(samples[sample].class), vec![0; results.input.classes.len()]);
        let rows = || repeats.iter().map(|repeat| repeat.scores.row(sample));
        rows().map(first_max).filter(|&guess| guess != class).for_each(|guess| wrong[guess] += 1);
        let score = mean(rows().map(|row| row[class]));
        Miss { sample, times: wrong.iter().sum(), taken_for: first_max(&wrong), score }
    };
    let mut misses: Vec<Miss> =
        (0..samples.len()).map(miss).filter(|miss| miss.times > 0).collect();
    misses.sort_by(|a, b| b.times.cmp(&a.times).then(a.score.total_cmp(&b.score)));
    let reading = format!(
        "A sample that is always missed, with a low score for its own class, may be mislabelled or unusual.{}",
        rest_in("predictions.tsv", MAX_MISSED, misses.len())
    );
    let rows = || misses.iter().take(MAX_MISSED);
    let times = |times: usize| Entry::number(times as f64, format!("{times} of {}", repeats.len()));
    let mut listing = Listing::new("missed", "Misclassified samples", reading);
    listing.add("Sample", rows().map(|row| Entry::words(&samples[row.sample].id)));
    listing.add("Class", rows().map(|row| Entry::class(results, samples[row.sample].class.into())));
    listing.add("Taken for", rows().map(|row| Entry::class(results, row.taken_for)));
    listing.add("Repeats missed", rows().map(|row| (repeats.len() > 1).then(|| times(row.times))));
    listing.add(
        "Score for its class",
        rows().map(|row| Entry::number(row.score, format!("{:.2}", row.score))),
    );
    listing.unless_empty()
}

pub fn largest_errors(results: &Results) -> Option<Listing> {
    let (samples, repeats) = (&results.input.samples, repeats_for(results, OutcomeKind::Numeric)?);
    let predicted = |row: usize| mean(repeats.iter().map(|repeat| repeat.scores.row(row)[0]));
    let mut errors: Vec<(&str, f64, f64)> = samples
        .iter()
        .enumerate()
        .filter_map(|(row, sample)| Some((&*sample.id, sample.value?, predicted(row))))
        .collect();
    errors.sort_by(|a, b| (b.1 - b.2).abs().total_cmp(&(a.1 - a.2).abs()));
    let rest = rest_in("predictions.tsv", MAX_ERRORS, errors.len());
    let mut listing = Listing::new(
        "missed",
        "Largest errors",
        format!("A sample that is far off may be mistyped or unusual.{rest}"),
    );
    let rows = || errors.iter().take(MAX_ERRORS);
    listing.add("Sample", rows().map(|row| Entry::words(row.0)));
    listing.add("Observed", rows().map(|row| Entry::amount(row.1)));
    listing.add("Predicted", rows().map(|row| Entry::amount(row.2)));
    listing.unless_empty()
}

pub fn thresholds(results: &Results) -> Option<Listing> {
    let (tuning, classes) = (results.tuning.as_ref()?, &results.input.classes);
    let rows = || tuning.thresholds.iter();
    let reading = "These scores come from the samples that voted, so they are far too high: even noise scores well above chance here.";
    let votes = |more_than: Option<usize>| match more_than {
        Some(votes) => Entry::number(votes as f64, format!("more than {votes}")),
        None => Entry::number(-1.0, "no selection"),
    };
    let mut listing = Listing::new("thresholds", "Vote thresholds", reading);
    listing.add("Votes", rows().map(|row| votes(row.more_than)));
    listing.add("Features", rows().map(|row| Entry::count(row.size)));
    listing
        .add("Tuning score", rows().map(|row| Entry::value(results.headline.metric, row.score())));
    for (index, class) in classes.iter().enumerate().filter(|_| classes.len() <= MAX_CLASS_COLUMNS)
    {
        let name = format!("Sensitivity for {}", class.name);
        listing.add(
            &name,
            rows()
                .map(|row| Some(Entry::value(Metric::Accuracy, (*row.sensitivities.get(index)?)?))),
        );
    }
    listing.add("Choice", rows().map(|row| row.chosen.then(|| Entry::words("the panel"))));
    listing.unless_empty()
}
