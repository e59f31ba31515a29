//! A locked model on a labelled, independent cohort. No outcome takes part in any prediction, unless the user aligns on a class.

use super::{Align, Cohort, Predictions, Predictor};
use crate::data::{Matrix, Scores, View, list_some};
use crate::message;
use crate::message::{Note, setting};
use crate::metrics::{Evaluation, OutOfFold};
use crate::schema::{
    CohortScores, Estimate, ExternalValidation, ExternalVerdict, FORMAT_VERSION, Headline, Input,
    Marker, Metric, Replication,
};
use crate::study::Levels;
use crate::target::{Observed, Outcome, Target};

use crate::{Error, Result};

/// The model's values in the two ways that a cohort can be taken. It has at least one.
struct Ways {
    as_given: Option<Matrix>,
    aligned: Option<Matrix>,
    is_shifted: bool,
}

impl Predictor {
    /// Scores the model on `cohort`, both as it is given and aligned.
    pub fn validate(
        &self,
        cohort: Cohort,
        observed: Observed,
        event_values: &[String],
        mut notes: Vec<Note>,
    ) -> Result<ExternalValidation> {
        let table = self.matched(cohort, &mut notes)?;
        let cohort = Cohort { table: &table, ..cohort };
        let given = self.columns(cohort, &mut notes)?;
        let Ways { as_given, aligned, is_shifted } = self.ways(cohort, &given, &mut notes)?;
        let is_aligned = cohort.align.is_some() || as_given.is_none();
        let values =
            if is_aligned { &aligned } else { &as_given }.as_ref().expect("there is a way");
        self.check_covariates(values, cohort.any_scale, &mut notes)?;
        let Predictions { scores, mut notes, .. } = self.call(values, cohort, notes);

        let mut outcome = self.outcome_of(&scores, observed, event_values, &mut notes)?;
        let (in_training, is_independent) =
            self.leave_out_seen(&given, &table.samples, &mut outcome, &mut notes);
        let Outcome { rows, y, label } = outcome;
        let ids: Vec<String> = rows.iter().map(|&row| table.samples[row].clone()).collect();
        let subjects = cohort.subjects(&rows, &mut notes)?;
        let groups: Vec<u32> = (0..rows.len())
            .map(|row| subjects.as_ref().map_or(row, |own| own.of_row[row]) as u32)
            .collect();
        let evaluation = Evaluation::of_new_samples(&y, &groups);

        let markers = self.markers(
            evaluation,
            &View::new(values).with_rows(&rows),
            as_given.as_ref().map(|own| View::new(own).with_rows(&rows)),
        );
        let score = |open: &Matrix| {
            let Predictions { scores, risks, at_specificity, .. } =
                self.call(open, cohort, Vec::new());
            let calls = at_specificity.map(|calls| Scores::certain(2, &calls).with_rows(&rows));
            let own = scored(evaluation, subjects.as_ref(), scores.with_rows(&rows), calls);
            CohortScores {
                risks: risks.and_then(|risks| {
                    let prevalence = cohort.prevalence.or(self.prevalence);
                    let mut risks =
                        evaluation.risks(risks.with_rows(&rows), &own.scores, prevalence)?;
                    risks.take_brier(&own.performance);
                    Some(risks)
                }),
                ..own
            }
        };
        let (as_given, aligned) = (as_given.as_ref().map(score), aligned.as_ref().map(score));
        let lead = if is_aligned { &aligned } else { &as_given }.as_ref().expect("there is a way");
        let headline =
            Headline { metric: Metric::headline(&y), chance: Metric::chance(&y).min(0.5) };
        let by_mix = aligned.is_some() && !matches!(cohort.align, Some(Align::On { .. }));
        notes.extend(self.other_mix(&y).filter(|_| by_mix));
        Ok(ExternalValidation {
            format_version: FORMAT_VERSION,
            version: crate::VERSION.into(),
            command: String::new(),
            input: Input {
                n_features: cohort.table.features.len(),
                n_left_out: table.samples.len() - rows.len(),
                n_groups: subjects.as_ref().map(|own| own.names.len()),
                groups_column: subjects.map(|own| own.column),
                covariates: self.covariates.iter().map(|own| own.name.clone()).collect(),
                ..label.record(&y, &ids)
            },
            headline,
            performance: lead.performance.clone(),
            verdict: if is_independent {
                judge(headline, lead, aligned.as_ref())
            } else {
                ExternalVerdict::NotIndependent
            },
            discovery: self.population.as_ref().and_then(|own| own.discovery.clone()),
            warnings: notes
                .iter()
                .filter(|note| note.is_warning())
                .map(|note| note.message().to_string())
                .collect(),
            findings: notes,
            is_aligned,
            as_given,
            aligned,
            is_shifted,
            markers,
            in_training,
        })
    }

