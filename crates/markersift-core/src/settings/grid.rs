//! Crosses lists of options into pipelines.

use super::{Goal, Pipeline, require};
use crate::{Error, Result};

const MAX_PIPELINES: usize = 20_000;

/// Every pipeline that `given` describes. An option multiplies only the pipelines that use it.
pub fn cross(goal: Goal, given: &[(&str, &str)]) -> Result<Vec<Pipeline>> {
    let mut pipelines = vec![Pipeline::default()];
    // Whether an option applies depends only on those declared before it.
    for name in Pipeline::options().iter().map(|option| option.name.as_str()) {
        let mut values: Vec<String> = Vec::new();
        for item in
            given.iter().filter(|(given, _)| *given == name).flat_map(|(_, text)| text.split(','))
        {
            values.extend(expand(name, item.trim())?);
        }
        if values.is_empty() {
            continue;
        }
        require(
            goal == Goal::Compare || values.len() == 1,
            name,
            "select takes one value; compare takes a list",
        )?;
        let users = pipelines.iter().filter(|pipeline| pipeline.uses(name)).count();
        if users == 0 {
            return Err(Error::setting(
                name,
                format!("it does not apply to {}", pipelines[0].why_unused(name)),
            ));
        }
        require(
            users * values.len() <= MAX_PIPELINES,
            name,
            "the lists make more than 20,000 settings; shorten them",
        )?;
        let mut crossed = Vec::new();
        for pipeline in pipelines {
            let first = crossed.len();
            for value in &values {
                let mut variant = pipeline.clone();
                if pipeline.uses(name) {
                    variant.set(name, value)?;
                }
                if !crossed[first..].contains(&variant) {
                    crossed.push(variant);
                }
            }
        }
        pipelines = crossed;
    }
    Ok(pipelines)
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
    let is_sound = from <= to && step > 0 && (to - from) / step < MAX_PIPELINES;
    require(is_sound, name, "write a range as FROM:TO:STEP, such as 5:100:5")?;
    Ok((from..=to).step_by(step).map(|number| number.to_string()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_multiply_only_the_pipelines_that_use_them() {
        let given = [
            ("sampler", "none,smote"),
            ("method", "iefs,mi"),
            ("size", "5:20:5"),
            ("size-per-class", "3"),
        ];
        let labels: Vec<String> =
            cross(Goal::Compare, &given).unwrap().iter().map(Pipeline::to_string).collect();
        assert_eq!(labels.len(), 2 + 4);
        assert_eq!(labels[0], "--method iefs --sampler none --size-per-class 3");
        assert_eq!(labels[5], "--method mi --size 20");
    }

    #[test]
    fn an_option_that_nothing_uses_is_refused() {
        let problem = |given: &[(&str, &str)]| cross(Goal::Select, given).unwrap_err().to_string();
        assert_eq!(
            problem(&[("method", "mi"), ("drop", "1")]),
            "--drop: it does not apply to --method mi with --classifier logistic"
        );
        assert!(
            problem(&[("size", "5"), ("rule", "best")])
                .starts_with("--rule: it does not apply to a panel of a given size")
        );
        assert!(problem(&[("size", "5,6")]).contains("compare takes a list"));
        assert!(problem(&[("method", "mrnr")]).contains("did you mean \"mrmr\""));
    }
}
