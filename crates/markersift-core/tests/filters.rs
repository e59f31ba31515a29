//! The information filters against known values and against plain versions of their definitions.

use markersift_core::data::View;
use markersift_core::select::anova::f_scores;
use markersift_core::select::{Selection, Selector, fcbf::Fcbf, jmi::Jmi, mi::Mi, mrmr::Mrmr};
use markersift_core::simulate::Simulated;
use markersift_core::target::Training;
use markersift_core::transform::bins::{Binning, Bins};
use markersift_core::{Context, Matrix};

fn select(selector: &dyn Selector, data: &Training, depth: usize) -> Selection {
    selector.select(data, depth, &Context::new(0)).unwrap()
}

fn score(selector: &dyn Selector, values: &[f32], y: &[u8]) -> f64 {
    let x = Matrix::new(y.len(), 1, values.to_vec());
    select(selector, &Training::new(View::new(&x), y, 256), 1).scores[0]
}

fn digits<T: From<u8>>(text: &str) -> Vec<T> {
    text.chars().map(|digit| T::from(digit.to_digit(16).unwrap() as u8)).collect()
}

fn entropy<T: Ord>(items: impl IntoIterator<Item = T>) -> f64 {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    let shares = items.chunk_by(T::eq).map(|same| same.len() as f64 / items.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

fn information<T: Ord>(a: &[T], b: &[u8]) -> f64 {
    entropy(a) + entropy(b) - entropy(a.iter().zip(b))
}

/// Fayyad and Irani's rule, tried at every gap of the sorted `cells`.
fn mdl_cuts(cells: &[(f32, u8)]) -> Vec<f32> {
    let h = |cells: &[(f32, u8)]| entropy(cells.iter().map(|cell| cell.1));
    let k = |cells: &[(f32, u8)]| {
        (0..8).filter(|&c| cells.iter().any(|cell| cell.1 == c)).count() as f64
    };
    let n = cells.len() as f64;
    let gain = |at: usize| {
        h(cells) - (at as f64 * h(&cells[..at]) + (n - at as f64) * h(&cells[at..])) / n
    };
    let gaps: Vec<usize> = (1..cells.len()).filter(|&at| cells[at - 1].0 < cells[at].0).collect();
    let best =
        gaps.iter().map(|&at| (at, gain(at))).reduce(|a, b| if b.1 > a.1 + 1e-12 { b } else { a });
    let Some((at, gain)) = best else { return Vec::new() };
    let (low, high) = cells.split_at(at);
    let delta = (3f64.powf(k(cells)) - 2.0).log2() - k(cells) * h(cells)
        + k(low) * h(low)
        + k(high) * h(high);
    if gain < 1e-12 || gain <= ((gaps.len() as f64).log2() + delta) / n {
        return Vec::new();
    }
    [mdl_cuts(low), vec![cells[at - 1].0], mdl_cuts(high)].concat()
}

fn mdl_bins(table: &Simulated) -> Vec<Vec<u8>> {
    let bins = |values: &[f32]| {
        let mut cells: Vec<_> = values.iter().copied().zip(table.y.iter().copied()).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let cuts = mdl_cuts(&cells);
        values.iter().map(|value| cuts.iter().filter(|&cut| cut < value).count() as u8).collect()
    };
    (0..table.x.n_columns()).map(|j| bins(table.x.column(j))).collect()
}

/// Markers and noise, with few, some and many ties.
fn tables() -> impl Iterator<Item = Simulated> {
    [&[50, 20][..], &[70, 65], &[30, 25, 12], &[20, 9, 15, 3, 22]].into_iter().map(|sizes| {
        let mut table = Simulated::new(sizes, 170, 155, 1.8, 3);
        for (j, steps) in (0..170).zip([1e4, 5.0, 0.8, 1e4, 0.8, 5.0, 2.0].into_iter().cycle()) {
            table.x.column_mut(j).iter_mut().for_each(|value| *value = (*value * steps).round());
        }
        table
    })
}

/// Takes the best of the `candidates` left, by `criterion` and then by the F statistic.
fn greedy(
    data: &Training,
    mut candidates: Vec<usize>,
    window: usize,
    size: usize,
    criterion: impl Fn(usize, &[usize]) -> f64,
) -> Vec<usize> {
    let (second, mut chosen) = (f_scores(data), Vec::new());
    while chosen.len() < size && !candidates.is_empty() {
        let key = |&f: &usize| ((criterion(f, &chosen) * 1e9).round(), second[f], -(f as f64));
        let keys = candidates.iter().take(window).map(key).enumerate();
        let best = keys.max_by(|a, b| a.1.partial_cmp(&b.1).unwrap()).unwrap().0;
        chosen.push(candidates.remove(best));
    }
    chosen
}

#[test]
fn information_gain_and_uncertainty_are_wekas() {
    for (x, y, gain) in [
        ("123456789abc", "000011112222", 1.5849625007),
        ("123456789abc", "000011110000", 0.0),
        ("111122", "000111", 0.4591479170),
        ("1111112222", "0000011111", 0.6099865470),
    ] {
        assert!((score(&Mi::default(), &digits(x), &digits(y)) - gain).abs() < 1e-9, "{x} {y}");
    }
    let uncertainty = score(&Fcbf::default(), &digits("1111112222"), &digits("0000011111"));
    assert!((uncertainty - 0.6189770040).abs() < 1e-9);
}

#[test]
fn unsupervised_bins_fall_where_they_should() {
    for (binning, count, x, bins) in [
        (Binning::EqualWidth, 2, "0145a", "00011"),
        (Binning::EqualWidth, 2, "1256b", "00001"),
        (Binning::EqualWidth, 10, "0112f", "00019"),
        (Binning::EqualFrequency, 3, "f12934", "200211"),
        (Binning::EqualFrequency, 2, "0111111", "0111111"),
        (Binning::EqualFrequency, 10, "0000000012", "0000000012"),
    ] {
        // Only these bins, or finer ones, tell all of this class; only these have no more entropy.
        let fcbf = Fcbf { bins: Bins { binning, count }, threshold: 0.0 };
        assert_eq!(score(&fcbf, &digits(x), &digits(bins)), 1.0, "{binning} {x}");
    }
}

#[test]
fn a_column_that_tells_255_classes_apart_has_all_their_entropy() {
    let y: Vec<u8> = (0..255).flat_map(|class| [class; 400]).collect();
    let x: Vec<f32> = y.iter().map(|&class| class.into()).collect();
    assert!((score(&Mi::default(), &x, &y) - 255f64.log2()).abs() < 1e-9);
    assert_eq!(score(&Fcbf::default(), &x, &y), 1.0);
}

#[test]
fn every_filter_equals_its_definition() {
    for table in tables() {
        let (data, bins, y) = (table.training(), mdl_bins(&table), &table.y);
        let relevance: Vec<f64> = bins.iter().map(|bins| information(bins, y)).collect();
        let mi = select(&Mi::default(), &data, 1);
        assert!(mi.scores.iter().zip(&relevance).all(|(a, b)| (a - b).abs() < 1e-10));
        let relevant: Vec<usize> =
            mi.ranking.into_iter().filter(|&f| relevance[f] > 1e-12).collect();
        assert!(relevant.len() > 50);

        for window in [None, Some(5)] {
            let plain =
                greedy(&data, relevant.clone(), window.unwrap_or(usize::MAX), 10, |f, chosen| {
                    let redundancy: f64 =
                        chosen.iter().map(|&w| information(&bins[f], &bins[w])).sum();
                    relevance[f] - redundancy / chosen.len().max(1) as f64
                });
            assert_eq!(select(&Mrmr { window, ..Mrmr::default() }, &data, 10).ranking[..10], plain);
        }

        let plain = greedy(&data, relevant.clone(), usize::MAX, 6, |f, chosen| {
            let joint =
                |&w: &usize| information(&bins[f].iter().zip(&bins[w]).collect::<Vec<_>>(), y);
            if chosen.is_empty() { relevance[f] } else { chosen.iter().map(joint).sum() }
        });
        assert_eq!(select(&Jmi::default(), &data, 6).ranking[..6], plain);

        let su = |a: &[u8], b: &[u8]| 2.0 * information(a, b) / (entropy(a) + entropy(b));
        let own: Vec<f64> = bins.iter().map(|bins| su(bins, y)).collect();
        let order = greedy(&data, relevant, usize::MAX, usize::MAX, |f, _| own[f]);
        for threshold in [0.0, own[order[4]] + 1e-9] {
            let mut plain: Vec<usize> = Vec::new();
            for &g in order.iter().filter(|&&g| own[g] > threshold) {
                if plain.iter().all(|&f| su(&bins[f], &bins[g]) <= own[g] - 1e-8) {
                    plain.push(g);
                }
            }
            let fcbf = select(&Fcbf { threshold, ..Fcbf::default() }, &data, 1);
            assert_eq!(fcbf.ranking[..fcbf.own_size.unwrap()], plain);
        }
    }
}

#[test]
fn constants_come_last_even_behind_features_with_no_score() {
    let x = Matrix::new(6, 4, digits("777777123123000000111999"));
    let data = Training::new(View::new(&x), &[0, 0, 0, 1, 1, 1], 2);
    for binning in [Binning::Mdl, Binning::EqualFrequency, Binning::EqualWidth] {
        let bins = Bins { binning, count: 10 };
        let filters: [&dyn Selector; 4] = [
            &Mi { bins },
            &Fcbf { bins, threshold: 0.0 },
            &Mrmr { bins, window: None },
            &Jmi { bins },
        ];
        for filter in filters {
            let selection = select(filter, &data, 4);
            assert_eq!(selection.ranking, [3, 1, 0, 2]);
            assert_eq!(selection.scores[..3], [0.0; 3]);
            assert_eq!(select(filter, &data.with_features(&[0, 2]), 2).ranking, [0, 1]);
        }
    }
}
