//! Several settings on the same folds.

use super::*;

fn compare(dataset: Dataset, words: &str) -> Results {
    Plan::new(dataset, settings(Goal::Compare, words).unwrap())
        .unwrap()
        .run(1, &Monitor::default())
        .unwrap()
        .results
}

#[test]
fn sharing_work_gives_each_setting_what_select_gives_it() {
    let dataset = Simulated::new(&[20, 14, 8], 60, 6, 1.2, 1).dataset();
    let all: Vec<String> = Method::all().map(|method| method.to_string()).collect();
    let grids = [
        format!("method={} size=2,9 folds=2", all.join(",")),
        "method=iefs rounds=1,3 filter=mi,fcbf,mrmr size-per-class=2,5 classifier=knn,svm folds=2"
            .into(),
        "method=rf-rfe,mi rule=best,one-se,fixed:3 folds=2".into(),
        "method=mrmr,iefs,rf-rfe fold-vote=yes,no size=3,55 inner-folds=3 folds=2".into(),
    ];
    for words in grids {
        let results = compare(dataset.clone(), &words);
        for row in results.comparison.iter().filter(|row| !row.is_baseline) {
            let options = results.settings.pipelines[row.pipeline].values();
            let words: String = options.map(|(name, value)| format!("{name}={value} ")).collect();
            let alone = select(dataset.clone(), &format!("{words} folds=2"));
            assert_eq!(alone.performance.as_ref(), Some(&row.performance), "{words}");
        }
    }
}

#[test]
fn on_noise_every_sampler_and_filter_is_at_chance_and_so_is_the_headline() {
    let words = "method=iefs sampler=none,under,smote filter=mi,fcbf,mrmr size-per-class=2:10:4 classifier=knn,svm folds=3";
    let runs: Vec<Results> = (0..10)
        .map(|seed| compare(Simulated::new(&[50, 10, 6], 150, 0, 0.0, seed).dataset(), words))
        .collect();
    let mean = |of: &dyn Fn(&Results) -> f64| runs.iter().map(of).sum::<f64>() / 10.0 - 1.0 / 3.0;
    assert_eq!(runs[0].settings.pipelines.len(), 54);
    for (pipeline, settings) in runs[0].settings.pipelines.iter().enumerate() {
        let own = |results: &Results| {
            let row =
                results.comparison.iter().find(|row| row.pipeline == pipeline && !row.is_baseline);
            row.unwrap().performance.balanced_accuracy.estimate
        };
        assert!(mean(&own).abs() < 0.09, "{settings:?}");
    }
    assert!(
        mean(&|results| results.winner().unwrap().performance.balanced_accuracy.estimate) > 0.1
    );
    assert!(mean(&score).abs() < 0.05, "{}", mean(&score));
    assert_eq!(runs[0].comparison.iter().filter(|row| row.is_baseline).count(), 2);
}

#[test]
fn every_corrected_metric_is_at_chance_on_noise_and_keeps_a_real_signal() {
    let words = "method=anova,mi,mrmr size=1,3,9 classifier=knn,logistic specificity=0.8 positive=c1 repeats=3";
    let means = |shift: f64| {
        let each = (0..24).map(|seed| {
            let results = compare(Simulated::new(&[20, 20], 80, 4, shift, seed).dataset(), words);
            let (own, winner) = (results.performance.as_ref().unwrap(), results.winner().unwrap());
            let at = results.validation.as_ref().unwrap().at_specificity.as_ref().unwrap();
            let at_specificity = at.sensitivity.estimate.midpoint(at.specificity.estimate);
            [
                winner.performance.auc_macro.estimate,
                score(&results),
                own.auc_macro.estimate,
                at_specificity,
            ]
        });
        each.fold([0.0; 4], |sums, own| std::array::from_fn(|i| sums[i] + own[i] / 24.0))
    };
    let (noise, signal) = (means(0.0), means(2.0));
    assert!(
        noise[0] > 0.58 && noise[1..].iter().all(|mean| (mean - 0.5).abs() < 0.05),
        "{noise:?}"
    );
    assert!(signal[2] > signal[0] - 0.03, "{signal:?}");
}

#[test]
fn the_winners_panel_and_model_are_those_of_select() {
    let dataset = Simulated::new(&[20, 20], 40, 4, 1.2, 2).dataset();
    let settings = settings(Goal::Compare, "method=anova,mrmr size=2,6").unwrap();
    let compared =
        Plan::new(dataset.clone(), settings).unwrap().run(1, &Monitor::default()).unwrap();
    let options = compared.results.pipeline().values();
    let alone =
        run(dataset, &options.map(|(name, value)| format!("{name}={value} ")).collect::<String>());
    assert_eq!(panel(&compared.results), panel(&alone.results));
    let [compared, alone] =
        [compared, alone].map(|run| serde_json::to_value(run.predictor.unwrap()).unwrap());
    assert_eq!(compared["classifier"], alone["classifier"]);
    assert_ne!(compared["population"]["discovery"], alone["population"]["discovery"]);
}
