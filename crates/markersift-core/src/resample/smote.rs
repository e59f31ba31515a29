//! SMOTE (Chawla et al. 2002): new = seed + gap x (neighbour - seed), with a fresh uniform gap for each feature.
//!
//! The neighbour is one of the seed's five nearest in its class, by Euclidean distance on the values as they are.
//! Cost: seeds x rows of the class x features.

use rayon::prelude::*;

use super::{Resampling, Round};
use crate::data::View;
use crate::kernels::distance::{QUERIES, least, squared_distances};
use crate::kernels::level;
use crate::kernels::tile::Synthetic;
use crate::message::Note;
use crate::target::Training;
use crate::{Context, Result};

/// The nearest rows among which a seed's neighbour is drawn.
pub const NEIGHBOURS: usize = 5;

/// Names the classes that are too small for [`NEIGHBOURS`], if there are any.
/// `classes` has each name with the fewest rows that any training set will hold of it.
pub fn few_neighbours_note<'a>(
    classes: impl IntoIterator<Item = (&'a str, usize)>,
) -> Option<Note> {
    let small = classes.into_iter().filter_map(|(name, rows)| match rows {
        1 => Some(format!("none for \"{name}\", whose one training sample is copied")),
        2..=NEIGHBOURS => Some(format!("{} for \"{name}\" ({rows} training samples)", rows - 1)),
        _ => None,
    });
    let small = small.collect::<Vec<_>>().join("; ");
    (!small.is_empty()).then(|| {
        Note::info(format!(
            "SMOTE uses fewer than {NEIGHBOURS} neighbours where a class is small: {small}."
        ))
    })
}

/// Adds rows to `class` until it has `size`. Every row seeds as many as any other, to within one.
pub(super) fn grow(
    data: &Training,
    resampling: &mut Resampling,
    class: u8,
    size: usize,
    step: Round,
    context: &Context,
) -> Result<()> {
    let y = resampling.labels(&data.classes().of_row);
    let mut members: Vec<usize> = (0..y.len()).filter(|&row| y[row] == class).collect();
    let wanted = size.saturating_sub(members.len());
    if wanted == 0 {
        return Ok(());
    }
    members.retain(|&row| !step.originals_only || row < resampling.kept.len());
    let mut rng = context.seed.rng();
    let mut seeds: Vec<usize> = (0..members.len()).collect();
    rng.shuffle(&mut seeds);
    seeds.truncate(wanted);

    let part = resampling.part(&members);
    let points = part.values(&data.x.with_columns(step.features), step.features);
    let (all, groups) = (View::new(&points), part.labels(&data.groups));
    let blocks = seeds.par_chunks(QUERIES).map(|seeds| {
        context.check()?;
        let distances = squared_distances(level(), &all.with_rows(seeds).to_matrix(), &points);
        let rows = seeds.iter().zip(distances.chunks(members.len()));
        Ok(rows.map(|(&seed, distances)| neighbours(seed, distances, &groups)).collect())
    });
    let nearest = blocks.collect::<Result<Vec<Vec<_>>>>()?.concat();

    let draws = seeds.iter().zip(&nearest).cycle().take(wanted).enumerate();
    resampling.synthetic.extend(draws.map(|(draw, (&seed, nearest))| Synthetic {
        seed: members[seed],
        neighbour: members[nearest[rng.below(nearest.len())]],
        gaps: context.seed.named("gaps").child(draw).0 as u32,
    }));
    Ok(())
}

/// The nearest rows of other groups; failing that, of the seed's own group; failing that, the seed itself.
fn neighbours(seed: usize, distances: &[f32], groups: &[u32]) -> Vec<usize> {
    let kinship = |row: usize| (groups[row] == groups[seed], row == seed);
    let rows = distances.iter().enumerate().map(|(row, to)| (kinship(row), to.to_bits(), row));
    let nearest = least(rows, NEIGHBOURS);
    nearest.iter().filter(|(kin, ..)| *kin == nearest[0].0).map(|&(.., row)| row).collect()
}
