//! Presents a run's results, from the record alone: as a few lines of text, as tables, and as a page with figures.

mod clinical;
mod draw;
pub mod external;
mod figures;
mod frame;
mod listings;
mod methods;
pub mod numbers;
mod page;
pub mod summary;
pub mod tables;

use markersift_core::Results;

pub use page::notebook;

const PAGE: &str = "report.html";

/// The page, and each figure as SVG and PNG, by their paths within a result's folder.
pub fn files(results: &Results) -> Vec<(String, Vec<u8>)> {
    let figures = figures::all(results);
    with_figures(page::html(results, &figures), &figures)
}

fn with_figures(
    page: String,
    figures: &[(&'static str, figures::Figure)],
) -> Vec<(String, Vec<u8>)> {
    let mut files = vec![(PAGE.to_owned(), page.into())];
    for Image { name, svg, png } in to_images(figures) {
        files.extend(figure_paths(name).into_iter().zip([svg.into(), png]));
    }
    files
}

/// One figure, as its files hold it.
pub struct Image {
    /// Its name.
    pub name: &'static str,
    /// With editable text.
    pub svg: String,
    /// At a resolution for print.
    pub png: Vec<u8>,
}

/// Every figure of a run.
pub fn images(results: &Results) -> Vec<Image> {
    to_images(&figures::all(results))
}

fn to_images(figures: &[(&'static str, figures::Figure)]) -> Vec<Image> {
    let sheets = figures.iter().map(|(name, figure)| (*name, figure.sheet()));
    sheets
        .map(|(name, sheet)| Image { name, svg: sheet.to_string(), png: sheet.to_png() })
        .collect()
}

/// The page alone.
pub fn html(results: &Results) -> String {
    page::html(results, &figures::all(results))
}

/// Every path that [`files`] gives for any result.
pub fn paths() -> Vec<String> {
    [PAGE.to_owned()].into_iter().chain(figures::names().flat_map(figure_paths)).collect()
}

fn figure_paths(name: &str) -> [String; 2] {
    ["svg", "png"].map(|extension| format!("figures/{name}.{extension}"))
}

/// False for a character that drives a terminal, that XML forbids, or that reverses the text after it.
pub fn is_printable(c: char) -> bool {
    !(c.is_control() && c != '\n'
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'))
}

/// `text` with a space for each character that is not printable.
pub fn printable(text: &str) -> String {
    text.replace(|c| !is_printable(c), " ")
}

/// The same on one line, for a table.
fn printable_cell(text: &str) -> String {
    printable(text).replace('\n', " ")
}

/// At most `most` of `items`, evenly spaced from the first to the last.
fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|place| items[place * (items.len() - 1) / (count - 1).max(1)]).collect()
}
