//! A paragraph for a paper's methods section, and the papers that it cites. Whatever could differ between releases
//! comes from the record of the run.

use std::collections::BTreeSet;

use markersift_core::schema::{
    Goal, OutcomeKind, PipelineRecord, Reference, Results, SizeBy, Validation,
};

use crate::{clinical, numbers, summary};

/// The paragraph, and the full references of what it cites.
pub fn section(results: &Results) -> (String, Vec<&str>) {
    let mut writer = Writer { results, sentences: Vec::new(), cited: BTreeSet::new() };
    writer.data();
    if results.winner().is_some() {
        writer.comparison();
    }
    writer.ranking(results.pipeline());
    writer.sizing(results.pipeline());
    writer.model(results.pipeline());
    match &results.validation {
        Some(validation) => writer.validation(validation),
        None => writer.say("The panel was not validated."),
    }
    (writer.sentences.join(" "), writer.cited.into_iter().map(|paper| &*paper.full).collect())
}

struct Writer<'a> {
    results: &'a Results,
    sentences: Vec<String>,
    cited: BTreeSet<&'a Reference>,
}

impl<'a> Writer<'a> {
    fn say(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    fn references(&self, term: &str) -> impl Iterator<Item = &'a Reference> + use<'a> {
        self.results.glossary.get(term).into_iter().flat_map(|definition| &definition.references)
    }

    /// The recorded words for `term`, whose papers are then cited.
    fn term(&mut self, term: &str) -> String {
        self.cited.extend(self.references(term));
        self.results.glossary.get(term).map_or(term, |definition| &definition.text).to_owned()
    }

    /// The words for the value of one of a pipeline's options, with its numbers filled in.
    fn option(&mut self, pipeline: &PipelineRecord, name: &str) -> String {
        let value = pipeline.get(name).unwrap_or_default();
        let (word, number) = value.split_once(':').unwrap_or((&value, ""));
        let text = self.term(&format!("{name}:{word}")).replace("{}", number);
        pipeline
            .values()
            .fold(text, |text, (name, value)| text.replace(&format!("{{{name}}}"), &value))
    }

    fn is_select(&self) -> bool {
        self.results.settings.goal == Goal::Select
    }

    fn data(&mut self) {
        let Results { input, version, settings, preparation, .. } = self.results;
        let (n, p, k, seed) =
            (input.samples.len(), input.n_features, input.classes.len(), settings.protocol.seed);
        let outcome = match (&input.follow_up, input.outcome) {
            (Some(follow_up), _) => format!(
                "with {} events against the time \"{}\", using",
                follow_up.n_events, input.label
            ),
            (None, OutcomeKind::Classes) => format!("of {k} classes with"),
            (None, _) => format!("against the number \"{}\", using", input.label),
        };
        self.say(format!(
            "We analysed {p} features in {n} samples {outcome} markersift {version} (seed {seed})."
        ));
        if !input.tables.is_empty() {
            let each = input.tables.iter().map(|own| {
                format!(
                    "{} ({} features; lacking for {} of the samples)",
                    own.name, own.n_features, own.n_lacking
                )
            });
            self.say(format!(
                "The tables {} were joined on the samples that all of them had.",
                each.collect::<Vec<_>>().join(", ").replace("; lacking for 0 of the samples", "")
            ));
        }
        if input.n_left_out > 0 {
            self.say(format!("Another {} of the table's samples were left out, for having no values or none of these outcomes.", input.n_left_out));
        }
        for (new, old) in settings.labels.merge.iter().filter_map(|merge| merge.split_once('=')) {
            self.say(format!("The classes {} were merged as {new}.", old.replace('+', " and ")));
        }
        self.sentences.extend_from_slice(preparation);
    }

    fn comparison(&mut self) {
        let (pipelines, mut methods) = (&self.results.settings.pipelines, Vec::new());
        for pipeline in pipelines {
            let method = self.option(pipeline, "method");
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
        let (count, methods) = (pipelines.len(), methods.join("; by "));
        self.say(format!(
            "We compared {count} settings on the same folds, which ranked features by {methods}."
        ));
    }

    fn ranking(&mut self, pipeline: &PipelineRecord) {
        let opening = if self.is_select() { "Features" } else { "In the best setting, features" };
        let method = self.option(pipeline, "method");
        self.say(format!("{opening} were ranked by {method}."));
        // The methods within the method: the members of a consensus, or a filter.
        let within = self.results.members.iter().cloned().chain(pipeline.get("filter"));
        let papers: BTreeSet<&Reference> =
            within.flat_map(|name| self.references(&format!("method:{name}"))).collect();
        if !papers.is_empty() {
            let short: Vec<&str> = papers.iter().map(|paper| &*paper.short).collect();
            self.say(format!("That ranking builds on earlier work ({}).", short.join("; ")));
            self.cited.extend(papers);
        }
    }

    fn sizing(&mut self, pipeline: &PipelineRecord) {
        let value = |name| pipeline.get(name).unwrap_or_default();
        let inner = format!("an inner cross-validation with up to {} folds", value("inner-folds"));
        let size = pipeline.get("size").unwrap_or_else(|| value("rule").replace("fixed:", ""));
        let sentence = match pipeline.size_by {
            SizeBy::Total if value("fold-vote") == "yes" => {
                format!(
                    "The panel's size was set in advance to {size}. Each fold of {inner} voted for its best {size}, and the panel held those with the most votes."
                )
            }
            SizeBy::Total => format!("The panel's size was set in advance to {size}."),
            SizeBy::PerClass => format!(
                "The panel's size was set in advance to {} for each class.",
                value("size-per-class")
            ),
            SizeBy::Own if let Some(rate) = pipeline.get("fdr") => format!(
                "The panel held those that passed at a false discovery rate of {rate}, which counted their p-values among all features and their chances of standing in for correlated ones."
            ),
            SizeBy::Own => "The method itself settled the panel's size.".into(),
            SizeBy::Curve => format!("The panel had {} in {inner}.", self.option(pipeline, "rule")),
            SizeBy::Vote => format!(
                "Each fold of {inner} voted for its subset at {}, and the panel held the features above the vote threshold of highest {}.",
                self.option(pipeline, "rule"),
                self.results.headline.metric.title()
            ),
        };
        self.say(sentence);
        self.sentences.extend(
            pipeline
                .most_held_out
                .map(|most| format!("At most {most} of the inner folds were held out.")),
        );
        self.sentences.extend(pipeline.borrowed_folds.map(|count| {
            format!(
                "Within an outer fold, {count} of the other outer folds served as the inner folds."
            )
        }));
    }

    fn model(&mut self, pipeline: &PipelineRecord) {
        let each = if pipeline.get("vote").is_some() {
            ", one for each class against the rest"
        } else {
            ""
        };
        let kind = self.results.input.outcome.model_option();
        let model = self.option(pipeline, kind);
        self.say(format!("The {kind} was {model}{each}."));
        if summary::is_balanced(pipeline) {
            self.say("Classes were given equal weight.");
        }
        if !self.results.input.covariates.is_empty() {
            self.say(format!(
                "Every model also held the covariates: {}.",
                self.results.input.covariates.join(", ")
            ));
        }
        if let Some(wanted) = pipeline.options.get("specificity").and_then(|share| share.as_f64()) {
            self.say(format!(
                "A threshold for {:.1}% specificity was set on the inner folds' held-out samples.",
                100.0 * wanted
            ));
        }
        let options: Vec<String> =
            pipeline.values().map(|(name, value)| format!("{name} {value}")).collect();
        self.say(format!("The full settings were: {}.", options.join(", ")));
        if !self.results.panel.is_empty() {
            self.say(format!(
                "Applied to all samples, this gave a panel of {}.",
                summary::features(self.results.panel.len())
            ));
        }
    }

    fn validation(&mut self, validation: &Validation) {
        self.folds(validation);
        if !self.is_select() {
            let correction = self.term("correction");
            self.say(correction);
        }
        if let Some(score) = self.results.score() {
            let (metric, interval) = (self.results.headline.metric, self.term("interval"));
            let interval = interval
                .replace("{widening}", &format!("{:.2}", validation.widening.unwrap_or(1.0)));
            let what = match self.results.input.outcome {
                OutcomeKind::Classes => {
                    "Balanced accuracy, the mean sensitivity of the classes over the pooled held-out predictions,"
                }
                OutcomeKind::Numeric => {
                    "R², one less the pooled held-out squared error over the outcome's variance,"
                }
                OutcomeKind::Survival => {
                    "Harrell's concordance, over the pairs within each fold's held-out samples,"
                }
            };
            let (estimate, ends) =
                (numbers::value(metric, score.estimate), numbers::interval(metric, score));
            self.say(format!("{what} was {estimate} (95% interval {ends}). {interval}"));
            if !validation.cohorts.is_empty() {
                self.say("That factor also allows for the spread between the cohorts' scores.");
            }
        }
        if let Some(follow_up) = &self.results.input.follow_up {
            let horizon = follow_up.horizon;
            self.say(format!("The AUC and the Brier score at time {horizon} were weighted by the inverse probability of censoring."));
        }
        if let Some(score) =
            validation.by_subject.as_ref().and_then(|own| own.get(self.results.headline.metric))
        {
            let score = numbers::score(self.results.headline.metric, Some(score));
            self.say(format!("With each subject's predictions averaged, the score was {score}."));
        }
        self.yardsticks(validation);
        if validation.risk_groups.is_some() {
            let how = self.term("risk-groups");
            self.say(how);
        }
        if let Some(stability) = validation.stability {
            let (whose, how) = (
                if self.is_select() { "the" } else { "the best setting's" },
                self.term("stability"),
            );
            self.say(format!(
                "The stability of {whose} panels {how} was {:.2}.",
                stability.estimate
            ));
        }
        if let Some(test) = &validation.permutation {
            self.say(format!(
                "Redoing the whole procedure on {} shuffles of the labels gave {}.",
                test.null.len(),
                numbers::permutation_p(test)
            ));
        }
    }

    fn yardsticks(&mut self, validation: &Validation) {
        let (Results { input, glossary, .. }, metric) =
            (self.results, self.results.headline.metric);
        if let Some(alone) = &validation.covariates_alone {
            let (score, gain) = (
                numbers::score(metric, alone.performance.get(metric)),
                numbers::points(metric, alone.gain),
            );
            self.say(format!("The covariates alone scored {score} on the same folds, and the panel changed that by {gain}."));
        }
        if let Some(column) = &input.batch_column {
            self.say(format!("The {} batches of \"{column}\" were checked for confounding with the outcome, and each was scored by itself.", validation.batches.len()));
        }
        self.sentences.extend(clinical::yardsticks(self.results, validation));
        if let Some(risks) = &validation.risks {
            self.say("Within each training set, scores were calibrated to risks on inner held-out predictions, and those were judged in the first repeat's outer folds.");
            self.say(clinical::risks(input, risks));
        }
        self.sentences.extend(glossary.get("effects").map(|own| own.text.clone()));
    }

    fn folds(&mut self, validation: &Validation) {
        let (input, count) = (&self.results.input, validation.folds.len());
        let repeats = match validation.repeats.len() {
            1 => String::new(),
            count => format!(", repeated {count} times"),
        };
        let folds = match &input.fold_column {
            Some(column) => format!(" that held out each value of \"{column}\" in turn"),
            None => match input.outcome {
                OutcomeKind::Classes => ", stratified by class",
                OutcomeKind::Numeric => ", stratified by thirds of the outcome",
                OutcomeKind::Survival => ", stratified by event",
            }
            .into(),
        };
        self.say(format!(
            "Performance was estimated by {count}-fold cross-validation{folds}{repeats}, in which imputation, selection, tuning and fitting were all redone on each fold's training samples alone."
        ));
        self.sentences.extend(input.n_groups.map(|count| {
            format!("The samples formed {count} groups, which were never split between folds.")
        }));
    }
}
