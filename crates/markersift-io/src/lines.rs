//! A stream of text as numbered lines, whatever ends them. Only the current line is held.

use std::io::Read;

use memchr::{memchr2, memchr2_iter};

use crate::error::{Result, refuse};
use crate::limits::{MAX_LINE_BYTES, MAX_SIDE, MAX_UNPACKED_BYTES};

const CHUNK: usize = 128 << 10;

pub(crate) struct Lines<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`.
    start: usize,
    n_bytes: u64,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self { source: Box::new(source), buffer: Vec::new(), start: 0, n_bytes: 0, number: 0 }
    }

    /// The number of the line last returned, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The first lines that are not blank, without consuming them.
    pub fn head(&mut self) -> Result<Vec<&[u8]>> {
        self.fill()?;
        // A wide table's header and first rows lie beyond the first chunk.
        let (mut n_ends, mut has_more) = (0, true);
        while n_ends < 4 && has_more && self.buffer.len() < MAX_LINE_BYTES {
            let seen = self.buffer.len();
            has_more = self.fill()?;
            n_ends += memchr2_iter(b'\n', b'\r', &self.buffer[seen..]).count();
        }
        let (mut lines, mut start) = (Vec::new(), 0);
        let ends = memchr2_iter(b'\n', b'\r', &self.buffer);
        for end in ends.chain((!has_more).then_some(self.buffer.len())) {
            lines.extend(
                Some(&self.buffer[start..end]).filter(|line| !line.trim_ascii().is_empty()),
            );
            start = end + 1;
        }
        Ok(lines)
    }

    /// The next line, without its end.
    pub fn next(&mut self) -> Result<Option<&[u8]>> {
        let mut length = 0;
        loop {
            let rest = &self.buffer[self.start + length..];
            length += memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            if length > MAX_LINE_BYTES {
                let (line, limit) = (self.number + 1, MAX_LINE_BYTES >> 20);
                refuse!("line {line} is longer than the limit of {limit} MB; is this a table?");
            }
            // One byte past the end must be in sight, to tell CR from CR LF.
            if self.start + length + 1 < self.buffer.len() || !self.fill()? {
                break;
            }
        }
        if self.start == self.buffer.len() {
            return Ok(None);
        }
        self.number += 1;
        if self.number > MAX_SIDE {
            refuse!("the file has more than the limit of {MAX_SIDE} lines");
        }
        let (line, rest) = self.buffer[self.start..].split_at(length);
        self.start += length + if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        Ok(Some(line))
    }

    /// The next line that is not blank, trimmed.
    pub fn next_text(&mut self) -> Result<Option<String>> {
        loop {
            let number = self.number + 1;
            match self.next()?.map(<[u8]>::trim_ascii) {
                Some([]) => {}
                Some(line) => return Ok(Some(utf8(line, number)?.to_owned())),
                None => return Ok(None),
            }
        }
    }

    /// Reads more, and says whether there was any.
    fn fill(&mut self) -> Result<bool> {
        self.buffer.drain(..self.start);
        self.start = 0;
        if self.buffer.try_reserve(CHUNK).is_err() {
            refuse!("line {} does not fit in memory; is this a table?", self.number + 1);
        }
        let n_read = self.source.by_ref().take(CHUNK as u64).read_to_end(&mut self.buffer)?;
        self.n_bytes += n_read as u64;
        if self.n_bytes > MAX_UNPACKED_BYTES {
            refuse!(
                "the file holds more than the limit of {} GB of text",
                MAX_UNPACKED_BYTES >> 30
            );
        }
        Ok(n_read > 0)
    }
}

/// `bytes` as text, or an error that shows them.
pub(crate) fn utf8(bytes: &[u8], line: usize) -> Result<&str> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(_) => refuse!(
            "line {line} is not in the UTF-8 encoding, at \"{:.60}\"; \
             save the file as UTF-8 (in Excel, \"CSV UTF-8\") or as an .xlsx workbook",
            String::from_utf8_lossy(bytes)
        ),
    }
}
