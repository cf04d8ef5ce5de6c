//! A plotters coordinate system, with the few strokes that every chart is made of.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use flopsheet_core::ScoreBy;
use flopsheet_core::display::{self, GIB};
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::element::{Drawable, PointCollection};
use plotters::prelude::*;
pub(crate) use plotters::style::text_anchor::HPos;
use plotters::style::text_anchor::{Pos, VPos};
use serde::{Deserialize, Serialize};

use crate::backend::{Backend, Ink, Markup, SUBPIXELS, text_width};

/// In the data's own units. Rows count downwards when `y` runs from high to low.
pub(crate) type Point = (f64, f64);

/// Room under a plot for tick labels and the axis' name.
pub(crate) const AXIS_HEIGHT: f64 = 36.0;

/// Stripes for time that is idle, and dots for fillers. The page's style sheet colours them.
pub(crate) const PATTERNS: &str = concat!(
    r#"<defs><pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">"#,
    r#"<rect class="ink-stripe" width="1.2" height="5"/></pattern>"#,
    r#"<pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse">"#,
    r#"<rect class="ink-neutral-soft" width="4" height="4"/><circle class="ink-dot" cx="2" cy="2" r=".8"/></pattern></defs>"#,
);

/// A drawing's size and the margins around its plot, in pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    pub(crate) width: f64,
    /// Of the plot alone.
    pub(crate) height: f64,
    pub(crate) top: f64,
    pub(crate) right: f64,
    pub(crate) bottom: f64,
    pub(crate) left: f64,
}

/// See [`crate::Chart::draw`].
#[derive(Default)]
pub(crate) struct Mark {
    pub(crate) number: usize,
    pub(crate) row: usize,
    pub(crate) is: String,
    pub(crate) lights: String,
}

/// What an axis counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Units {
    Tokens,
    Flops,
    /// Femtoseconds.
    Time,
    /// Seconds, as a power of ten.
    Decades,
    /// Bytes.
    Memory,
    Share,
    /// A share with its sign.
    Change,
}

impl From<ScoreBy> for Units {
    fn from(scored_by: ScoreBy) -> Self {
        if scored_by == ScoreBy::Time { Self::Time } else { Self::Flops }
    }
}

impl Units {
    /// About `room` round values of `range` with their labels, and `name` with the unit of those.
    fn ticks(self, range: &Range<f64>, room: usize, name: &str) -> (Vec<(f64, String)>, String) {
        let (prefixes, noun): (&[&str], _) = match self {
            Self::Tokens => (&["", "thousand ", "million "], "tokens"),
            Self::Flops => (&["", "k", "M", "G", "T", "P", "E", "Z", "Y"], "FLOP"),
            Self::Time => (&["f", "p", "n", "µ", "m", ""], "s"),
            Self::Share | Self::Change => (&[""], ""),
            Self::Memory => {
                let (unit, symbol) =
                    if range.end > 4000.0 * GIB { (GIB * 1024.0, "TiB") } else { (GIB, "GiB") };
                let ticks =
                    RangedCoordf64::from(range.start / unit..range.end / unit).key_points(room);
                return (
                    ticks.into_iter().map(|tick| (tick * unit, tidy(tick))).collect(),
                    format!("{name}, {symbol}"),
                );
            }
            Self::Decades => {
                let powers = (range.start.ceil() as i32..=range.end.floor() as i32).map(f64::from);
                let ticks = powers.map(|power| (power, tidy(libm::exp10(power))));
                return (ticks.collect(), format!("{name}, s"));
            }
        };
        let thousands = ((libm::log10(range.end.max(1.0)) / 3.0) as usize).min(prefixes.len() - 1);
        let (unit, sign) =
            if noun.is_empty() { (0.01, "%") } else { (libm::pow(1000.0, thousands as f64), "") };
        let ticks = RangedCoordf64::from(range.start / unit..range.end / unit).key_points(room);
        let label = |tick: f64| {
            let plus = if self == Self::Change && tick > 1e-9 { "+" } else { "" };
            format!("{}{}{sign}", if tick < -1e-9 { "−" } else { plus }, tidy(tick.abs()))
        };
        let ticks = ticks.into_iter().filter(|tick| unit != 1.0 || tick.fract() == 0.0);
        let parts = [name.to_owned(), format!("{}{noun}", prefixes[thousands])];
        (
            ticks.map(|tick| (tick * unit, label(tick))).collect(),
            parts.join(", ").trim_matches([',', ' ']).into(),
        )
    }
}

