//! The page and its figures, from real runs on small simulated tables.

use std::collections::BTreeSet;

use markersift_core::data::Annotation;
use markersift_core::settings::Method;
use markersift_core::simulate::Simulated;
use markersift_core::target::Observed;
use markersift_core::{
    Cohort, Dataset, ExternalValidation, Goal, Monitor, OutcomeKind, Plan, Results, Settings,
    Stored,
};
use markersift_report::{external, files, html, notebook, paths};
use resvg::usvg::roxmltree;
use serde_json::{Value, json};

fn run_on(dataset: Dataset, goal: Goal, words: &str) -> Results {
    let given: Vec<_> = words.split(' ').map(|word| word.split_once('=').unwrap()).collect();
    let settings = Settings::parse_for(dataset.outcome, goal, &given).unwrap();
    let plan = Plan::new(dataset, settings).unwrap();
    plan.run(1, &Monitor::default()).unwrap().results
}

fn study() -> Dataset {
    let values = (0..24).map(|row| format!("site {}", row % 2)).collect();
    let batches = Some(Annotation { name: "site".into(), values });
    Dataset { batches, ..Simulated::new(&[9, 8, 7], 12, 3, 3.0, 1).dataset() }
}

fn run(goal: Goal, words: &str) -> Results {
    run_on(study(), goal, words)
}

fn run_for(outcome: OutcomeKind, goal: Goal, words: &str) -> Results {
    run_on(study_of(outcome), goal, words)
}

/// A model on its own samples, whose names are markup.
fn validation(outcome: OutcomeKind) -> ExternalValidation {
    let mut dataset = if outcome == OutcomeKind::Classes { study() } else { study_of(outcome) };
    dataset.table.features.iter_mut().for_each(|name| name.insert_str(0, "<i>"));
    let settings = Settings::parse_for(
        outcome,
        Goal::Select,
        &[("method", "anova"), ("size", "3"), ("folds", "2")],
    );
    let run =
        Plan::new(dataset.clone(), settings.unwrap()).unwrap().run(1, &Monitor::default()).unwrap();
    let observed = Observed {
        ids: &dataset.table.samples,
        column: &dataset.labels,
        times: dataset.times.as_ref(),
    };

    run.predictor.unwrap().validate(Cohort::new(&dataset.table), observed, &[], Vec::new()).unwrap()
}

/// The first feature is the number, or rises with the time.
fn study_of(outcome: OutcomeKind) -> Dataset {
    let (mut dataset, column) = (study(), |values| Annotation { name: "y".into(), values });
    let numbers = dataset
        .table
        .values
        .column(0)
        .iter()
        .zip(0..)
        .map(|(value, row)| (9.0 + value + (row % 3) as f32).to_string());
    dataset.labels = column(numbers.collect());
    if outcome == OutcomeKind::Survival {
        let events = column((0..24).map(|row| (row % 4 > 0).to_string()).collect());
        dataset.times = Some(std::mem::replace(&mut dataset.labels, events));
    }
    Dataset { outcome, ..dataset }
}

/// Between them, they have every figure.
fn examples() -> [Results; 7] {
    [
        run(Goal::Select, "method=rf-rfe trees=5 folds=2 permutations=2 learning-curve=true"),
        run(Goal::Select, "size=2 trees=5 no-validation=true"),
        run(Goal::Compare, "method=anova,mrmr size=1,2 folds=2"),
        run_for(OutcomeKind::Numeric, Goal::Select, "method=rf-rfe trees=5 folds=2 permutations=2"),
        run_for(OutcomeKind::Survival, Goal::Select, "size=2 trees=5 folds=2"),
        run_for(OutcomeKind::Numeric, Goal::Compare, "method=anova size=1,2 folds=2"),
        run_for(OutcomeKind::Survival, Goal::Compare, "method=anova size=1,2 folds=2"),
    ]
}

fn methods(results: &Results) -> String {
    html(results).split_once("<h2>Methods").unwrap().1.to_owned()
}

