//! The tables of a run, for files and for data frames.

use std::collections::HashSet;

use markersift_core::data::{IS_HIGH_RISK, RISK, RISK_SCORE, Scores};
use markersift_core::schema::{
    ComparisonRow, Estimate, FeatureEffect, Input, Metric, OutcomeKind, PanelFeature, Performance,
};

use markersift_core::{Predictions, Predictor, Results};

pub use crate::frame::{Cell, Frame};

// The columns that the tables of predictions share.
impl Frame {
    fn add_scores<'a>(&mut self, classes: impl Iterator<Item = &'a String>, repeats: &[&Scores]) {
        for (class, name) in classes.enumerate() {
            self.add(
                &format!("score_{name}"),
                repeats.iter().flat_map(|scores| scores.rows().map(|row| row[class])),
            );
        }
    }

    /// Adds each class's risk, and leaves the cells below those empty.
    pub(crate) fn add_risks<'a>(
        &mut self,
        classes: impl Iterator<Item = &'a String>,
        risks: Option<&Scores>,
    ) {
        let (Some(risks), n_rows) = (risks, self.0[0].1.len()) else { return };
        for (class, name) in classes.enumerate() {
            self.add(
                &format!("risk_{name}"),
                risks.column(class).map(Some).chain(std::iter::repeat(None)).take(n_rows),
            );
        }
    }

    /// Adds the predictions of a number or of survival.
    fn add_predictions(&mut self, outcome: OutcomeKind, has_risks: bool, repeats: &[&Scores]) {
        let column = |column: usize| repeats.iter().flat_map(move |scores| scores.column(column));
        if outcome == OutcomeKind::Numeric {
            return self.add("predicted", column(0));
        }
        self.add("risk_score", column(RISK_SCORE));
        self.add_any("risk", column(RISK).filter(|_| has_risks));
        self.add(
            "risk_group",
            column(IS_HIGH_RISK).map(|is_high| if is_high > 0.0 { "high" } else { "low" }),
        );
    }

    /// Adds one model's predictions, for any outcome.
    pub(crate) fn add_calls(
        &mut self,
        outcome: OutcomeKind,
        classes: &[String],
        has_risks: bool,
        scores: &Scores,
    ) {
        match outcome {
            OutcomeKind::Classes => self.add(
                "predicted",
                scores.predicted().into_iter().map(|class| &*classes[class as usize]),
            ),
            other => self.add_predictions(other, has_risks, &[scores]),
        }
        self.add_scores(classes.iter(), &[scores]);
    }

    /// Adds what came of the samples, so many `times` over.
    pub(crate) fn add_outcomes(&mut self, input: &Input, times: usize) {
        let samples = || (0..times).flat_map(|_| &input.samples);
        match input.outcome {
            OutcomeKind::Classes => self
                .add("class", samples().map(|sample| &*input.classes[sample.class as usize].name)),
            OutcomeKind::Numeric => self.add("observed", samples().map(|sample| sample.value)),
            OutcomeKind::Survival => self.add("time", samples().map(|sample| sample.value)),
        }
        self.add_any("event", samples().map(|sample| sample.event.map(usize::from)));
    }
}

/// The names of the classes. The strata of a number or of survival are none.
pub(crate) fn class_names(input: &Input) -> impl Iterator<Item = &String> {
    input.classes.iter().map(|class| &class.name).filter(|_| input.outcome == OutcomeKind::Classes)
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

/// What a feature is up or down in.
pub(crate) fn marks<'a>(results: &'a Results, feature: &PanelFeature) -> &'a str {
    match results.input.outcome {
        OutcomeKind::Classes => &results.input.classes[feature.marks as usize].name,
        OutcomeKind::Numeric => "high outcome",
        OutcomeKind::Survival => "high risk",
    }
}

