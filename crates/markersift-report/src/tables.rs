//! The tables of a run, for files and for data frames.

use markersift_core::learn::Scores;
use markersift_core::results::{Entrant, Estimate, PanelFeature};
use markersift_core::settings::Pipeline;
use markersift_core::{Predictions, Predictor, Results};

/// Named columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame(pub Vec<(String, Vec<Cell>)>);

/// One value of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing.
    Empty,
    /// Words, which may be the user's.
    Text(String),
    /// A whole number.
    Count(usize),
    /// Any other number.
    Number(f64),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    /// Six significant digits, and text that no spreadsheet runs as a formula.
    fn for_file(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Count(count) => count.to_string(),
            Self::Number(number) => format!("{number:.5e}")
                .parse()
                .map_or_else(|_| String::new(), |n: f64| format!("{n:?}")),
            Self::Text(text) => {
                let start = text.trim_start();
                let is_formula = start.len() > 1
                    && start.starts_with(['=', '+', '-', '@'])
                    && start.parse::<f64>().is_err();
                if is_formula { format!("'{text}") } else { text.clone() }
            }
        }
    }
}

impl Frame {
    fn add<T: Into<Cell>>(&mut self, name: &str, cells: impl IntoIterator<Item = T>) {
        self.0.push((name.to_owned(), cells.into_iter().map(Into::into).collect()));
    }

    /// Adds a column unless it is empty throughout.
    fn add_any<T: Into<Cell>>(&mut self, name: &str, cells: impl IntoIterator<Item = T>) {
        self.add(name, cells);
        self.0.pop_if(|(_, cells)| cells.iter().all(|cell| *cell == Cell::Empty));
    }

    fn add_scores<'a>(&mut self, classes: impl Iterator<Item = &'a String>, repeats: &[&Scores]) {
        for (class, name) in classes.enumerate() {
            self.add(
                &format!("score_{name}"),
                repeats.iter().flat_map(|scores| scores.rows().map(|row| row[class])),
            );
        }
    }

    /// Tab-separated text with a header.
    pub fn to_tsv(&self) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
        let header = self.0.iter().map(|(name, _)| name.clone()).collect();
        let n_rows = self.0.first().map_or(0, |(_, cells)| cells.len());
        let rows = (0..n_rows)
            .map(|row| self.0.iter().map(|(_, cells)| cells[row].for_file()).collect::<Vec<_>>());
        [header]
            .into_iter()
            .chain(rows)
            .for_each(|row| writer.write_record(row).expect("memory takes any row"));
        writer.into_inner().expect("memory takes any row")
    }
}

/// The members of a consensus that would have chosen `feature` for a panel of this size.
pub fn chosen_by<'a>(results: &'a Results, feature: &PanelFeature) -> Vec<&'a str> {
    let members = results.members.iter().zip(&feature.ranks);
    members
        .filter(|(_, rank)| rank.is_some_and(|rank| rank <= results.panel.len()))
        .map(|(name, _)| &**name)
        .collect()
}

/// A feature's stand-ins with their correlations, if it has any.
pub(crate) fn stand_ins(feature: &PanelFeature) -> Option<String> {
    let each = feature.stand_ins.iter();
    let each: Vec<_> =
        each.map(|other| format!("{} ({:.2})", other.feature, other.correlation)).collect();
    (!each.is_empty()).then(|| each.join("; "))
}

/// A row a feature of the panel, best first.
pub fn panel(results: &Results) -> Frame {
    let (mut frame, rows) = (Frame::default(), || results.panel.iter());
    frame.add("feature", rows().map(|row| &*row.feature));
    frame.add("score", rows().map(|row| row.score));
    frame.add("frequency", rows().map(|row| row.frequency));
    frame.add("marks", rows().map(|row| &*results.input.classes[row.marks as usize].name));
    frame.add("direction", rows().map(|row| if row.up { "up" } else { "down" }));
    frame.add_any("description", rows().map(|row| row.description.clone()));
    frame.add_any(
        "chosen_by",
        rows().map(|row| (!results.members.is_empty()).then(|| chosen_by(results, row).join(", "))),
    );
    frame.add_any("remark", rows().map(|row| row.remark.clone()));
    frame.add("stand_ins", rows().map(stand_ins));
    frame
}

/// The out-of-fold predictions: a row for each sample in each repeat. None without validation.
pub fn predictions(results: &Results) -> Option<Frame> {
    let (validation, input) = (results.validation.as_ref()?, &results.input);
    let (mut frame, repeats) = (Frame::default(), || validation.repeats.iter());
    let samples = || repeats().flat_map(|_| &input.samples);
    let name = |class: u8| &*input.classes[class as usize].name;
    let fold = |&fold: &usize| {
        validation.folds[fold]
            .parse()
            .map_or_else(|_| (&*validation.folds[fold]).into(), Cell::Count)
    };
    frame.add("sample", samples().map(|sample| &*sample.id));
    frame.add("predicted", repeats().flat_map(|repeat| repeat.scores.predicted()).map(name));
    frame.add("class", samples().map(|sample| name(sample.class)));
    frame.add("fold", repeats().flat_map(|repeat| &repeat.folds).map(fold));
    frame.add(
        "repeat",
        (1..=repeats().len()).flat_map(|repeat| std::iter::repeat_n(repeat, input.samples.len())),
    );
    frame.add_scores(
        input.classes.iter().map(|class| &class.name),
        &repeats().map(|repeat| &repeat.scores).collect::<Vec<_>>(),
    );
    Some(frame)
}

