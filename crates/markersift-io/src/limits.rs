//! How large a file may be. Each limit is far above real use and stops a damaged file early, and a
//! table that memory cannot bear is refused before the system ends the process.

use markersift_core::message::option;
use markersift_core::resample::SMALL_TABLE;
use markersift_core::{Table, message};

use crate::error::{Result, refuse};
use crate::memory::{Room, TOTAL};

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
    let megabytes = (2 * bytes(needed)) >> 20;
    let room = needed.max(cells.len() + cells.len() / 4).min(MAX_CELLS) - cells.len();
    let is_short = || megabytes > *TOTAL >> 20 || bytes(room) > Room::now().memory;
    if megabytes > 128 && is_short() || cells.try_reserve_exact(room).is_err() {
        refuse!(
            "the table does not fit in memory: it needs at least {megabytes} MB; \
             give fewer features, or use a machine with more memory"
        );
    }
    Ok(())
}

/// Refuses a run on `table` that may outgrow memory, whatever its method. 0 `threads` means one a core.
pub fn check_run(table: &Table, threads: usize) -> Result<()> {
    let shape = (table.samples.len(), table.features.len());
    // Asking the system would slow the many small fits of a search.
    if bytes(shape.0 * shape.1) < 1 << 20 {
        return Ok(());
    }
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    check_room(shape, if threads == 0 { cores() } else { threads } as u64, Room::now())
}

fn check_room((n_rows, n_columns): (usize, usize), threads: u64, room: Room) -> Result<()> {
    let table = bytes(n_rows * n_columns);
    // A transformed copy, a method's own copy, and ranks, of which Boruta has two sets. Then a forest, as measured.
    let of_fit = 3 * table + n_rows.min(2000) as u64 * (48 << 10);
    let shortage = |threads: u64| {
        // A usual run has five folds and the final fit.
        let memory = of_fit * if n_rows * n_columns <= SMALL_TABLE { threads.min(6) } else { 1 };
        // glibc reserves 64 MB of addresses for each thread, which only small blocks can use.
        let addresses = memory + (threads + 1) * (4 * table).min(64 << 20);
        [(memory, room.memory), (addresses, room.addresses)]
            .into_iter()
            .find(|(needed, left)| needed > left)
    };
    let Some((needed, left)) = shortage(threads) else { return Ok(()) };
    let [table, needed, left] = [table, needed, left].map(|bytes| bytes >> 20);
    let remedy = match shortage(1) {
        None => message!["use fewer ", option("threads")],
        Some(_) => "give fewer features".into(),
    };
    refuse!([
        "the table does not fit in memory: it takes {table} MB, a run may need {needed} MB more, and {left} MB are left; ",
        remedy,
        ", or give the process more memory"
    ])
}

fn bytes(n_cells: usize) -> u64 {
    size_of::<f32>() as u64 * n_cells as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_cells_are_refused_before_any_is_stored() {
        let mut cells = vec![1.0];
        assert!(reserve_cells(&mut cells, MAX_CELLS).unwrap_err().to_string().contains("limit"));
        assert_eq!(cells.capacity(), 1);
    }

    #[test]
    fn a_run_needs_room_for_its_copies_and_addresses_for_its_threads() {
        let refusal = |shape, threads, memory: u64, addresses: u64| {
            let room = Room { memory: memory << 20, addresses: addresses << 20 };
            check_room(shape, threads, room)
                .err()
                .map(|error| error.to_string())
                .unwrap_or_default()
        };
        let (large, small) = ((2000, 1 << 17), (2000, 4000));
        assert_eq!(refusal(large, 64, 3100, 9000), "");
        assert!(
            refusal(large, 1, 3000, 9000)
                .contains("takes 1000 MB, a run may need 3093 MB more, and 3000 MB are left; give")
        );
        assert!(refusal(large, 64, 9000, 4000).contains("fewer --threads"));
        assert_eq!(refusal(large, 2, 9000, 4000), "");
        assert!(refusal(small, 2, 300, 9000).contains("fewer --threads"));
        assert_eq!(refusal((100, 20_000), 64, 200, 9000), "");
    }
}