/// A row a feature of the panel, best first.
pub fn panel(results: &Results) -> Frame {
    let (mut frame, rows) = (Frame::default(), || results.panel.iter());
    frame.add("feature", rows().map(|row| &*row.feature));
    frame.add("score", rows().map(|row| row.score));
    frame.add("frequency", rows().map(|row| row.frequency));
    frame.add("marks", rows().map(|row| marks(results, row)));
    frame.add("direction", rows().map(|row| if row.up { "up" } else { "down" }));
    frame.add_any("table", rows().map(|row| row.table.clone()));
    frame.add_any("description", rows().map(|row| row.description.clone()));
    frame.add_any(
        "chosen_by",
        rows().map(|row| (!results.members.is_empty()).then(|| chosen_by(results, row).join(", "))),
    );
    frame.add_any("remark", rows().map(|row| row.remark.clone()));
    frame.add("stand_ins", rows().map(stand_ins));
    frame
}

/// What a feature's effect is.
pub(crate) fn measure(input: &Input) -> &'static str {
    match input.outcome {
        OutcomeKind::Classes => "difference",
        OutcomeKind::Numeric => "slope",
        OutcomeKind::Survival => "hazard ratio",
    }
}

/// A row for every feature that varies, with its own effect. None for a bare run.
pub fn markers(results: &Results, markers: &[FeatureEffect]) -> Option<Frame> {
    markers.first()?;
    let (mut frame, input) = (Frame::default(), &results.input);
    let effects = || markers.iter().map(|row| row.effect);
    let is_log = |row: &&FeatureEffect| {
        let scale = input.scale_of(row.table.as_deref());
        input.outcome == OutcomeKind::Classes
            && ["log2", "Log ratio", "−Ct"].iter().any(|word| scale.starts_with(word))
    };
    let panel: HashSet<&String> = results.panel.iter().map(|row| &row.feature).collect();
    frame.add("feature", markers.iter().map(|row| &*row.feature));
    frame.add_any("table", markers.iter().map(|row| row.table.clone()));
    frame.add_any("description", markers.iter().map(|row| row.description.clone()));
    frame.add_any(
        "marks",
        effects().map(|own| Some(&*input.classes[usize::from(own?.class?)].name)),
    );
    frame.add("measure", markers.iter().map(|_| measure(input)));
    frame.add("effect", effects().map(|own| Some(own?.effect.estimate)));
    frame.add("effect_low", effects().map(|own| Some(own?.effect.low)));
    frame.add("effect_high", effects().map(|own| Some(own?.effect.high)));
    frame.add_any(
        "fold_change",
        markers.iter().map(|row| Some(Some(row).filter(is_log)?.effect?.effect.estimate.exp2())),
    );
    frame.add_any("auc", effects().map(|own| own?.auc));
    frame.add("p", effects().map(|own| Some(own?.p)));
    frame.add("q", effects().map(|own| Some(own?.q)));
    frame.add(
        "remark",
        markers.iter().map(|row| {
            panel.contains(&row.feature).then_some("in the panel, so selection inflates its effect")
        }),
    );
    Some(frame)
}

