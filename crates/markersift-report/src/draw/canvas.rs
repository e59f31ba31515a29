//! The few marks that every figure is made of, in one style.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::colour::{Colour, GREY, GRID, INK};
use super::{Axis, Drawing, UNITS, font};
use crate::printable;

type Point = (f64, f64);

/// Where text lies from its point.
#[derive(Clone, Copy, Debug)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// Turned to read upwards, from the point.
    Above,
}

/// What an entry of a legend shows.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Line,
    Dashed,
    Dot,
    /// With this radius.
    Ring(f64),
    Block,
}

/// The room around a plot, for its labels.
#[derive(Clone, Copy, Debug)]
pub struct Margins {
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
    pub left: f64,
}

impl Margins {
    /// For numbers and a title on both axes.
    pub const USUAL: Self = Self { top: 10.0, right: 18.0, bottom: 44.0, left: 62.0 };
}

/// A drawing in the making, by pixels from the top left.
pub struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// A pair of axes on a canvas, by the values on those axes.
pub struct Plot<'a> {
    canvas: Canvas<'a>,
    area: DrawingArea<SVGBackend<'a>, Cartesian2d<Axis, Axis>>,
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

fn place((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

fn stroke(colour: Colour, width: f64) -> ShapeStyle {
    colour.stroke_width(units(width) as u32)
}

fn lettering(colour: &Colour) -> TextStyle<'_> {
    // plotters takes the height of a line, which is 1.24 times the size.
    (font::FAMILY, font::SIZE * UNITS * 1.24).into_font().color(colour)
}

fn drawn<T, E: std::fmt::Debug>(outcome: Result<T, E>) -> T {
    outcome.expect("memory takes any drawing")
}

impl Drawing {
    /// What `paint` puts on a canvas of this size.
    pub fn new(width: f64, height: f64, paint: impl FnOnce(&Canvas)) -> Self {
        let (width, height, mut svg) = (width.ceil(), height.ceil(), String::new());
        let size = (units(width) as u32, units(height) as u32);
        paint(&Canvas(SVGBackend::with_string(&mut svg, size).into_drawing_area()));
        // The first and last lines are the root element, which `Display` writes. Defaults are a third of a heat map.
        let body = svg.split_once('\n').map_or("", |(_, body)| body.trim_end_matches("</svg>\n"));
        let body = body.replace(" opacity=\"1\"", "").replace(" stroke=\"none\"", "");
        Self { width, height, body }
    }
}

impl<'a> Canvas<'a> {
    /// Draws the axes of a plot that fills the canvas but for `margins`.
    pub fn plot(&self, margins: Margins, x: Axis, y: Axis) -> Plot<'a> {
        let (edge, width) = (3.0, f64::from(self.0.dim_in_pixel().0) / UNITS);
        let x = x.spaced(width - margins.left - margins.right);
        let mut chart = drawn(
            ChartBuilder::on(&self.0)
                .margin_top(units(margins.top))
                .margin_right(units(margins.right))
                .margin_left(units(edge))
                .margin_bottom(units(edge))
                .x_label_area_size(units(margins.bottom - edge))
                .y_label_area_size(units(margins.left - edge))
                .build_cartesian_2d(x.clone(), y.clone()),
        );
        let mut mesh = chart.configure_mesh();
        mesh.bold_line_style(stroke(GRID, 1.0))
            .axis_style(stroke(GREY, 0.75))
            .set_all_tick_mark_size(units(3.0))
            .label_style(lettering(&INK))
            .x_desc(&x.title)
            .y_desc(&y.title);
        if !x.has_grid {
            mesh.disable_x_mesh();
        }
        if !y.has_grid {
            mesh.disable_y_mesh();
        }
        if !x.has_ticks() {
            mesh.disable_x_axis();
        }
        if !y.has_ticks() {
            mesh.disable_y_axis();
        }
        drawn(mesh.draw());
        Plot { canvas: Self(self.0.clone()), area: chart.plotting_area().clone() }
    }

    /// One line of text, centred on the height of `at`.
    pub fn text(&self, at: Point, align: Align, colour: Colour, text: &str) {
        let (side, turn) = match align {
            Align::Left => (HPos::Left, FontTransform::None),
            Align::Centre => (HPos::Center, FontTransform::None),
            Align::Right => (HPos::Right, FontTransform::None),
            Align::Above => (HPos::Left, FontTransform::Rotate270),
        };
        let style = lettering(&colour).pos(Pos::new(side, VPos::Center)).transform(turn);
        drawn(self.0.draw_text(&printable(text), &style, place(at)));
    }

    /// A filled rectangle between two corners.
    pub fn block(&self, from: Point, to: Point, colour: Colour) {
        drawn(self.0.draw(&Rectangle::new([place(from), place(to)], colour.filled())));
    }

    /// `mark`, centred on a point.
    pub fn sample(&self, (x, y): Point, mark: Mark, colour: Colour) {
        let (centre, ends) = (place((x, y)), [(x - 10.0, y), (x + 10.0, y)]);
        match mark {
            Mark::Line => {
                drawn(self.0.draw(&PathElement::new(ends.map(place), stroke(colour, 2.0))))
            }
            Mark::Dashed => self.dashed(ends, colour),
            Mark::Dot => drawn(self.0.draw(&Circle::new(centre, units(4.5), colour.filled()))),
            Mark::Ring(radius) => {
                drawn(self.0.draw(&Circle::new(centre, units(radius), stroke(colour, 1.75))))
            }
            Mark::Block => self.block((x - 6.0, y - 6.0), (x + 6.0, y + 6.0), colour),
        }
    }

    fn dashed(&self, ends: [Point; 2], colour: Colour) {
        let style = stroke(colour, 1.25);
        drawn(self.0.draw(&DashedPathElement::new(ends.map(place), units(5.0), units(3.0), style)));
    }
}

impl Plot<'_> {
    /// The place of a point on the canvas.
    pub fn at(&self, point: Point) -> Point {
        let (x, y) = self.area.map_coordinate(&point);
        (f64::from(x) / UNITS, f64::from(y) / UNITS)
    }

    pub fn line(&self, points: impl IntoIterator<Item = Point>, colour: Colour, width: f64) {
        // Points that share a pixel add bytes and nothing to see.
        let mut points: Vec<Point> = points.into_iter().collect();
        points.dedup_by_key(|point| <[f64; 2]>::from(self.at(*point)).map(f64::round));
        drawn(self.area.draw(&PathElement::new(points, stroke(colour, width))));
    }

    pub fn dashed(&self, from: Point, to: Point, colour: Colour) {
        self.canvas.dashed([self.at(from), self.at(to)], colour);
    }

    /// A see-through area within `outline`.
    pub fn shade(&self, outline: Vec<Point>, colour: Colour) {
        drawn(self.area.draw(&Polygon::new(outline, colour.mix(0.2).filled())));
    }

    pub fn block(&self, from: Point, to: Point, colour: Colour) {
        self.canvas.block(self.at(from), self.at(to), colour);
    }

    /// A small see-through dot, one of many.
    pub fn speck(&self, point: Point, colour: Colour) {
        drawn(self.area.draw(&Circle::new(point, units(2.0), colour.mix(0.7).filled())));
    }

    pub fn mark(&self, point: Point, mark: Mark, colour: Colour) {
        self.canvas.sample(self.at(point), mark, colour);
    }
}
