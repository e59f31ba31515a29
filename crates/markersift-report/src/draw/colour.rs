//! Colours that colour-blind readers can tell apart. No figure names a class by its colour alone.

pub use plotters::style::{RGBColor as Colour, WHITE};

pub const INK: Colour = Colour(0x22, 0x27, 0x2e);
pub const GREY: Colour = Colour(0x76, 0x7d, 0x87);
pub const PALE: Colour = Colour(0xc4, 0xc9, 0xd0);
pub const GRID: Colour = Colour(0xe9, 0xeb, 0xee);
/// For amounts that belong to no class.
pub const NAVY: Colour = Colour(0x1f, 0x3a, 0x68);

/// How many of the palette's first colours can be told apart as thin lines.
pub const DISTINCT: usize = 7;

/// Okabe and Ito's colours, and then Tol's muted ones.
const PALETTE: [u32; 15] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x000000, 0x999933, 0x332288,
    0xcc6677, 0x44aa99, 0x882255, 0xddcc77, 0x117733, 0xaa4499,
];

/// The colour of a class or a series.
pub fn nth(index: usize) -> Colour {
    let [_, red, green, blue] = PALETTE[index % PALETTE.len()].to_be_bytes();
    Colour(red, green, blue)
}

/// The same for thin lines, of which the two blues and the two oranges come as late as they can.
pub fn of_curve(index: usize) -> Colour {
    nth([0, 5, 2, 6, 3, 1, 4].get(index).copied().unwrap_or(index))
}

/// From white at 0 to `full` at 1.
pub fn tint(full: Colour, share: f64) -> Colour {
    let mix = |channel: u8| (255.0 - share.clamp(0.0, 1.0) * f64::from(255 - channel)) as u8;
    Colour(mix(full.0), mix(full.1), mix(full.2))
}

/// From blue at -1, through white, to red at 1.
pub fn diverging(share: f64) -> Colour {
    tint(if share < 0.0 { Colour(0x16, 0x52, 0x96) } else { Colour(0xb2, 0x18, 0x2b) }, share.abs())
}

/// The colour for CSS.
pub fn hex(Colour(red, green, blue): Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
