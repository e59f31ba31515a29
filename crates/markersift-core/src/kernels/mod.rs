//! All SIMD code. Each kernel gives the same bits at every instruction set.

pub mod capped;
pub mod count;
pub mod dense;
pub mod descent;
pub mod distance;
pub mod ranks;
pub mod scan;
pub mod sort;
pub mod split;
pub mod tile;

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// The instruction sets of this processor, widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let mut levels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_avx512().map(|simd| ("avx512", simd.level())));
        levels.extend(best.as_avx2().map(|simd| ("avx2", simd.level())));
        levels.extend(best.as_sse4_2().map(|simd| ("sse4.2", simd.level())));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(best.as_neon().map(|simd| ("neon", simd.level())));
    levels.push(("baseline", Level::baseline()));
    levels
}

/// The instruction set in use: the widest, unless the variable `MARKERSIFT_SIMD` names another.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let (levels, asked) = (levels(), std::env::var("MARKERSIFT_SIMD").unwrap_or_default());
        levels.iter().find(|(name, _)| *name == asked).unwrap_or(&levels[0]).1
    });
    *LEVEL
}
