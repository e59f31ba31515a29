//! Samples that are nearly copies of each other, as replicates are, where no column says so.
//!
//! Near-copies stand out from all other pairs, and a clear step parts them from the next most alike. A subtype or a
//! batch has no such step, or has more members. Cost: samples x block x features.

use rayon::prelude::*;

use super::copies::names_of;
use super::likeness::{Profiles, fisher};
use crate::kernels::distance::{QUERIES, least, squared_distances};
use crate::kernels::level;
use crate::message;
use crate::message::{Note, setting};
use crate::study::Study;

/// In fewer features, samples are often alike by chance.
const MIN_FEATURES: usize = 20;
/// The most near-copies that a sample may have, and the most if they are only clearly alike.
const MOST: usize = 20;
const MOST_IF_LOOSE: usize = 7;
/// A sample is compared with all others within so many, in the order of their ids.
const BLOCK: usize = 4000;

/// Makes each set of them one group.
pub fn join(study: &mut Study, profiles: &Profiles, notes: &mut Vec<Note>) {
    let n = study.ids.len();
    if profiles.n_features() < MIN_FEATURES {
        return;
    } else if n > BLOCK {
        notes.push(Note::info(format!(
            "With so many samples, near-copies are sought within runs of {BLOCK} ids."
        )));
    }
    let all: Vec<usize> = (0..n).collect();
    let closest: Vec<[Vec<usize>; 2]> = all
        .chunks(n.div_ceil(n.div_ceil(BLOCK)))
        .flat_map(|block| closest_in(block, study, profiles))
        .collect();
    let [tight, loose] = [0, 1].map(|how| {
        let mutual = |row: usize| {
            closest[row][how]
                .iter()
                .copied()
                .filter(|&other| closest[other][how].contains(&row))
                .chain([row])
                .collect()
        };
        (0..n)
            .map(mutual)
            .filter(|set: &Vec<usize>| {
                set.iter().any(|&row| study.groups[row] != study.groups[set[0]])
            })
            .collect::<Vec<_>>()
    });
    // A few relatives are in any study, and cannot move its score.
    let sets = if 10 * loose.len() >= n { loose } else { tight };
    if sets.is_empty() {
        return;
    }
    study.join(&sets);
    let mut joined = study.data().rows_by_group();
    joined.retain(|rows| sets.iter().any(|set| study.groups[set[0]] == study.groups[rows[0]]));
    let names = names_of(&joined, " ~ ", study);
    study.preparation.push(format!(
        "Samples that were nearly copies of each other ({} sets) were never split between folds.",
        joined.len()
    ));
    notes.push(Note::Change(message![
        "Some samples are nearly copies of each other, and each set shares a fold: {names}. ",
        setting("groups", "none"),
        " takes the samples as independent."
    ]));
}

/// For each row of `block`, the others there that are nearly its copies, and those with the clearly alike.
fn closest_in(block: &[usize], study: &Study, profiles: &Profiles) -> Vec<[Vec<usize>; 2]> {
    let (points, y) = (profiles.table(block), study.y.strata());
    // The most alike of so many pairs is about the root of twice their logarithm out, by chance.
    let bar =
        profiles.typical + profiles.spread * (2.0 * libm::log(block.len() as f64).sqrt() + 1.25);
    let of_row = |row: usize, distances: &[f32]| {
        let others = distances
            .iter()
            .zip(block)
            .filter(|(_, other)| **other != row)
            .map(|(to, &other)| (to.to_bits(), other));
        let nearest = least(others, MOST.min(block.len() / 4) + 1);
        let unlikeness = |place: usize| f64::from(f32::from_bits(nearest[place].0)) / 2.0;
        let z = |place: usize| fisher(1.0 - unlikeness(place));
        let is_tight = |count: usize| unlikeness(count - 1) < 0.4 * unlikeness(count);
        // Only samples of one outcome flatter a score, and a batch has several.
        let could_flatter = |count: usize| {
            count <= MOST_IF_LOOSE
                && nearest[..count].iter().all(|&(_, other)| y.of_row[row] == y.of_row[other])
        };
        let is_loose = |count: usize| {
            is_tight(count)
                || could_flatter(count) && z(count - 1) - z(count) > 1.5 * profiles.spread
        };
        [&is_tight as &dyn Fn(usize) -> bool, &is_loose].map(|has_step_after| {
            let count =
                (1..nearest.len()).rfind(|&count| z(count - 1) > bar && has_step_after(count));
            nearest[..count.unwrap_or(0)].iter().map(|&(_, other)| other).collect()
        })
    };
    let chunks = block.par_chunks(QUERIES).flat_map_iter(|rows| {
        let distances = squared_distances(level(), &profiles.table(rows), &points);
        rows.iter()
            .zip(distances.chunks(block.len()))
            .map(|(&row, distances)| of_row(row, distances))
            .collect::<Vec<_>>()
    });
    chunks.collect()
}
