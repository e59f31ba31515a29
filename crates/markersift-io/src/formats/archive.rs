//! Zip archives, which are workbooks or hold one table.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use markersift_core::data::list_some;

use crate::Error;
use crate::error::{Result, refuse};
use crate::limits::MAX_WORKBOOK_BYTES;

/// The whole archive, if it is sound and within the limit.
pub(super) fn checked(bytes: impl Read) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    bytes.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut packed)?;
    check_archive(&packed).map(|()| packed)
}

/// The content of its one file. None for a workbook.
pub(super) fn only_file(packed: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(packed)).map_err(damaged)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        // A Mac adds hidden files of its own.
        if name == "_rels/.rels" {
            return Ok(None);
        } else if part.is_file() && !name.rsplit('/').next().is_some_and(|own| own.starts_with('.'))
        {
            files.push((index, name));
        }
    }
    let [(index, _)] = files[..] else {
        refuse!(
            "the archive holds {} files ({}); unpack it, and name the table",
            files.len(),
            list_some(files.iter().map(|(_, name)| name))
        );
    };
    let mut content = Vec::new();
    archive.by_index(index).map_err(damaged)?.read_to_end(&mut content)?;
    Ok(Some(content))
}

pub(super) fn damaged(error: impl Display) -> Error {
    Error::Data(format!("the file is a damaged workbook or archive ({error})").into())
}

/// Holds every part to its stated size and checksum, which a reader that stops early would miss.
fn check_archive(packed: &[u8]) -> Result<()> {
    let too_large = || {
        let limit = MAX_WORKBOOK_BYTES >> 20;
        refuse!(
            "the workbook or archive unpacks to more than the limit of {limit} MB; save the table as CSV, plain or gzipped"
        )
    };
    let Some(mut room) = MAX_WORKBOOK_BYTES.checked_sub(packed.len() as u64) else {
        return too_large();
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(packed)).map_err(damaged)?;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let size = part.size();
        let Some(rest) = room.checked_sub(size) else { return too_large() };
        room = rest;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? != size {
            return Err(damaged("a part has the wrong size"));
        }
    }
    Ok(())
}
