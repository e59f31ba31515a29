//! `report`.

use std::path::PathBuf;

use super::say;
use crate::folder;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that select, compare or validate wrote
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> anyhow::Result<()> {
    let written = folder::redraw(&dir)?;
    say(format_args!("Saved in {}: {}", dir.display(), written.join(", ")))
}
