//! gzip as its own program reads it: any number of members, and then any zeros. A file of bgzip must have its last block.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

pub(super) struct Gzip<R> {
    /// None after the last.
    member: Option<GzDecoder<BufReader<R>>>,
    has_content: bool,
}

impl<R: Read> Gzip<R> {
    pub fn new(bytes: R) -> Self {
        Self {
            member: Some(GzDecoder::new(BufReader::with_capacity(32 << 10, bytes))),
            has_content: false,
        }
    }

    fn next_member(&mut self, ended: GzDecoder<BufReader<R>>) -> io::Result<()> {
        let is_bgzip = ended
            .header()
            .and_then(|header| header.extra())
            .is_some_and(|extra| extra.starts_with(b"BC"));
        let mut bytes = ended.into_inner();
        while let n_zeros @ 1.. = bytes.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
            bytes.consume(n_zeros);
        }
        if !bytes.fill_buf()?.is_empty() {
            (self.member, self.has_content) = (Some(GzDecoder::new(bytes)), false);
        } else if is_bgzip && self.has_content {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "bgzip's empty last block is gone",
            ));
        }
        Ok(())
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.member.take_if(|_| !buffer.is_empty()) {
            let n_read = member.read(buffer)?;
            if n_read > 0 {
                (self.member, self.has_content) = (Some(member), true);
                return Ok(n_read);
            }
            self.next_member(member)?;
        }
        Ok(0)
    }
}