    fn ways(&self, cohort: Cohort, given: &Matrix, notes: &mut Vec<Note>) -> Result<Ways> {
        let as_given = self.as_given(cohort, given, notes);
        let aligned = self.aligned(cohort, given, cohort.align.unwrap_or(Align::Cohort));
        let (as_given, aligned) = match (as_given, aligned) {
            (_, Err(error)) if cohort.align.is_some() => return Err(error),
            (Err(error @ Error::Setting { .. }), _) | (Err(error), Err(_)) => return Err(error),
            both => both,
        };
        let bias = match &as_given {
            Ok(values) => {
                self.bias(cohort, given, values, notes).filter(|shift| shift.matters).map(|shift| {
                    message!["As given, the predictions are biased: ", shift.finding, "."]
                })
            }
            Err(error) => Some(message!["There is no score as given: ", error.message(), "."]),
        };
        let is_shifted = bias.is_some();
        notes.extend(bias.map(if cohort.align.is_some() { Note::Change } else { Note::Warning }));
        notes.push(match &aligned {
            Ok((_, assumed)) => Note::Change(assumed.clone()),
            Err(error) => {
                Note::Change(message!["There is no aligned score: ", error.message(), "."])
            }
        });
        Ok(Ways {
            as_given: as_given.ok().map(|own| own.panel),
            aligned: aligned.ok().map(|(values, _)| values),
            is_shifted,
        })
    }

    /// Returns the ids of the training samples among those of `outcome`, and whether any others are left.
    fn leave_out_seen(
        &self,
        given: &Matrix,
        ids: &[String],
        outcome: &mut Outcome,
        notes: &mut Vec<Note>,
    ) -> (Vec<String>, bool) {
        let panel = View::new(given).with_columns(&(0..self.features.len()).collect::<Vec<_>>());
        let (seen, new): (Vec<usize>, Vec<usize>) = (0..outcome.rows.len()).partition(|&place| {
            let row = outcome.rows[place];
            self.seen.has_sample(&panel, row, &ids[row])
        });
        if self.seen.is_empty() {
            notes.push(Note::Change("A model of release 0.1.0 cannot recognise its training samples, so see that none is among these.".into()));
        }
        let id = |&place: &usize| &ids[outcome.rows[place]];
        // Any two studies have an s1.
        let namesakes: Vec<_> =
            new.iter().map(id).filter(|id| id.len() > 5 && self.seen.has_id(id)).collect();
        if !namesakes.is_empty() {
            notes.push(Note::warning(format!(
                "Training samples had the ids of {} of these, with other values: {}. If they are the same samples, the scores are optimistic.",
                namesakes.len(), list_some(&namesakes)
            )));
        }
        let seen: Vec<String> = seen.iter().map(id).cloned().collect();
        if !seen.is_empty() && !new.is_empty() {
            notes.push(Note::warning(format!("Left out of the scores, since they were in the training set: {} of the samples ({}).", seen.len(), list_some(&seen))));
            (outcome.rows, outcome.y) =
                (new.iter().map(|&place| outcome.rows[place]).collect(), outcome.y.take(&new));
        }
        (seen, !new.is_empty())
    }

