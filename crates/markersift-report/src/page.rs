//! The report as one HTML page, and its head as a fragment for notebooks. The templates escape all text.

use askama::Template;
use markersift_core::schema::{Estimate, Metric, OutcomeKind};
use markersift_core::{Goal, Results};

use crate::figures::Figure;
use crate::listings::{self, Listing};
use crate::{clinical, methods, numbers, printable, summary};

#[derive(Template)]
#[template(path = "report.html")]
pub(crate) struct Page<'a> {
    pub overview: Overview,
    pub sections: Vec<Section<'a>>,
    pub methods: &'a str,
    pub references: &'a [&'a str],
    pub notes: &'a [String],
    /// What identifies the run: a name and a value each.
    pub provenance: Vec<(&'static str, String)>,
}

#[derive(Template)]
#[template(path = "notebook.html")]
pub(crate) struct Fragment<'a> {
    pub figures: &'a [(&'static str, Figure)],
    pub overview: Overview,
    pub listing: Option<Listing>,
}

/// What a reader needs first.
pub(crate) struct Overview {
    pub title: String,
    pub data: String,
    /// A name, a value and a remark each.
    pub cards: Vec<[String; 3]>,
    pub warnings: Vec<String>,
    pub findings: Vec<String>,
    /// Plain words for the terms in those.
    pub terms: &'static str,
}

#[derive(Default)]
pub(crate) struct Section<'a> {
    title: &'static str,
    /// Sets the section apart as one whose scores are not validated.
    caution: Option<&'static str>,
    findings: Vec<String>,
    blocks: Vec<Block<'a>>,
}

pub(crate) enum Block<'a> {
    Figure(&'a str, &'a Figure),
    Listing(Listing),
}

impl<'a> Section<'a> {
    fn is_shown(&self) -> bool {
        !self.blocks.is_empty() || !self.findings.is_empty()
    }

    fn anchor(&self) -> String {
        format!("on-{}", self.title.to_lowercase().replace(' ', "-"))
    }

    /// Those of `blocks` that there are. A section without any is not shown.
    pub fn new(title: &'static str, blocks: Vec<Option<Block<'a>>>) -> Self {
        Self { title, blocks: blocks.into_iter().flatten().collect(), ..Self::default() }
    }
}

impl<'a> Block<'a> {
    pub fn figure(figures: &'a [(&'static str, Figure)], wanted: &str) -> Option<Self> {
        figures
            .iter()
            .find(|(name, _)| *name == wanted)
            .map(|(name, figure)| Self::Figure(name, figure))
    }
}

macro_rules! new_samples {
    () => { "Outer folds are parts of this study, each left out in turn and then predicted. Those “new samples” are no independent cohort." };
}

/// A command without the folders of its files, which tell of the user's computer and not of the run.
pub(crate) fn without_folders(command: &str) -> String {
    let mut short = String::new();
    for (place, part) in command.split('\'').enumerate() {
        // Within quotes, a path may have spaces.
        let words: Vec<&str> =
            if place % 2 == 1 { vec![part] } else { part.split_inclusive([' ', '=']).collect() };
        for word in words {
            let start = if word.starts_with("--") {
                word.find('=').map_or(0, |at| at + 1)
            } else {
                2 * usize::from(word.starts_with("-o"))
            };
            let (option, word) = word.split_at(start);
            short += option;
            let is_path = word.starts_with(['/', '~'])
                || word.starts_with("../")
                || word.get(1..3) == Some(":\\");
            let name = word
                .trim_end()
                .trim_end_matches(['/', '\\'])
                .rfind(['/', '\\'])
                .filter(|_| is_path);
            short += name.map_or(word, |last| &word[last + 1..]);
        }
        short.push('\'');
    }
    short.pop();
    short
}

const TUNING: &str = "Tuning scores helped to choose the panel, so they are optimistic. Do not report them as its performance.";

