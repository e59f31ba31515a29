//! A class for each row.

use std::sync::Arc;

crate::words! {
    /// How classes are weighed.
    pub enum Balance {
        /// Every class counts the same.
        Classes,
        /// Every sample counts the same.
        None,
    }
}

/// The classes of some rows. A class may have one row or none.
#[derive(Clone, Debug, PartialEq)]
pub struct Classes {
    /// The class of each row, below `count`.
    pub of_row: Arc<[u8]>,
    /// The number of classes in the study.
    pub count: usize,
    /// With two classes, the positive one, if the study has named it.
    pub positive: Option<u8>,
    pub(super) balance: Balance,
}

impl Classes {
    /// Classes that count equally.
    pub fn new(of_row: &[u8], count: usize) -> Self {
        Self { of_row: of_row.into(), count, positive: None, balance: Balance::Classes }
    }

    /// The same classes, on other rows.
    pub fn with(&self, of_row: Arc<[u8]>) -> Self {
        Self { of_row, ..*self }
    }

    /// `class` (1) against the rest (0).
    pub fn one_against_rest(&self, class: u8) -> Self {
        let of_row = self.of_row.iter().map(|&own| u8::from(own == class)).collect();
        Self { of_row, count: 2, positive: Some(1), balance: self.balance }
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row.iter().for_each(|&class| sizes[usize::from(class)] += 1);
        sizes
    }

    /// The share of the rows in each class.
    pub fn shares(&self) -> Vec<f64> {
        self.sizes().into_iter().map(|size| size as f64 / self.of_row.len() as f64).collect()
    }

    /// The classes that have rows, ascending.
    pub fn present(&self) -> Vec<u8> {
        (0..=u8::MAX)
            .zip(self.sizes())
            .filter(|&(_, size)| size > 0)
            .map(|(class, _)| class)
            .collect()
    }

    /// The rows of `class`.
    pub fn rows_of(&self, class: u8) -> Vec<usize> {
        (0..self.of_row.len()).filter(|&row| self.of_row[row] == class).collect()
    }

    /// The mean of `values` in each class.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.count];
        self.of_row
            .iter()
            .zip(values)
            .for_each(|(&class, value)| sums[usize::from(class)] += value);
        sums.into_iter().zip(self.sizes()).map(|(sum, size)| sum / size.max(1) as f64).collect()
    }

    /// Each of `values` less the mean of its class.
    pub fn centred(&self, values: &[f64]) -> Vec<f64> {
        let means = self.means(values);
        self.of_row
            .iter()
            .zip(values)
            .map(|(&class, value)| value - means[usize::from(class)])
            .collect()
    }

    /// The weight of a row of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let sizes = self.sizes();
        let share =
            self.of_row.len() as f64 / sizes.iter().filter(|&&size| size > 0).count() as f64;
        let is_weighed = |size: usize| self.balance == Balance::Classes && size > 0;
        sizes
            .into_iter()
            .map(|size| if is_weighed(size) { share / size as f64 } else { 1.0 })
            .collect()
    }
}

/// Three bands of an outcome that is no class, lowest first, without those that are empty. Rows count equally.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Strata {
    pub classes: Classes,
    pub names: Vec<&'static str>,
}

impl Strata {
    /// `bands` has each row's place among the `names`.
    pub fn new(bands: Vec<u8>, names: [&'static str; 3]) -> Self {
        let present = Classes::new(&bands, names.len()).present();
        let place = |band: &u8| present.partition_point(|other| other < band) as u8;
        let of_row = bands.iter().map(place).collect();
        Self {
            classes: Classes {
                of_row,
                count: present.len(),
                positive: None,
                balance: Balance::None,
            },
            names: present.iter().map(|&band| names[usize::from(band)]).collect(),
        }
    }
}