/// A row for the intercept and each term of a linear model, for each class if there are more than two.
pub fn formula(results: &Results) -> Option<Frame> {
    let (mut frame, formula) = (Frame::default(), results.formula.as_ref()?);
    // No term stands for the intercept.
    let terms = || [None].into_iter().chain(formula.terms.iter().map(Some));
    let rows =
        || (0..formula.intercepts.len()).flat_map(|sum| terms().map(move |term| (sum, term)));
    frame.add("term", rows().map(|(_, term)| term.map_or("(intercept)", |own| &own.name)));
    frame.add(
        "coefficient",
        rows().map(|(sum, term)| {
            Cell::Exact(term.map_or(formula.intercepts[sum], |own| own.coefficients[sum]))
        }),
    );
    frame.add_any("class", rows().map(|(sum, _)| formula.classes.get(sum).cloned()));
    frame.add_any("transform", rows().map(|(_, term)| term?.transform.clone()));
    frame.add("if_missing", rows().map(|(_, term)| Some(Cell::Exact(term?.if_missing))));
    frame.add_any(
        "if_undetected",
        rows().map(|(_, term)| Some(Cell::Exact(term?.if_undetected?[0]))),
    );
    let of_cycles = |[amount, cycle]: [f64; 2]| (cycle != amount).then_some(Cell::Exact(cycle));
    frame.add_any("if_undetermined", rows().map(|(_, term)| of_cycles(term?.if_undetected?)));
    frame.add_any("at_least", rows().map(|(_, term)| Some(Cell::Exact(term?.limits?[0]))));
    frame.add_any("at_most", rows().map(|(_, term)| Some(Cell::Exact(term?.limits?[1]))));
    frame.add("gives", rows().map(|(_, term)| term.is_none().then_some(&*formula.link)));
    for (name, cut_off) in
        [("cut_off", formula.cut_off), ("cut_off_at_specificity", formula.cut_off_at_specificity)]
    {
        frame.add_any(
            name,
            rows().map(|(_, term)| cut_off.filter(|_| term.is_none()).map(Cell::Exact)),
        );
    }
    Some(frame)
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
    let scores: Vec<&Scores> = repeats().map(|repeat| &repeat.scores).collect();
    if input.outcome == OutcomeKind::Classes {
        frame.add("predicted", scores.iter().flat_map(|scores| scores.predicted()).map(name));
    } else {
        let has_risks = results.performance.as_ref()?.get(Metric::Brier).is_some();
        frame.add_predictions(input.outcome, has_risks, &scores);
    }
    frame.add_outcomes(input, scores.len());
    frame.add("fold", repeats().flat_map(|repeat| &repeat.folds).map(fold));
    frame.add(
        "repeat",
        (1..=repeats().len()).flat_map(|repeat| std::iter::repeat_n(repeat, input.samples.len())),
    );
    frame.add_scores(class_names(input), &scores);
    if let Some(risks) = &validation.risks {
        frame.add_risks(class_names(input), Some(&risks.values));
        // The other repeats' risks are not calibrated.
        frame
            .0
            .iter_mut()
            .filter(|(name, _)| name == "risk")
            .for_each(|(_, cells)| cells[input.samples.len()..].fill(Cell::Empty));
    }
    Some(frame)
}

/// A model's predictions for a new cohort.
pub fn cohort(predictor: &Predictor, samples: &[String], predictions: &Predictions) -> Frame {
    let (mut frame, name) = (Frame::default(), |class: u8| &*predictor.classes[class as usize]);
    frame.add("sample", samples.iter().map(String::as_str));
    frame.add_calls(
        predictor.outcome,
        &predictor.classes,
        predictor.horizon.is_some(),
        &predictions.scores,
    );
    frame.add_risks(predictor.classes.iter(), predictions.risks.as_ref());
    for (name, factors) in &predictions.size_factors {
        frame.add(name, factors.iter().copied().map(Cell::Exact));
    }
    frame.add_any("at_specificity", predictions.at_specificity.iter().flatten().copied().map(name));
    frame.add_any("flag", predictions.flags.iter().copied());
    frame
}

/// The options of a comparison's row, with their values. A baseline has only those of its classifier.
pub fn options(results: &Results, compared: &ComparisonRow) -> Vec<(String, String)> {
    if !compared.is_baseline {
        return results.settings.pipelines[compared.pipeline].values().collect();
    }
    [vec![("method".into(), "all-features".into())], classifier_options(results, compared)].concat()
}

/// The options of a row's classifier, with their values.
pub(crate) fn classifier_options(
    results: &Results,
    compared: &ComparisonRow,
) -> Vec<(String, String)> {
    let pipeline = &results.settings.pipelines[compared.pipeline];
    pipeline.values().filter(|(name, _)| pipeline.of_classifier.contains(name)).collect()
}

