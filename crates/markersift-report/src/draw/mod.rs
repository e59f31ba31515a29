//! Charts as SVG, by plotters, and as PNG, by resvg. Lengths are CSS pixels.

mod axis;
mod canvas;
pub mod colour;
pub mod font;

use std::fmt;

use resvg::{tiny_skia, usvg};

pub use axis::Axis;
pub use canvas::{Align, Margins, Mark};

/// plotters rounds to whole units, so a pixel is made of several.
const UNITS: f64 = 4.0;
const DOTS_PER_INCH: f64 = 300.0;
/// A larger figure gets a lower resolution.
const MAX_DOTS: f64 = 12e6;

/// A piece of SVG, with all text escaped. It displays as an `<svg>` element.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub width: f64,
    height: f64,
    body: String,
}

impl Drawing {
    /// An entry of a legend.
    pub fn key(mark: Mark, colour: colour::Colour, label: &str) -> Self {
        let label = font::fit(label, 300.0);
        Self::new(font::width(&label) + 44.0, 20.0, |canvas| {
            canvas.sample((16.0, 10.0), mark, colour);
            canvas.text((32.0, 10.0), Align::Left, colour::INK, &label);
        })
    }

    /// Sets `parts` below what is there, side by side, in rows no wider than `width`.
    pub fn append(&mut self, parts: &[Self], width: f64) {
        let (mut left, mut top) = (0.0, self.height);
        for part in parts {
            if left + part.width > width {
                (left, top) = (0.0, self.height);
            }
            let (x, y) = (left * UNITS, top * UNITS);
            self.body += &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", part.body);
            left += part.width;
            (self.width, self.height) = (self.width.max(left), self.height.max(top + part.height));
        }
    }

    /// A PNG file, at a resolution for print.
    pub fn to_png(&self) -> Vec<u8> {
        let resolvers = usvg::Resolvers { font: &font::Bundled, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.to_string(), &usvg::Options::default(), &resolvers)
            .expect("a drawing is valid SVG");
        let scale = (DOTS_PER_INCH / 96.0).min((MAX_DOTS / (self.width * self.height)).sqrt());
        let [width, height] = [self.width, self.height].map(|side| (side * scale) as u32);
        let mut image = tiny_skia::Pixmap::new(width, height).expect("a drawing is not empty");
        let transform = tiny_skia::Transform::from_scale(scale as f32, scale as f32);
        resvg::render(&tree, transform, &mut image.as_mut());

        let (mut bytes, per_metre) = (Vec::new(), (scale * 96.0 / 0.0254).round() as u32);
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu: per_metre,
            yppu: per_metre,
            unit: png::Unit::Meter,
        }));
        // The paper is opaque, so premultiplied colours are the plain ones.
        let written =
            encoder.write_header().and_then(|mut file| file.write_image_data(image.data()));
        written.expect("memory takes any image");
        bytes
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { width, height, body } = self;
        let (right, bottom) = (width * UNITS, height * UNITS);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {right} {bottom}">
<style>rect{{shape-rendering:crispEdges}}polyline{{stroke-linejoin:round}}</style>
<rect width="{right}" height="{bottom}" fill="white"/>
{body}</svg>"#
        )
    }
}