    /// A warning if the cohort's classes are not mixed as aligning assumes.
    fn other_mix(&self, y: &Target) -> Option<Note> {
        let shares = own_mix(y)?.into_iter().zip(self.population.as_ref()?.mix());
        (shares.map(|(own, usual)| (own - usual).abs()).sum::<f64>() / 2.0 > 0.2).then(|| {
            Note::Warning(message!["This cohort's mix of classes is far from that of training, which biases the aligned calls; use ", setting("align-on", "COLUMN=CLASS"), "."])
        })
    }

    /// `x` has the values that lead.
    fn markers(&self, evaluation: Evaluation, x: &View, as_given: Option<View>) -> Vec<Marker> {
        let population = self.population.as_ref();
        let shifts = population
            .zip(as_given)
            .map(|(own, x)| own.shifts(&x, &own_mix(evaluation.y).unwrap_or_else(|| own.mix())));
        let marker = |j: usize| {
            let (class, training_effect) =
                population.map_or((self.positive.unwrap_or(0), None), |own| own.effects[j]);
            let effect = evaluation.effect(x.column(j), class);
            Marker {
                feature: self.features[j].name.clone(),
                marks: self.classes.get(usize::from(class)).cloned(),
                shift: shifts.as_ref().and_then(|all| all[j]),
                replicated: training_effect
                    .filter(|&own| own != 0.5)
                    .zip(effect)
                    .map(|(before, now)| replication(before, now)),
                training_effect,
                effect,
            }
        };
        (0..self.features.len()).map(marker).collect()
    }
}

/// The share of each class.
fn own_mix(y: &Target) -> Option<Vec<f64>> {
    let Target::Classes(y) = y else { return None };
    Some(y.shares())
}

/// `calls` are those at a threshold for a specificity.
fn scored(
    evaluation: Evaluation,
    subjects: Option<&Levels>,
    scores: Scores,
    calls: Option<Scores>,
) -> CohortScores {
    let held_out = [OutOfFold::of_one_model(scores.clone())];
    let of_positive = |calls| {
        evaluation.performance(&[OutOfFold::of_one_model(calls)]).by_class
            [usize::from(evaluation.y.strata().positive?)]
    };
    CohortScores {
        performance: evaluation.performance(&held_out),
        concordance: evaluation.concordance(&held_out),
        by_subject: subjects.and_then(|own| evaluation.by_subject(&own.rows_by_level(), &held_out)),
        at_specificity: calls.and_then(of_positive),
        risk_groups: evaluation.risk_groups(&held_out[0], None),
        risks: None,
        scores,
    }
}

fn judge(
    Headline { metric, chance }: Headline,
    lead: &CohortScores,
    aligned: Option<&CohortScores>,
) -> ExternalVerdict {
    let clears =
        |own: &CohortScores| own.performance.get(metric).is_some_and(|score| score.low > chance);
    let orders = || [lead].into_iter().chain(aligned).filter_map(|own| own.concordance);
    match lead.performance.get(metric) {
        None => ExternalVerdict::Undefined,
        _ if clears(lead) => ExternalVerdict::Signal,
        _ if aligned.is_some_and(clears) => ExternalVerdict::OnlyAligned,
        _ if orders().next_back().is_some_and(|order| order.high < 0.5) => {
            ExternalVerdict::Reversed
        }
        _ if orders().any(|order| order.low > 0.5) => ExternalVerdict::OnlyOrder,
        _ => ExternalVerdict::NoSignal,
    }
}

fn replication(before: f64, now: Estimate) -> Replication {
    match (now.low > 0.5, now.high < 0.5) {
        (false, false) => Replication::Unclear,
        (is_up, _) if is_up == (before > 0.5) => Replication::Yes,
        _ => Replication::Reversed,
    }
}