/// The options that tell the rows of a comparison apart: the method, the classifier, the size, and whichever others
/// the user varied.
pub fn varying_options(results: &Results) -> Vec<String> {
    let pipelines = &results.settings.pipelines;
    let mut names = vec!["method".to_owned(), results.input.outcome.model_option().to_owned()];
    for pipeline in pipelines {
        // Each pipeline lists its options in one common order, so a new one goes before the next that is known.
        let mut place = names.len();
        for name in pipeline.given.iter().rev() {
            match names.iter().position(|known| known == name) {
                Some(known) => place = known.max(2),
                None => names.insert(place, name.clone()),
            }
        }
    }
    names.retain(|name| {
        let mut values = pipelines.iter().filter_map(|pipeline| pipeline.get(name));
        let is_key = ["method", "classifier", "regressor", "size", "size-per-class"]
            .contains(&name.as_str());
        values.next().is_some_and(|first| is_key || values.any(|value| value != first))
    });
    names
}

/// A row a metric, with its interval, or NaN where it is undefined: those of all classes, and then each class's own.
pub fn performance<'a>(
    outcome: OutcomeKind,
    performance: Option<&Performance>,
    classes: impl Iterator<Item = &'a String>,
) -> Frame {
    let mut rows: Vec<(String, Estimate)> = Vec::new();
    if let Some(performance) = performance {
        rows.extend(
            outcome
                .metrics()
                .iter()
                .map(|&metric| (metric.to_string(), performance.get(metric).unwrap_or_default())),
        );
        for (name, own) in
            classes.zip(&performance.by_class).filter_map(|(name, own)| Some((name, (*own)?)))
        {
            let each = [
                ("sensitivity", own.sensitivity),
                ("specificity", own.specificity),
                ("auc", own.auc),
            ];
            rows.extend(each.map(|(metric, score)| (format!("{metric}_{name}"), score)));
        }
    }
    let mut frame = Frame::default();
    frame.add("metric", rows.iter().map(|(name, _)| &**name));
    frame.add("estimate", rows.iter().map(|(_, score)| score.estimate));
    frame.add("low", rows.iter().map(|(_, score)| score.low));
    frame.add("high", rows.iter().map(|(_, score)| score.high));
    frame
}

/// A row for each setting and baseline, best first.
pub fn comparison(results: &Results) -> Frame {
    let (mut frame, rows) = (Frame::default(), || results.comparison.iter());
    let settings: Vec<_> = rows().map(|compared| options(results, compared)).collect();
    for name in varying_options(results) {
        let values =
            settings.iter().map(|values| values.iter().find(|(option, _)| *option == name));
        let cell = |(_, value): &(String, String)| {
            value.parse().map_or_else(|_| value.as_str().into(), Cell::Count)
        };
        frame.add(&name.replace('-', "_"), values.map(|value| value.map(cell)));
    }
    frame.add("panel_size", rows().map(|row| row.panel_size));
    let mut add = |name: &str, of: &dyn Fn(&ComparisonRow) -> Option<Estimate>| {
        frame.add_any(name, rows().map(|row| of(row).map(|score| score.estimate)));
        frame.add_any(&format!("{name}_low"), rows().map(|row| of(row).map(|score| score.low)));
        frame.add_any(&format!("{name}_high"), rows().map(|row| of(row).map(|score| score.high)));
    };
    let headline = results.headline.metric;
    add(&headline.to_string(), &|row| row.performance.get(headline));
    add("difference", &|row| row.difference);
    for &metric in &results.input.outcome.metrics()[1..] {
        add(&metric.to_string(), &|row| row.performance.get(metric));
    }
    add("stability", &|row| row.stability);
    add("threshold_sensitivity", &|row| {
        row.at_specificity.as_ref().map(|reached| reached.sensitivity)
    });
    add("threshold_specificity", &|row| {
        row.at_specificity.as_ref().map(|reached| reached.specificity)
    });
    for (index, class) in results.input.classes.iter().enumerate() {
        add(&format!("sensitivity_{}", class.name), &|row| {
            row.performance.by_class.get(index)?.map(|of| of.sensitivity)
        });
        add(&format!("specificity_{}", class.name), &|row| {
            row.performance.by_class.get(index)?.map(|of| of.specificity)
        });
    }
    frame
}
