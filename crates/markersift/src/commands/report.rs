//! `report`.

use std::io::Write;
use std::path::PathBuf;

use crate::folder;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that select or compare wrote
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> anyhow::Result<()> {
    let written = folder::redraw(&dir)?;
    Ok(writeln!(std::io::stdout(), "Saved in {}: {}", dir.display(), written.join(", "))?)
}
