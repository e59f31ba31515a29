//! A paragraph for a paper's methods section, true to the settings, and the papers that it cites.

use markersift_core::learn::classifier::Kind;
use markersift_core::pipeline::{Rule, most_trials};
use markersift_core::results::Validation;
use markersift_core::settings::{Balance, Method, Pipeline, Size};
use markersift_core::validate::interval::WIDENING;
use markersift_core::{Goal, Results};

/// How the text cites a paper, and its full reference.
static PAPERS: [(&str, &str); 11] = [
    ("Breiman 2001", "Breiman L (2001). Random forests. Machine Learning 45(1):5–32."),
    (
        "Chen et al. 2018",
        "Chen Q, Meng Z, Liu X, Jin Q, Su R (2018). Decision variants for the automatic determination of optimal feature subset in RF-RFE. Genes 9(6):301. doi:10.3390/genes9060301",
    ),
    (
        "Guyon et al. 2002",
        "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for cancer classification using support vector machines. Machine Learning 46:389–422. doi:10.1023/A:1012487302797",
    ),
    (
        "Kursa and Rudnicki 2010",
        "Kursa MB, Rudnicki WR (2010). Feature selection with the Boruta package. Journal of Statistical Software 36(11):1–13. doi:10.18637/jss.v036.i11",
    ),
    (
        "Nogueira et al. 2018",
        "Nogueira S, Sechidis K, Brown G (2018). On the stability of feature selection algorithms. Journal of Machine Learning Research 18(174):1–54.",
    ),
    (
        "Peng et al. 2005",
        "Peng H, Long F, Ding C (2005). Feature selection based on mutual information: criteria of max-dependency, max-relevance, and min-redundancy. IEEE Transactions on Pattern Analysis and Machine Intelligence 27(8):1226–1238. doi:10.1109/TPAMI.2005.159",
    ),
    (
        "Tsamardinos et al. 2018",
        "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. Machine Learning 107(12):1895–1922. doi:10.1007/s10994-018-5714-4",
    ),
    (
        "Yang and Moody 1999",
        "Yang HH, Moody J (1999). Data visualization and feature selection: new algorithms for nongaussian data. Advances in Neural Information Processing Systems 12.",
    ),
    (
        "Yang et al. 2016",
        "Yang J, Zhou J, Zhu Z, Ma X, Ji Z (2016). Iterative ensemble feature selection for multiclass classification of imbalanced microarray data. Journal of Biological Research-Thessaloniki 23(Suppl 1):13. doi:10.1186/s40709-016-0045-8",
    ),
    (
        "Yu and Liu 2003",
        "Yu L, Liu H (2003). Feature selection for high-dimensional data: a fast correlation-based filter solution. Proceedings of the 20th International Conference on Machine Learning, 856–863.",
    ),
    (
        "Zou and Hastie 2005",
        "Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. Journal of the Royal Statistical Society, Series B 67(2):301–320.",
    ),
];

fn cited_in(text: &str) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    PAPERS.iter().filter(move |(short, _)| text.contains(short))
}

/// The full references of the papers that `paragraph` cites.
pub fn references(paragraph: &str) -> Vec<&'static str> {
    cited_in(paragraph).map(|(_, full)| *full).collect()
}

pub fn paragraph(results: &Results) -> String {
    let mut sentences = data(results);
    if let Some(winner) = results.winner() {
        sentences.push(comparison(results));
        sentences.extend(selection(results, &results.settings.pipelines[winner.pipeline]));
    } else {
        sentences.extend(selection(results, &results.settings.pipelines[0]));
    }
    match &results.validation {
        Some(validation) => sentences.extend(validated(results, validation)),
        None => sentences.push("The panel was not validated.".into()),
    }
    sentences.join(" ")
}

fn data(Results { input, version, settings, .. }: &Results) -> Vec<String> {
    let (n, p, k) = (input.samples.len(), input.n_features, input.classes.len());
    let seed = settings.protocol.seed;
    let sentences = [
        Some(format!(
            "We analysed {p} features in {n} samples of {k} classes with markersift {version} (seed {seed})."
        )),
        input.counts.then(|| "Counts were put on the scale log2(1 + counts per million).".into()),
        (input.n_constant > 0)
            .then(|| format!("Constant or empty features ({}) were set aside.", input.n_constant)),
        (input.n_faint > 0).then(|| format!("Since depth differed by class, features with under 10 expected reads at the shallower depth were set aside within each fold ({} in the final fit).", input.n_faint)),
        Some(
            "Any missing value was replaced by the feature's median in the training samples."
                .into(),
        ),
    ];
    sentences.into_iter().flatten().collect()
}

fn comparison(results: &Results) -> String {
    let mut methods = Vec::new();
    for method in results.settings.pipelines.iter().map(|pipeline| pipeline.method.summary()) {
        if !methods.contains(&method) {
            methods.push(method);
        }
    }
    format!(
        "We compared {} settings on the same folds, which ranked features by {}.",
        results.settings.pipelines.len(),
        methods.join("; by ")
    )
}

