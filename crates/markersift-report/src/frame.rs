//! Named columns, and how a file gets them.

use crate::printable_cell;

/// Named columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame(pub Vec<(String, Vec<Cell>)>);

/// One value of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing.
    Empty,
    /// Words, which may be the user's.
    Text(String),
    /// A whole number.
    Count(usize),
    /// Any other number.
    Number(f64),
    /// One that a file must not round.
    Exact(f64),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    /// Six significant digits, and text that no spreadsheet runs as a formula and no terminal obeys.
    fn for_file(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Count(count) => count.to_string(),
            Self::Exact(number) => format!("{number:?}"),
            Self::Number(number) => format!("{number:.5e}")
                .parse()
                .map_or_else(|_| String::new(), |n: f64| format!("{n:?}")),
            Self::Text(text) => {
                let text = printable_cell(text);
                let start = text.trim_start();
                let is_formula = start.len() > 1
                    && start.starts_with(['=', '+', '-', '@'])
                    && start.parse::<f64>().is_err();
                if is_formula { format!("'{text}") } else { text }
            }
        }
    }
}

impl Frame {
    pub(crate) fn add<T: Into<Cell>>(&mut self, name: &str, cells: impl IntoIterator<Item = T>) {
        self.0.push((name.to_owned(), cells.into_iter().map(Into::into).collect()));
    }

    /// Adds a column unless it is empty throughout.
    pub(crate) fn add_any<T: Into<Cell>>(
        &mut self,
        name: &str,
        cells: impl IntoIterator<Item = T>,
    ) {
        self.add(name, cells);
        self.0.pop_if(|(_, cells)| cells.iter().all(|cell| *cell == Cell::Empty));
    }

    /// Tab-separated text with a header.
    pub fn to_tsv(&self) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
        let header = self.0.iter().map(|(name, _)| printable_cell(name)).collect();
        let n_rows = self.0.first().map_or(0, |(_, cells)| cells.len());
        let rows = (0..n_rows)
            .map(|row| self.0.iter().map(|(_, cells)| cells[row].for_file()).collect::<Vec<_>>());
        [header]
            .into_iter()
            .chain(rows)
            .for_each(|row| writer.write_record(row).expect("memory takes any row"));
        writer.into_inner().expect("memory takes any row")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_never_a_formula_and_numbers_stay_numbers() {
        let mut frame = Frame::default();
        frame.add("name", ["=1+1", " @x", "-", "-1", "a\tb"]);
        frame.add("value", [-0.123_456_789, 1e-9, 2.0, 1_234_567.0, 0.5]);
        let expected =
            "name\tvalue\n'=1+1\t-0.123457\n' @x\t1e-9\n-\t2.0\n-1\t1234570.0\na b\t0.5\n";
        assert_eq!(String::from_utf8(frame.to_tsv()).unwrap(), expected);
    }
}
