//! How classes share a cap on the rows that a learner takes: equally, with a small class leaving its rest to the others.

use crate::target::Classes;

/// What a learner takes of each class.
#[derive(Debug, PartialEq)]
pub struct Quotas {
    /// The number of rows.
    pub rows: Vec<usize>,
    /// The weight of each of those, which also stands for the rows that are left. The weights average 1.
    pub weights: Vec<f64>,
}

impl Quotas {
    /// Shares out `cap` rows, with at least one for each class. A cap that is not reached changes nothing.
    pub fn new(classes: &Classes, cap: usize) -> Self {
        let (sizes, mut weights) = (classes.sizes(), classes.class_weights());
        let mut order: Vec<usize> = classes.present().into_iter().map(usize::from).collect();
        order.sort_by_key(|&class| sizes[class]);
        let (mut rows, mut taken) = (vec![0; sizes.len()], 0);
        for (place, &class) in order.iter().enumerate() {
            rows[class] =
                (cap.saturating_sub(taken) / (order.len() - place)).clamp(1, sizes[class]);
            taken += rows[class];
        }
        let share = taken as f64 / classes.of_row.len() as f64;
        for class in order {
            weights[class] *= share * sizes[class] as f64 / rows[class] as f64;
        }
        Self { rows, weights }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::{Balance, Target};

    #[test]
    fn a_rare_class_stays_whole_and_each_keeps_its_weight() {
        let y = Target::Classes(Classes::new(&[&[0; 70][..], &[1; 2], &[3; 28]].concat(), 4));
        for (balance, totals) in
            [(Balance::Classes, [4.0, 4.0, 0.0, 4.0]), (Balance::None, [8.4, 0.24, 0.0, 3.36])]
        {
            let y = y.weighted(balance);
            let Quotas { rows, weights } = Quotas::new(y.classes(), 12);
            assert_eq!(rows, [5, 2, 0, 5]);
            assert!((0..4).all(|c| (rows[c] as f64 * weights[c] - totals[c]).abs() < 1e-12));
            let whole = Quotas { rows: y.classes().sizes(), weights: y.classes().class_weights() };
            assert_eq!(Quotas::new(y.classes(), 100), whole);
        }
        assert_eq!(Quotas::new(y.classes(), 1).rows, [1, 1, 0, 1]);
    }
}