fn selection(results: &Results, pipeline: &Pipeline) -> Vec<String> {
    let is_select = results.settings.goal == Goal::Select;
    let (input, opening) =
        (&results.input, if is_select { "Features" } else { "In the best setting, features" });
    let each = if pipeline.uses("vote") { ", one for each class against the rest" } else { "" };
    let options: Vec<String> =
        pipeline.values().iter().map(|(name, value)| format!("{name} {value}")).collect();
    let sentences = [
        Some(format!("{opening} were ranked by {}.", pipeline.method.summary())),
        parts(results, pipeline),
        Some(sizing(pipeline)),
        Some(most_trials(pipeline, input.samples.len()))
            .filter(|&most| pipeline.tunes() && most < pipeline.inner_folds)
            .map(|most| format!("At most {most} of the inner folds were held out.")),
        Some(format!("The classifier was {}{each}.", classifier(pipeline))),
        (pipeline.balance == Balance::Classes).then(|| "Classes were given equal weight.".into()),
        (!input.covariates.is_empty()).then(|| {
            format!("Every model also held the covariates: {}.", input.covariates.join(", "))
        }),
        pipeline.specificity.map(|wanted| {
            format!(
                "A threshold for {:.1}% specificity was set on the inner folds' held-out samples.",
                100.0 * wanted
            )
        }),
        Some(format!("The full settings were: {}.", options.join(", "))),
        is_select.then(|| {
            format!(
                "Applied to all samples, this gave a panel of {}.",
                crate::summary::features(results.panel.len())
            )
        }),
    ];
    sentences.into_iter().flatten().collect()
}

/// Cites the methods within the method: the members of a consensus, or a filter.
fn parts(results: &Results, pipeline: &Pipeline) -> Option<String> {
    let filter = pipeline.uses("filter").then(|| pipeline.filter.to_string());
    let names = results.members.iter().chain(&filter);
    let summaries: String = names.flat_map(|name| name.parse()).map(Method::summary).collect();
    let cited: Vec<&str> = cited_in(&summaries).map(|(short, _)| *short).collect();
    (!cited.is_empty())
        .then(|| format!("That ranking builds on earlier work ({}).", cited.join("; ")))
}

fn sizing(pipeline: &Pipeline) -> String {
    let inner = format!("an inner cross-validation with up to {} folds", pipeline.inner_folds);
    let rule = |rule| {
        match rule {
        Rule::Auto => "the smallest size with the highest balanced accuracy (fewer than ten features had to lead by a standard error, or be perfect)".into(),
        Rule::Best => "the smallest size with the highest balanced accuracy".into(),
        Rule::Within(percent) => {
            format!("the smallest size with at least {percent}% of the highest balanced accuracy")
        }
        Rule::OneSe => {
            "the smallest size within one standard error of the highest mean balanced accuracy"
                .into()
        }
        Rule::Fixed(size) => format!("a size of {size}"),
    }
    };
    match pipeline.sizing() {
        Size::Total(size) => format!("The panel's size was set in advance to {size}."),
        Size::PerClass(size) => {
            format!("The panel's size was set in advance to {size} for each class.")
        }
        Size::Own => "The method itself settled the panel's size.".into(),
        Size::Tuned(used) if pipeline.method.votes() => format!(
            "Each fold of {inner} voted for its subset at {}, and the panel held the features above the vote threshold of highest balanced accuracy.",
            rule(used)
        ),
        Size::Tuned(used) => format!("The panel had {} in {inner}.", rule(used)),
    }
}

fn classifier(pipeline: &Pipeline) -> String {
    let learner = pipeline.learner();
    let forest = format!("a random forest (Breiman 2001) of {} trees", learner.forest.trees);
    match learner.kind {
        Kind::Forest => forest,
        Kind::Knn => format!("a vote of the {} nearest neighbours", learner.neighbours),
        Kind::Svm => "a linear support vector machine".into(),
        Kind::Logistic => "a penalised logistic regression".into(),
        Kind::Blend => format!("a blend of {forest} and a penalised logistic regression"),
    }
}

fn validated(results: &Results, validation: &Validation) -> Vec<String> {
    let repeats = match validation.repeats.len() {
        1 => String::new(),
        count => format!(", repeated {count} times"),
    };
    let folds = match &results.input.fold_column {
        Some(column) => format!(" that held out each value of \"{column}\" in turn"),
        None => ", stratified by class".into(),
    };
    let is_compare = results.settings.goal == Goal::Compare;
    let whose = if is_compare { "the best setting's" } else { "the" };
    let sentences = [
        Some(format!(
            "Performance was estimated by {}-fold cross-validation{folds}{repeats}, in which imputation, selection, tuning and fitting were all redone on each fold's training samples alone.",
            validation.folds.len()
        )),
        results.input.n_groups.map(|count| format!("The samples formed {count} groups, which were never split between folds.")),
        is_compare.then(|| "The score of choosing the best setting was corrected for that choice by bootstrap (Tsamardinos et al. 2018).".into()),
        results.performance.as_ref().map(|performance| {
            let score = performance.balanced_accuracy.map(|share| 100.0 * share);
            format!(
                "Balanced accuracy, the mean sensitivity of the classes over the pooled held-out predictions, was {:.1}% (95% interval {:.1} to {:.1}). The interval combines the classes' Wilson intervals, with standard errors widened {WIDENING} times for the dependence between folds, and its upper end allows for the final model's larger training set.",
                score.estimate, score.low, score.high
            )
        }),
        validation.stability.map(|stability| {
            format!("The stability of {whose} panels across folds (Nogueira et al. 2018) was {:.2}.", stability.estimate)
        }),
        validation.permutation.as_ref().map(|test| {
            format!("Redoing the whole procedure on {} shuffles of the labels gave {}.", test.null.len(), crate::summary::p_value(test))
        }),
    ];
    sentences.into_iter().flatten().collect()
}
