//! Crosses lists of options into pipelines. An option multiplies only the pipelines that read it.

use std::collections::{BTreeMap, HashSet};

use super::pipeline;
use super::reader::{Given, Purpose, Reader};
use crate::message;
use crate::message::setting;
use crate::schema::{Goal, PipelineRecord};
use crate::tune::Pipeline;
use crate::{Error, Result};

const MAX_PIPELINES: usize = 20_000;
const TOO_MANY: &str = "the lists make more than 20,000 settings; shorten them";

/// Every pipeline that `given` describes, ordered by the options' declaration and then by their lists.
pub fn cross(
    purpose: Purpose,
    goal: Goal,
    mut given: Given,
) -> Result<Vec<(Pipeline, PipelineRecord)>> {
    for (name, values) in &mut given.0 {
        let items = values.iter().flat_map(|text| text.split(','));
        *values = items.map(|item| expand(name, item.trim())).collect::<Result<Vec<_>>>()?.concat();
    }
    if goal == Goal::Select {
        given.check_single("select takes one value; compare takes a list")?;
    }
    let (mut pipelines, mut picks) = (BTreeMap::new(), Some(Vec::new()));
    while let Some(start) = picks {
        let mut reader = Reader::new(purpose, &given, start);
        let read = pipeline::read(&mut reader)?;
        let index =
            |name| reader.picks.iter().find(|(own, _)| *own == name).map_or(0, |(_, index)| *index);
        pipelines.insert(given.names().map(index).collect::<Vec<_>>(), read);
        if pipelines.len() > MAX_PIPELINES {
            return Err(Error::setting(
                reader.picks.last().map_or("method", |(name, _)| name),
                TOO_MANY,
            ));
        }
        picks = next(reader.picks, &given);
    }
    let (mut pipelines, mut seen): (Vec<_>, _) =
        (pipelines.into_values().collect(), HashSet::new());
    pipelines.retain(|(_, record)| seen.insert(record.values().collect::<Vec<_>>()));
    let is_read = |name: &str| pipelines.iter().any(|(_, record)| record.get(name).is_some());
    given
        .names()
        .find(|name| !is_read(name))
        .map_or(Ok(()), |name| refuse_unread(purpose, name, &given))?;
    Ok(pipelines)
}

/// Counts on as an odometer does. The options after the one that moves are read anew, since they may be others.
fn next(
    mut picks: Vec<(&'static str, usize)>,
    given: &Given,
) -> Option<Vec<(&'static str, usize)>> {
    while let Some((name, index)) = picks.pop() {
        if index + 1 < given.values(name).len() {
            picks.push((name, index + 1));
            return Some(picks);
        }
    }
    None
}

fn refuse_unread(purpose: Purpose, name: &str, given: &Given) -> Result<()> {
    let mut reader = Reader::new(purpose, given, Vec::new());
    let (_, first) = pipeline::read(&mut reader)?;
    let [method, model] = ["method", purpose.outcome.model_option()]
        .map(|name| setting(name, first.get(name).unwrap_or_default()));
    let reason = reader.passed_over.into_iter().find(|(own, _)| *own == name);
    let what = reason.map_or_else(|| message![method, " with ", model], |(_, what)| what);
    Err(Error::setting(name, message!["it does not apply to ", what]))
}

/// The numbers of `FROM:TO` or `FROM:TO:STEP`. Other text stands for itself.
fn expand(name: &str, item: &str) -> Result<Vec<String>> {
    let numbers: Option<Vec<usize>> =
        item.split(':').map(|part| part.trim().parse().ok()).collect();
    let (from, to, step) = match numbers.as_deref() {
        Some(&[from, to]) => (from, to, 1),
        Some(&[from, to, step]) => (from, to, step),
        _ => return Ok(vec![item.to_owned()]),
    };
    if from > to || step == 0 {
        return Err(Error::setting(name, "write a range as FROM:TO:STEP, such as 5:100:5"));
    } else if (to - from) / step >= MAX_PIPELINES {
        return Err(Error::setting(name, TOO_MANY));
    }
    Ok((from..=to).step_by(step).map(|number| number.to_string()).collect())
}

#[cfg(test)]
mod tests {
    use super::super::Settings;
    use super::*;

    #[test]
    fn options_multiply_only_the_pipelines_that_read_them() {
        let given = [
            ("sampler", "none,smote,NONE"),
            ("method", "iefs,mi"),
            ("size", "5:20:5"),
            ("size-per-class", "3"),
        ];
        let settings = Settings::parse(Goal::Compare, &given).unwrap();
        let words = |record: &PipelineRecord| {
            record.given.iter().filter_map(|name| record.get(name)).collect::<Vec<_>>().join(" ")
        };
        let all: Vec<String> = settings.records.iter().map(words).collect();
        assert_eq!(all, ["iefs none 3", "iefs smote 3", "mi 5", "mi 10", "mi 15", "mi 20"]);
    }

    #[test]
    fn only_what_changes_a_ranking_parts_two_searches() {
        let shares = |method, option, values| {
            let settings =
                Settings::parse(Goal::Compare, &[("method", method), (option, values)]).unwrap();
            settings.pipelines[0].search == settings.pipelines[1].search
        };
        assert!(
            shares("mi", "cost", "1,2")
                && shares("consensus", "size", "5,9")
                && shares("iefs", "vote", "score,hard")
        );
        assert!(
            !shares("svm-rfe", "cost", "1,2")
                && !shares("consensus", "trees", "5,9")
                && !shares("iefs", "filter", "mi,jmi")
        );
    }

    #[test]
    fn an_option_that_nothing_reads_is_refused() {
        let problem =
            |given: &[(&str, &str)]| Settings::parse(Goal::Select, given).unwrap_err().to_string();
        assert_eq!(
            problem(&[("method", "mi"), ("drop", "1")]),
            "--drop: it does not apply to --method mi with --classifier logistic"
        );
        assert!(
            problem(&[("size", "5"), ("rule", "best")])
                .starts_with("--rule: it does not apply to a panel of a given size")
        );
        assert!(problem(&[("method", "mi"), ("bins", "4")]).contains("--binning mdl"));
        assert!(problem(&[("drop", "1")]).contains("--method consensus"));
        assert!(problem(&[("size", "5,6")]).contains("compare takes a list"));
        assert!(problem(&[("size", "1:100000000:1")]).contains("more than 20,000"));
        assert!(problem(&[("method", "mrnr")]).contains("did you mean \"mrmr\""));
        assert!(problem(&[("inner-fold", "4")]).contains("did you mean --inner-folds"));
    }
}