#[test]
fn each_kind_of_run_has_its_figures_and_the_list_of_paths_has_all() {
    let expected = [
        "scores heatmap values permutation learning size votes roc confusion calibration",
        "heatmap values agreement",
        "scores heatmap values balanced-accuracy accuracy auc",
        "scores heatmap values permutation size votes predicted",
        "scores heatmap values risk-groups calibration decision",
        "scores heatmap values r2",
        "scores heatmap values concordance",
    ];
    let mut written = BTreeSet::new();
    for (results, expected) in examples().iter().zip(expected) {
        let (files, page) = (files(results), html(results));
        let names = files
            .iter()
            .filter_map(|(path, _)| path.strip_prefix("figures/")?.strip_suffix(".svg"));
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected);
        assert!(expected.split(' ').all(|name| page.contains(&format!("<figure id=\"{name}\""))));
        written.extend(files.into_iter().map(|(path, _)| path));
    }
    for outcome in [OutcomeKind::Classes, OutcomeKind::Numeric, OutcomeKind::Survival] {
        let files = external::files(&validation(outcome));
        let page = str::from_utf8(&files[0].1).unwrap();
        assert!(
            page.contains("-aligned\"") && page.contains("&#60;i&#62;") && !page.contains("<i>")
        );
        written.extend(files.into_iter().map(|(path, _)| path));
    }
    assert_eq!(written, paths().into_iter().collect());
}

#[test]
fn a_png_file_shows_its_text() {
    let mut results = run(Goal::Select, "method=anova size=1 no-validation=true");
    let mut image_with = |name: &str| {
        results.panel[0].feature = name.into();
        files(&results).into_iter().find(|(path, _)| path == "figures/values.png").unwrap().1
    };
    assert!(image_with("α") != image_with("β"));
}

#[test]
fn names_stay_text() {
    let mut dataset = study();
    for name in dataset.table.features.iter_mut().chain(&mut dataset.labels.values) {
        *name = format!("<i>&\"\u{1}\u{ffff}{name}");
    }
    let results = run_on(dataset, Goal::Select, "method=anova size=3 folds=2");
    for page in [html(&results), notebook(&results)] {
        assert!(
            page.contains("&#60;i&#62;&#38;") && !page.contains("<i>") && !page.contains('\u{1}')
        );
    }
    let (_, svg) =
        files(&results).into_iter().find(|(path, _)| path.ends_with("heatmap.svg")).unwrap();
    let svg = roxmltree::Document::parse(str::from_utf8(&svg).unwrap()).unwrap();
    for name in ["<i>&\"  f0", "<i>&\"  c2"] {
        assert!(svg.descendants().any(|node| node.text().is_some_and(|text| text.trim() == name)));
    }
}

#[test]
fn the_methods_follow_the_settings() {
    for (goal, words, said, unsaid) in [
        (
            Goal::Select,
            "method=rf-rfe trees=5 rule=within:90 folds=3 repeats=2",
            "voted for its subset at the smallest size with at least 90%|of 5 trees|3-fold cross-validation, stratified by class, repeated 2 times|Genes 9(6)|equal weight",
            "shuffles",
        ),
        (
            Goal::Select,
            "method=iefs filter=mrmr size-per-class=2 classifier=knn balance=none",
            "2 for each class|3 nearest neighbours, one for each class|Yang J, Zhou J|Peng H",
            "equal weight|inner cross|Breiman",
        ),
        (
            Goal::Select,
            "method=fcbf no-validation=true",
            "The method itself settled|not validated|Yu L",
            "cross-validation|Nogueira",
        ),
        (
            Goal::Compare,
            "method=anova,mrmr size=1,2",
            "compared 4 settings|Tsamardinos I|Peng H|gave a panel",
            "shuffles",
        ),
    ] {
        let text = methods(&run(goal, words));
        assert!(said.split('|').all(|phrase| text.contains(phrase)), "{text}");
        assert!(!unsaid.split('|').any(|phrase| text.contains(phrase)), "{text}");
    }
}