pub(crate) struct Plot {
    area: DrawingArea<Backend, Cartesian2d<RangedCoordf64, RangedCoordf64>>,
    markup: Rc<RefCell<Markup>>,
    frame: Frame,
    x: Range<f64>,
    y: Range<f64>,
}

impl Plot {
    /// `y` runs from the bottom of the plot to its top.
    pub(crate) fn new(frame: Frame, x: Range<f64>, y: Range<f64>) -> Self {
        let frame = Frame { width: frame.width.max(frame.left + frame.right + 40.0), ..frame };
        let x = if x.is_empty() { x.start..x.start + 1.0 } else { x };
        let markup = Rc::<RefCell<Markup>>::default();
        let size = (
            subpixels(frame.width) as u32,
            subpixels(frame.top + frame.height + frame.bottom) as u32,
        );
        let across = subpixels(frame.left)..subpixels(frame.width - frame.right);
        let up = subpixels(frame.top + frame.height)..subpixels(frame.top);
        let coordinates = Cartesian2d::new(x.clone(), y.clone(), (across, up));
        let area = Backend { size, markup: markup.clone() }
            .into_drawing_area()
            .apply_coord_spec(coordinates);
        Self { area, markup, frame, x, y }
    }

    /// How many pixels `extent` takes along x.
    pub(crate) fn across(&self, extent: f64) -> f64 {
        extent / (self.x.end - self.x.start)
            * (self.frame.width - self.frame.left - self.frame.right)
    }

    /// The extent along x that takes this many pixels.
    pub(crate) fn extent_of(&self, pixels: f64) -> f64 {
        pixels / self.across(1.0)
    }

    pub(crate) fn rect(&self, x: Range<f64>, y: Range<f64>, ink: Ink) {
        self.draw(&Rectangle::new([(x.start, y.start), (x.end, y.end)], ink.colour().filled()));
    }

    pub(crate) fn mark(&self, x: Range<f64>, y: Range<f64>, ink: Ink, mark: Mark) {
        self.tag_next(mark);
        self.rect(x, y, ink);
    }

    /// `radius` is in pixels.
    pub(crate) fn dot_mark(&self, at: Point, radius: f64, ink: Ink, mark: Mark) {
        self.tag_next(mark);
        self.draw(&Circle::new(at, subpixels(radius), ink.colour().filled()));
    }

    fn tag_next(&self, Mark { number, row, is, lights }: Mark) {
        self.markup.borrow_mut().attributes = format!(
            r#" data-mark="{number}" data-row="{row}" data-is="{is}" data-lights="{lights}""#
        );
    }

    /// `x` less a hairline at its end, where there is room for one, so that neighbours stay apart.
    pub(crate) fn parted(&self, x: Range<f64>) -> Range<f64> {
        x.start..x.end - self.extent_of(1.0).min((x.end - x.start) / 3.0)
    }

    pub(crate) fn line(&self, points: impl IntoIterator<Item = Point>, ink: Ink) {
        self.draw(&PathElement::new(points.into_iter().collect::<Vec<_>>(), ink.colour()));
    }

    pub(crate) fn dot(&self, at: Point, ink: Ink) {
        self.draw(&Circle::new(at, subpixels(3.5), ink.colour().filled()));
    }

    /// `offset` is in pixels, rightwards and downwards.
    pub(crate) fn label(&self, text: &str, at: Point, offset: (f64, f64), anchor: HPos, ink: Ink) {
        let colour = ink.colour();
        let style =
            TextStyle::from(("sans-serif", 11)).color(&colour).pos(Pos::new(anchor, VPos::Center));
        let offset = (subpixels(offset.0), subpixels(offset.1));
        self.draw(&(EmptyElement::at(at) + Text::new(text.to_owned(), offset, style)));
    }

