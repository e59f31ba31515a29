//! What the default ranking and its screen are for.

use markersift_core::Context;
use markersift_core::select::Selector;

use super::*;

fn ranking(method: &str, table: &Simulated) -> Vec<usize> {
    let selector =
        Method::all().find(|own| own.to_string() == method).unwrap().selector(OutcomeKind::Classes);
    selector.select(&table.training(), 20, &Context::new(0)).unwrap().ranking
}

#[test]
fn a_clear_marker_is_not_followed_by_its_copies() {
    let mut table = Simulated::new(&[150, 150], 60, 8, 1.2, 1);
    let copies = 10..20;
    table.x = Matrix::from_fn(300, 60, |row, j| match j {
        0 => table.x.column(0)[row] - 0.3 * f32::from(table.y[row]),
        _ if copies.contains(&j) => {
            table.x.column(0)[row] - 0.3 * f32::from(table.y[row]) + 0.05 * table.x.column(j)[row]
        }
        _ => table.x.column(j)[row],
    });
    let n_alike = |method| {
        ranking(method, &table)[..6].iter().filter(|&j| *j == 0 || copies.contains(j)).count()
    };
    assert_eq!((n_alike("anova"), n_alike("discriminant")), (6, 1));
}

#[test]
fn without_a_clear_signal_the_discriminant_is_nearly_an_f_test() {
    let table = Simulated::new(&[30, 30], 3000, 0, 0.0, 2);
    let [by_f, own] = ["anova", "discriminant"].map(|method| ranking(method, &table));
    assert!(own[..10].iter().all(|feature| by_f[..30].contains(feature)), "{:?}", &own[..10]);
}

#[test]
fn the_screen_of_a_wide_table_keeps_the_markers_of_a_rare_class() {
    let table = Simulated::new(&[60, 50, 6], 30_000, 6, 3.5, 3);
    let mut leaders = ranking("consensus", &table)[..6].to_vec();
    leaders.sort_unstable();
    assert_eq!(leaders, [0, 1, 2, 3, 4, 5]);
}

#[test]
fn one_wild_value_does_not_hide_a_marker() {
    let mut table = Simulated::new(&[40, 40], 500, 4, 2.0, 4);
    table.x.column_mut(0)[79] = 1000.0;
    assert!(!ranking("discriminant", &table)[..10].contains(&0));
    assert!(ranking("consensus", &table)[..10].contains(&0));
}