#[test]
fn every_paper_that_a_method_cites_has_its_reference() {
    for method in Method::all() {
        let results = run(Goal::Select, &format!("method={method} size=1 no-validation=true"));
        let text = methods(&results);
        let cited = results.glossary[&format!("method:{method}")]
            .text
            .split(['(', ')'])
            .filter_map(|part| part.rsplit_once(' '));
        for (authors, year) in
            cited.filter(|(_, year)| year.len() == 4 && year.parse::<u16>().is_ok())
        {
            let (first, year) = (authors.split(' ').next().unwrap(), format!("({year})"));
            let is_it =
                |line: &str| line.starts_with(&format!("<li>{first} ")) && line.contains(&year);
            assert!(text.lines().any(is_it), "{method}");
        }
    }
}

#[test]
fn the_most_missed_sample_is_the_mislabelled_one() {
    let mut dataset = Simulated::new(&[15, 15], 4, 4, 6.0, 1).dataset();
    dataset.labels.values[3] = "c1".into();
    let page = html(&run_on(dataset, Goal::Select, "method=anova size=4 repeats=2"));
    let row = page
        .split_once("class=\"missed\"")
        .unwrap()
        .1
        .lines()
        .find(|line| line.starts_with("<tr><td"));
    let cells = row.unwrap().split('<').filter_map(|tag| tag.split_once('>')).map(|(_, text)| text);
    assert_eq!(
        cells.filter(|text| !text.is_empty()).collect::<Vec<_>>()[..4],
        ["s3", "c1", "c0", "2 of 2"]
    );
}

#[test]
fn ten_thousand_samples_make_a_small_page() {
    let dataset = Simulated::new(&[5000, 4990, 10], 50, 6, 1.0, 1).dataset();
    let page = html(&run_on(dataset, Goal::Select, "method=anova size=50 folds=2"));
    assert!(page.len() < 2_000_000 && page.contains("of the 10000 samples"), "{}", page.len());
}

/// Calls `visit` on each value within `value`, with the name of the nearest field.
fn walk(value: &mut Value, field: &str, visit: &mut impl FnMut(&str, &mut Value)) {
    visit(field, value);
    match value {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, value)| walk(value, name, visit))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, field, visit)),
        _ => {}
    }
}

/// `results` after `change`, if they still load.
fn damaged(results: &Results, mut change: impl FnMut(&str, &mut Value)) -> Option<Results> {
    let mut value = serde_json::to_value(results).unwrap();
    walk(&mut value, "", &mut change);
    Results::from_json(value.to_string().as_bytes()).ok().filter(|loaded| loaded != results)
}

#[test]
fn damaged_results_that_load_still_give_a_page() {
    let odd = [json!(0), json!(u64::MAX), json!(-1e308), json!(1e308), json!([]), json!("")];
    let mut drawn = 0;
    for results in examples() {
        let mut fields = BTreeSet::new();
        damaged(&results, |field, _| fields.extend([field.to_owned()]));
        for (field, odd) in fields.iter().flat_map(|field| odd.iter().map(move |odd| (field, odd)))
        {
            let change = |name: &str, value: &mut Value| {
                if name == field && std::mem::discriminant(value) == std::mem::discriminant(odd) {
                    *value = odd.clone();
                }
            };
            if let Some(results) = damaged(&results, change) {
                assert!(html(&results).ends_with("</html>"), "{field} = {odd}");
                drawn += 1;
            }
        }
    }
    assert!(drawn > 150, "{drawn}");
}

#[test]
fn absurd_numbers_still_give_images() {
    for results in examples() {
        let mut odd = [1e308, -1e308, 1e-320, 0.0, 3e38].into_iter().cycle();
        let absurd = damaged(&results, |field, value| {
            if value.is_f64() && !["cost", "threshold", "l1_ratio"].contains(&field) {
                // The panel's values are f32.
                let limit = if field == "values" { 3e38 } else { f64::MAX };
                *value = json!(odd.next().map(|odd: f64| odd.clamp(-limit, limit)));
            }
        });
        assert_eq!(absurd.map(|absurd| files(&absurd).len()), Some(files(&results).len()));
    }
}
