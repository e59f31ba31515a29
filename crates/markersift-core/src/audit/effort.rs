//! How much a run spends on precision. It follows from the table and the settings, never from the clock.

use crate::select::Selector;
use crate::settings::Settings;
use crate::study::Study;

/// A run whose rankings read fewer cells than this in all is cheap, and is repeated until they do.
const CHEAP: usize = 15_000_000;
/// With more independent samples, the draw of the folds hardly moves a score.
const MOST_GROUPS: usize = 300;

/// Settles the inner folds that are held out, and the repeats unless the user has.
pub fn settle(study: &Study, settings: &mut Settings, n_folds: usize) {
    let (n_groups, n_cells) = (study.n_groups(), study.ids.len() * study.candidates.len());
    settings
        .pipelines
        .iter_mut()
        .for_each(|pipeline| pipeline.limit_effort(n_groups, n_cells, n_folds));
    if n_folds == 0
        || study.folds.is_some()
        || n_groups > MOST_GROUPS
        || settings.is_given("repeats")
        || settings.pipelines.iter().any(|own| own.search.selector.traits().is_costly)
    {
        return;
    }
    let rankings: usize =
        settings.pipelines.iter().map(|pipeline| pipeline.n_rankings(n_folds)).sum();
    let cells = n_cells * rankings * (1 + settings.protocol.permutations);
    // Tuning fits many models, which takes time even on a small table.
    let most = if rankings > n_folds { 3 } else { 5 };
    settings.protocol.repeats = (CHEAP / cells).clamp(1, most);
}
