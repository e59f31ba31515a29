//! WEKA's ARFF, dense and sparse: a line an attribute, then a line a sample.

use std::collections::HashMap;

use super::Source;
use crate::Orientation;
use crate::error::{Result, refuse};
use crate::grid::{Grid, Verbatim};
use crate::lines::{Lines, utf8};
use crate::row::Row;

pub(super) fn matches(head: &[&[u8]]) -> bool {
    let first = head.iter().map(|line| line.trim_ascii()).find(|line| !line.starts_with(b"%"));
    first.is_some_and(|line| after_keyword(line, "@relation").is_some())
}

pub(super) fn read(mut lines: Lines, verbatim: Verbatim) -> Result<Source> {
    // A sparse line leaves out zeros, and the zero of a nominal attribute is its first value.
    let (mut header, mut zeros) = (Row::default(), Vec::new());
    let (mut grid, mut of_text, mut respelled) = (None, Vec::new(), Respelled::new());
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next()?.map(<[u8]>::trim_ascii) else { break };
        if line.is_empty() || line.starts_with(b"%") {
            continue;
        }
        if let Some(grid) = &mut grid {
            let mut scanner = Scanner { rest: utf8(line, number)?, line: number };
            let row =
                if scanner.eat('{') { scanner.sparse_row(&zeros) } else { scanner.dense_row() };
            Grid::push(grid, &respell(row?, &respelled), verbatim)?;
        } else if let Some(rest) = after_keyword(line, "@attribute") {
            let mut scanner = Scanner { rest: utf8(rest, number)?, line: number };
            header.push(scanner.token(&[' ', '\t', '{'])?.as_bytes());
            header.check_size()?;
            let levels = scanner.levels()?;
            if ["string", "date"].iter().any(|kind| {
                levels.is_empty() && after_keyword(scanner.rest.as_bytes(), kind).is_some()
            }) {
                of_text.push(zeros.len());
            }
            respelled
                .extend(look_alikes(&levels).map(|(level, name)| ((zeros.len(), level), name)));
            zeros.push(levels.into_iter().next().unwrap_or("0".into()));
        } else if after_keyword(line, "@data").is_some() && !zeros.is_empty() {
            header.line = number;
            grid =
                Some(Grid::new(&header, verbatim)?.with_text_columns(std::mem::take(&mut of_text)));
        } else if after_keyword(line, "@relation").is_none() {
            refuse!("line {number} should be an @attribute, or @data after the attributes");
        }
    }
    let Some(grid) = grid else { refuse!("the file is cut short: it has no @data line") };
    Ok(Source {
        grid,
        format: "ARFF",
        orientation: Some(Orientation::SamplesInRows),
        ..Source::default()
    })
}

/// The names of some levels, by their column and their own spelling.
type Respelled = HashMap<(usize, String), String>;

/// Declared levels that differ only in case, as genotypes do, would be taken for one. The later ones get a number.
fn look_alikes(levels: &[String]) -> impl Iterator<Item = (String, String)> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    levels.iter().filter_map(move |level| {
        let count = counts.entry(level.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        (*count > 1).then(|| (level.clone(), format!("{level} ({count})")))
    })
}

fn respell(row: Row, names: &Respelled) -> Row {
    if names.is_empty() {
        return row;
    }
    let cell = |(column, cell)| {
        names.get(&(column, String::from_utf8_lossy(cell).into())).map_or(cell, String::as_bytes)
    };
    Row::new(row.line, row.cells().enumerate().map(cell))
}

fn after_keyword<'a>(line: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword.as_bytes()).then_some(rest)
}

struct Scanner<'a> {
    rest: &'a str,
    line: usize,
}

impl Scanner<'_> {
    /// Passes `mark` if it comes next.
    fn eat(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// A quoted text with its escapes undone, or a bare one up to any of `ends`.
    fn token(&mut self, ends: &[char]) -> Result<String> {
        let Some(quote) = ['\'', '"'].into_iter().find(|&quote| self.eat(quote)) else {
            let (token, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
            self.rest = rest;
            return Ok(token.trim_end().to_owned());
        };
        let (mut token, mut letters) = (String::new(), self.rest.chars());
        loop {
            match letters.next() {
                Some('\\') => token.extend(letters.next()),
                Some(letter) if letter == quote => break,
                Some(letter) => token.push(letter),
                None => refuse!("line {} opens a quote that it does not close", self.line),
            }
        }
        self.rest = letters.as_str();
        Ok(token)
    }

    /// Those of a nominal attribute.
    fn levels(&mut self) -> Result<Vec<String>> {
        let mut levels = Vec::new();
        while self.eat(if levels.is_empty() { '{' } else { ',' }) {
            levels.push(self.token(&[',', '}'])?);
        }
        Ok(levels)
    }

    /// Whether nothing is left but a comment.
    fn is_done(&mut self) -> bool {
        self.eat('%') || self.rest.is_empty()
    }

    fn dense_row(&mut self) -> Result<Row> {
        // Where commas part the values, people leave spaces within them.
        let ends: &[char] =
            if self.rest.split('%').next().is_some_and(|row| row.contains([',', '\t'])) {
                &[',', '\t', '%']
            } else {
                &[',', '\t', '%', ' ']
            };
        let mut row = Row::new(self.line, [self.token(ends)?]);
        while self.eat(',') || !self.is_done() {
            row.push(self.token(ends)?.as_bytes());
        }
        Ok(row)
    }

    fn sparse_row(&mut self, zeros: &[String]) -> Result<Row> {
        let mut row = Row::new(self.line, &zeros[..0]);
        while !self.eat('}') {
            let index = self.token(&[' ', '\t'])?.parse::<usize>().ok();
            let Some(index) = index.filter(|index| (row.len()..zeros.len()).contains(index)) else {
                refuse!(
                    "line {} should list attributes in rising order below {} and end with }}; \
                     the file may be cut short",
                    self.line,
                    zeros.len()
                );
            };
            zeros[row.len()..index].iter().for_each(|zero| row.push(zero.as_bytes()));
            row.push(self.token(&[',', '}'])?.as_bytes());
            self.eat(',');
        }
        if !self.is_done() {
            refuse!(
                "line {} goes on after its }}; weights of samples are not supported",
                self.line
            );
        }
        zeros[row.len()..].iter().for_each(|zero| row.push(zero.as_bytes()));
        Ok(row)
    }
}
