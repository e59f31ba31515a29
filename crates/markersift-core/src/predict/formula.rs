//! A linear model written out in the user's units, so that a spreadsheet gives what `predict` does.

use super::Predictor;
use crate::learn::calibration::Calibration;
use crate::linear::Lines;
use crate::schema::{Formula, FormulaTerm, OutcomeKind};
use crate::vocabulary::is_of_assay;

impl Predictor {
    /// None unless the model is linear and, for classes or survival, has risks.
    pub(crate) fn formula(&self) -> Option<Formula> {
        let (mut lines, cut) = self.classifier.lines()?;
        let logistic = |log_odds: f64| (1.0 + libm::exp(-log_odds)).recip();
        let (link, cut_off, cut_off_at_specificity) = match (
            self.outcome,
            self.positive,
            &self.calibration,
        ) {
            (OutcomeKind::Numeric, ..) => ("predicted = sum".into(), None, None),
            (_, _, None) => return None,
            (OutcomeKind::Survival, _, Some(Calibration { slope, intercepts, .. })) => {
                rescale(&mut lines, *slope, intercepts);
                let cut_off = cut.map(|cut| -libm::expm1(-libm::exp(intercepts[0] + slope * cut)));
                (
                    format!("risk by time {} = 1 - exp(-exp(sum))", self.horizon?),
                    cut_off.filter(|_| *slope > 0.0),
                    None,
                )
            }
            (_, positive, Some(Calibration { slope, intercepts, prevalences, .. })) => {
                let priors: Vec<f64> = intercepts
                    .iter()
                    .zip(prevalences)
                    .map(|(own, share)| own + libm::log(*share))
                    .collect();
                let Some(positive) = positive.map(usize::from) else {
                    rescale(&mut lines, *slope, &priors);
                    return Some(self.written(lines, "risk of a class = exp(its sum) / the total of exp(sum) over the classes".into(), None, None));
                };
                let prior = priors[positive] - priors[1 - positive];
                rescale(&mut lines, if positive == 1 { *slope } else { -slope }, &[prior]);
                let risk = |score: f64| logistic(prior + slope * libm::log(score / (1.0 - score)));
                let [usual, specific] = [Some(0.5), self.threshold]
                    .map(|score| score.map(risk).filter(|_| *slope > 0.0));
                (
                    format!("risk of {} = 1 / (1 + exp(-sum))", self.classes[positive]),
                    usual,
                    specific,
                )
            }
        };
        Some(self.written(lines, link, cut_off, cut_off_at_specificity))
    }

    fn written(
        &self,
        lines: Lines,
        link: String,
        cut_off: Option<f64>,
        cut_off_at_specificity: Option<f64>,
    ) -> Formula {
        let of_covariates = self.covariates.iter().flat_map(|own| {
            (0..own.n_columns()).map(|level| {
                own.levels
                    .get(level)
                    .map_or(own.name.clone(), |level| format!("{}={level}", own.name))
            })
        });
        let names = self.features.iter().map(|own| own.name.clone()).chain(of_covariates);
        let term = |(j, (name, (coefficients, limits))): (usize, (String, _))| {
            let (transform, fill) = self.preparation.describe(j);
            let is_negated = self.takes_cycles && j < self.features.len() && is_of_assay(&name);
            let transform = if is_negated {
                Some(transform.map_or("-x".into(), |words| words.replacen('x', "-x", 1)))
            } else {
                transform
            };
            let of_kinds = |[amount, cycle]: [f32; 2]| {
                [amount, if is_negated { amount } else { cycle }].map(f64::from)
            };
            let if_undetected =
                self.preparation.undetected(j).filter(|_| j < self.features.len()).map(of_kinds);
            FormulaTerm {
                name,
                coefficients,
                if_undetected,
                transform,
                if_missing: fill.into(),
                limits,
            }
        };
        let classes = if lines.intercepts.len() > 1 { self.classes.clone() } else { Vec::new() };
        Formula {
            link,
            classes,
            intercepts: lines.intercepts,
            terms: names.zip(lines.terms).enumerate().map(term).collect(),
            cut_off,
            cut_off_at_specificity,
        }
    }
}

fn rescale(lines: &mut Lines, slope: f64, added: &[f64]) {
    lines.intercepts.iter_mut().zip(added).for_each(|(own, added)| *own = slope * *own + added);
    lines.terms.iter_mut().flat_map(|(own, _)| own).for_each(|own| *own *= slope);
}