/// A model's predictions for a new cohort.
pub fn cohort(predictor: &Predictor, samples: &[String], predictions: &Predictions) -> Frame {
    let (mut frame, name) = (Frame::default(), |class: u8| &*predictor.classes[class as usize]);
    frame.add("sample", samples.iter().map(String::as_str));
    frame.add("predicted", predictions.scores.predicted().into_iter().map(name));
    frame.add_scores(predictor.classes.iter(), &[&predictions.scores]);
    frame.add_any("at_specificity", predictions.at_specificity.iter().flatten().copied().map(name));
    frame.add_any("flag", predictions.flags.iter().copied());
    frame
}

/// The options of a comparison's row, with their values. A baseline has only those of its classifier.
pub fn options(results: &Results, entrant: &Entrant) -> Vec<(String, String)> {
    let pipeline = &results.settings.pipelines[entrant.pipeline];
    let mut values = pipeline.values();
    if entrant.is_baseline {
        let own = pipeline.learner().kind.options();
        values
            .retain(|(name, _)| ["classifier", "balance"].iter().chain(own).any(|own| own == name));
        values.insert(0, ("method".into(), "all-features".into()));
    }
    values
}

/// The options that tell the rows of a comparison apart: the method, the classifier, and whichever others vary.
pub fn varying_options(results: &Results) -> Vec<String> {
    let all: Vec<Vec<(String, String)>> =
        results.settings.pipelines.iter().map(Pipeline::values).collect();
    let varies = |name: &String| {
        let mut values =
            all.iter().flatten().filter(|(option, _)| option == name).map(|(_, value)| value);
        let is_key = ["method", "classifier", "size", "size-per-class"].contains(&name.as_str());
        values.next().is_some_and(|first| is_key || values.any(|value| value != first))
    };
    Pipeline::options().into_iter().map(|option| option.name).filter(varies).collect()
}

/// A row for each setting and baseline, best first.
pub fn comparison(results: &Results) -> Frame {
    let (mut frame, rows) = (Frame::default(), || results.comparison.iter());
    let settings: Vec<_> = rows().map(|entrant| options(results, entrant)).collect();
    for name in varying_options(results) {
        let values =
            settings.iter().map(|values| values.iter().find(|(option, _)| *option == name));
        let cell = |(_, value): &(String, String)| {
            value.parse().map_or_else(|_| value.as_str().into(), Cell::Count)
        };
        frame.add(&name.replace('-', "_"), values.map(|value| value.map(cell)));
    }
    frame.add("panel_size", rows().map(|row| row.panel_size));
    let mut add = |name: &str, of: &dyn Fn(&Entrant) -> Option<Estimate>| {
        frame.add_any(name, rows().map(|row| of(row).map(|score| score.estimate)));
        frame.add_any(&format!("{name}_low"), rows().map(|row| of(row).map(|score| score.low)));
        frame.add_any(&format!("{name}_high"), rows().map(|row| of(row).map(|score| score.high)));
    };
    add("balanced_accuracy", &|row| Some(row.performance.balanced_accuracy));
    add("difference", &|row| row.difference);
    add("accuracy", &|row| Some(row.performance.accuracy));
    add("mcc", &|row| Some(row.performance.mcc));
    add("auc_macro", &|row| Some(row.performance.auc_macro));
    add("auc_weighted", &|row| Some(row.performance.auc_weighted));
    add("stability", &|row| row.stability);
    add("threshold_sensitivity", &|row| {
        row.at_specificity.as_ref().map(|reached| reached.sensitivity)
    });
    add("threshold_specificity", &|row| {
        row.at_specificity.as_ref().map(|reached| reached.specificity)
    });
    for (index, class) in results.input.classes.iter().enumerate() {
        add(&format!("sensitivity_{}", class.name), &|row| {
            row.performance.by_class[index].map(|of| of.sensitivity)
        });
        add(&format!("specificity_{}", class.name), &|row| {
            row.performance.by_class[index].map(|of| of.specificity)
        });
    }
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_never_a_formula_and_numbers_stay_numbers() {
        let mut frame = Frame::default();
        frame.add("name", ["=1+1", " @x", "-", "-1", "a\tb"]);
        frame.add("value", [-0.123_456_789, 1e-9, 2.0, 1_234_567.0, 0.5]);
        let expected =
            "name\tvalue\n'=1+1\t-0.123457\n' @x\t1e-9\n-\t2.0\n-1\t1234570.0\n\"a\tb\"\t0.5\n";
        assert_eq!(String::from_utf8(frame.to_tsv()).unwrap(), expected);
    }
}