/// The whole report, which needs no other file.
pub fn html(results: &Results, figures: &[(&'static str, Figure)]) -> String {
    let (figure, section) = (|name| Block::figure(figures, name), Section::new);
    let table = |listing: Option<Listing>| listing.map(Block::Listing);
    let sections = vec![
        section(
            "The settings",
            vec![
                table(listings::leaders(results, 20)),
                figure("balanced-accuracy"),
                figure("accuracy"),
                figure("auc"),
                figure("r2"),
                figure("concordance"),
            ],
        ),
        section(
            "The panel",
            vec![
                table(listings::panel(results, 500)),
                figure("heatmap"),
                figure("values"),
                figure("agreement"),
                table(clinical::effects(results, 500)),
                table(clinical::formula(results)),
            ],
        ),
        Section {
            findings: summary::details(results).iter().map(ToString::to_string).collect(),
            ..section(
                "Validation",
                vec![
                    figure("scores"),
                    figure("predicted"),
                    figure("risk-groups"),
                    figure("permutation"),
                    figure("confusion"),
                    figure("roc"),
                    figure("calibration"),
                    figure("decision"),
                    figure("learning"),
                    table(clinical::thresholds(results)),
                    table(listings::by_class(results)),
                    table(listings::missed(results)),
                    table(listings::largest_errors(results)),
                ],
            )
        },
        Section {
            caution: Some(TUNING),
            ..section(
                "Tuning",
                vec![figure("size"), figure("votes"), table(listings::thresholds(results))],
            )
        },
    ];

    let (methods, references) = &methods::section(results);
    let provenance = vec![
        ("Command", without_folders(&results.command)),
        ("Version", format!("markersift {}", results.version)),
        ("Seed", results.settings.protocol.seed.to_string()),
        ("Input digest", results.input.digest.clone()),
    ];
    render(&Page {
        overview: Overview::new(results),
        sections,
        methods,
        references,
        notes: &results.notes,
        provenance,
    })
}

/// The summary, the head of the panel or of the leaders, and the figures, as HTML whose styles touch nothing else on a page.
pub fn notebook(results: &Results) -> String {
    let listing = listings::leaders(results, 10).or_else(|| listings::panel(results, 20));
    render(&Fragment {
        overview: Overview::with_details(results),
        listing,
        figures: &crate::figures::all(results),
    })
}

pub(crate) fn render(template: &impl Template) -> String {
    printable(&template.render().expect("memory takes any page"))
}

impl Overview {
    /// For a notebook, which has no sections.
    fn with_details(results: &Results) -> Self {
        let mut overview = Self::new(results);
        overview.findings.extend(summary::details(results).iter().map(ToString::to_string));
        overview
    }

    fn new(results: &Results) -> Self {
        let Results { input, settings, validation, .. } = results;
        let metric = results.headline.metric;
        let card = |name: &str, value: String, remark: String| [name.into(), value, remark];
        let score = |name: &str, score: Estimate, more: String| {
            card(
                name,
                numbers::value(metric, score.estimate),
                format!("95% interval {}{more}", numbers::interval(metric, score)),
            )
        };
        let (title, size) = match settings.goal {
            Goal::Select => {
                let of = format!("of {}", summary::features(input.n_features));
                ("Biomarker panel", card("Panel", results.panel.len().to_string(), of))
            }
            Goal::Compare => {
                let count = settings.pipelines.len().to_string();
                ("Comparison of settings", card("Settings", count, "on the same folds".into()))
            }
        };
        let chance = format!("; chance is {}", numbers::value(metric, results.chance()));
        let cards = [
            Some(size),
            results.score().map(|own| score(&numbers::heading(metric), own, chance)),
            validation.as_ref().and_then(|validation| {
                Some(score(
                    "With all features",
                    validation.all_features.performance.get(metric)?,
                    String::new(),
                ))
            }),
            validation.as_ref().and_then(|validation| validation.stability).map(|stability| {
                let remark = "1 if other samples pick the same features, 0 if at random";
                card("Stability", numbers::digits(Metric::Mcc, stability.estimate), remark.into())
            }),
        ];
        let doubt = summary::doubt(results);
        let findings = summary::scores(results)
            .into_iter()
            .map(Into::into)
            .chain(summary::changes(results).cloned())
            .chain(summary::best_setting(results));
        let findings = findings
            .map(|line| line.to_string())
            .filter(|line| Some(line.as_str()) != doubt)
            .collect();
        Self {
            title: format!("{title} for “{}”", input.label),
            data: summary::data_and_source(input),
            cards: cards.into_iter().flatten().collect(),
            warnings: doubt
                .map(str::to_owned)
                .into_iter()
                .chain(results.warnings.clone())
                .collect(),
            findings,
            terms: match (validation, input.outcome) {
                (None, _) => "",
                (_, OutcomeKind::Classes) => concat!(
                    new_samples!(),
                    " MCC is a correlation of calls with classes: 1 is perfect, and 0 chance."
                ),
                _ => new_samples!(),
            },
        }
    }
}
