//! How large a file may be. Each limit is far above real use and stops a damaged file early.

use std::sync::LazyLock;

use crate::error::{Result, refuse};

/// Cells in a table: 8 GB as 32-bit numbers.
pub const MAX_CELLS: usize = 2_000_000_000;
/// Lines in a file, and cells in a line.
pub const MAX_SIDE: usize = 10_000_000;
/// Bytes in a line.
pub const MAX_LINE_BYTES: usize = 128 << 20;
/// Bytes of text after gzip is undone.
pub const MAX_UNPACKED_BYTES: u64 = 32 << 30;
/// Bytes in a workbook, packed or unpacked.
pub const MAX_WORKBOOK_BYTES: u64 = 1 << 30;
/// Bytes that a table's names and words take in memory.
pub const MAX_TEXT_BYTES: usize = 512 << 20;

/// Makes room for `n_more` cells, or refuses a table that is past the limit or cannot fit in memory.
pub fn reserve_cells(cells: &mut Vec<f32>, n_more: usize) -> Result<()> {
    let needed = cells.len().saturating_add(n_more);
    if needed <= cells.capacity() {
        return Ok(());
    }
    if needed > MAX_CELLS {
        refuse!("the table has more than the limit of {MAX_CELLS} cells; give fewer features");
    }
    // Reading holds the table twice. The system may grant more than it has and kill the process
    // later, so a large table is also held against the size of memory.
    let megabytes = (2 * size_of::<f32>() as u64 * needed as u64) >> 20;
    let room = needed.max(cells.len() + cells.len() / 4).min(MAX_CELLS) - cells.len();
    if megabytes > 128 && megabytes > *MEMORY_MEGABYTES || cells.try_reserve_exact(room).is_err() {
        refuse!(
            "the table does not fit in memory: it needs at least {megabytes} MB; \
             give fewer features, or use a machine with more memory"
        );
    }
    Ok(())
}

static MEMORY_MEGABYTES: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    match system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) {
        0 => u64::MAX,
        bytes => bytes >> 20,
    }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_cells_are_refused_before_any_is_stored() {
        let mut cells = vec![1.0];
        assert!(reserve_cells(&mut cells, MAX_CELLS).unwrap_err().to_string().contains("limit"));
        assert_eq!(cells.capacity(), 1);
    }
}
