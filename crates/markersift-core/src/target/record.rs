//! Outcomes as a stored record holds them, and back.

use super::{Classes, Label, Numeric, Survival, Target};
use crate::schema::{Class, FollowUp, Input, OutcomeKind, Sample};

impl Label {
    /// The record of the samples `ids` with the outcomes `y`. It says nothing of their features.
    pub fn record(&self, y: &Target, ids: &[String]) -> Input {
        let strata = y.strata();
        let sample = |(row, id): (usize, &String)| {
            let (value, event) = match y {
                Target::Classes(_) => (None, None),
                Target::Numeric(y) => (Some(y.values[row]), None),
                Target::Survival(y) => (Some(y.times[row]), Some(y.events[row])),
            };
            Sample { id: id.clone(), class: strata.of_row[row], value, event }
        };
        let follow_up = match y {
            Target::Survival(y) => Some(FollowUp {
                column: self.event_column.clone(),
                event_values: self.event_values.clone(),
                n_events: y.n_events(),
                horizon: y.horizon,
            }),
            _ => None,
        };
        let class = |(name, size): (&String, usize)| Class { name: name.clone(), size };
        Input {
            outcome: y.kind(),
            label: self.name.clone(),
            follow_up,
            classes: self.classes.iter().zip(strata.sizes()).map(class).collect(),
            positive: strata.positive,
            samples: ids.iter().enumerate().map(sample).collect(),
            ..Input::default()
        }
    }
}

impl Target {
    /// The outcomes of a sound record.
    pub fn of_record(input: &Input) -> Self {
        let samples = || input.samples.iter();
        let values = samples().filter_map(|sample| sample.value).collect();
        match (input.outcome, &input.follow_up) {
            (OutcomeKind::Classes, _) => {
                let classes: Vec<u8> = samples().map(|sample| sample.class).collect();
                Self::Classes(Classes::new(&classes, input.classes.len()))
            }
            (_, None) => Self::Numeric(Numeric::new(values)),
            (_, Some(follow_up)) => {
                let events = samples().filter_map(|sample| sample.event).collect();
                Self::Survival(Survival::new(values, events, follow_up.horizon))
            }
        }
    }
}