    /// A label centred on `at`, and moved aside as far as it takes to stay in the drawing.
    pub(crate) fn centred_label(&self, text: &str, at: Point, down: f64, ink: Ink) {
        let (centre, half) =
            (self.frame.left + self.across(at.0 - self.x.start), text_width(text) / 2.0);
        match centre {
            _ if centre < half => self.label(text, at, (-centre, down), HPos::Left, ink),
            _ if centre + half > self.frame.width => {
                self.label(text, at, (self.frame.width - centre, down), HPos::Right, ink);
            }
            _ => self.label(text, at, (0.0, down), HPos::Center, ink),
        }
    }

    /// A dashed line up the plot, named above it.
    pub(crate) fn marker(&self, x: f64, name: &str) {
        self.marker_named_at(x, x, name);
    }

    pub(crate) fn marker_named_at(&self, x: f64, name_x: f64, name: &str) {
        let above = (self.y.end - self.y.start) * 4.0 / self.frame.height;
        self.line([(x, self.y.start), (x, self.y.end + above)], Ink::Rule);
        self.centred_label(name, (name_x, self.y.end), -12.0, Ink::Text);
    }

    /// An axis under the plot. The frame needs [`AXIS_HEIGHT`] there.
    pub(crate) fn x_axis(&self, ticks: impl IntoIterator<Item = (f64, String)>, name: &str) {
        let base = self.y.start;
        let below = (self.y.end - self.y.start) * 4.0 / self.frame.height;
        self.line([(self.x.start, base), (self.x.end, base)], Ink::Axis);
        for (x, text) in ticks {
            self.line([(x, base), (x, base - below)], Ink::Axis);
            self.centred_label(&text, (x, base), 13.0, Ink::Muted);
        }
        self.label(name, (self.x.end, base), (0.0, 29.0), HPos::Right, Ink::Muted);
    }

    /// An axis from 0, in whichever multiple of its units suits its end.
    pub(crate) fn linear_axis(&self, units: Units, name: &str) {
        let room = (self.across(self.x.end) / 44.0).clamp(3.0, 12.0) as usize;
        let (ticks, name) = units.ticks(&self.x, room, name);
        self.x_axis(ticks, &name);
    }

    /// Lines across the plot, each named on its left, and the axis' name above them.
    pub(crate) fn y_axis(&self, units: Units, name: &str) {
        let (ticks, name) = units.ticks(&self.y, (self.frame.height / 22.0) as usize, name);
        self.y_grid(ticks, &name);
    }

    pub(crate) fn y_grid(&self, ticks: impl IntoIterator<Item = (f64, String)>, name: &str) {
        for (y, text) in ticks {
            self.line([(self.x.start, y), (self.x.end, y)], Ink::Grid);
            self.label(&text, (self.x.start, y), (-6.0, 0.0), HPos::Right, Ink::Muted);
        }
        self.label(
            name,
            (self.x.start, self.y.end),
            (-self.frame.left, -14.0),
            HPos::Left,
            Ink::Muted,
        );
    }

    /// Lines across the plot at some shares, each named on its left.
    pub(crate) fn share_grid(&self, shares: impl IntoIterator<Item = f64>) {
        for share in shares {
            self.line([(self.x.start, share), (self.x.end, share)], Ink::Grid);
            let text = format!("{}%", tidy(share * 100.0));
            self.label(&text, (self.x.start, share), (-6.0, 0.0), HPos::Right, Ink::Muted);
        }
    }

    pub(crate) fn finish(self) -> String {
        let Frame { width, height, top, bottom, .. } = self.frame;
        let (height, body) = (top + height + bottom, &self.markup.borrow().body);
        let patterned = body.contains("ink-hatch") || body.contains("ink-filler");
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" aria-hidden="true">{}{body}</svg>"#,
            if patterned { PATTERNS } else { "" }
        )
    }

    fn draw<E>(&self, element: &E)
    where
        for<'a> &'a E: PointCollection<'a, Point>,
        E: Drawable<Backend>,
    {
        // The backend's error type has no values.
        let _ = self.area.draw(element);
    }
}

/// A round number, without the noise that floats add to it.
fn tidy(value: f64) -> String {
    if value >= 1e5 {
        return display::compact(value);
    }
    format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn subpixels(pixels: f64) -> i32 {
    (pixels * SUBPIXELS).round() as i32
}
