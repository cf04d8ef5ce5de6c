//! A plotters backend that writes SVG for a themed, interactive page. The stock one has only whole
//! pixels and fixed colours, and needs a window to measure text.

use std::cell::RefCell;
use std::convert::Infallible;
use std::fmt::Write;
use std::rc::Rc;

use plotters::style::RGBColor;
use plotters_backend::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use crate::KeyEntry;

/// plotters' integer coordinates are tenths of a pixel.
pub(crate) const SUBPIXELS: f64 = 10.0;

/// Declares the inks. plotters carries each as a colour whose red is its number.
macro_rules! inks {
    ($($ink:ident = $class:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub(crate) enum Ink { $($ink),+ }

        const CLASSES: &[&str] = &[$(concat!("ink-", $class)),+];
    };
}

inks! {
    Accent = "accent",
    AccentMid = "accent-mid",
    AccentSoft = "accent-soft",
    Neutral = "neutral",
    NeutralSoft = "neutral-soft",
    Track = "track",
    Hatch = "hatch",
    Filler = "filler",
    Clear = "clear",
    Grid = "grid",
    Axis = "axis",
    Rule = "rule",
    Curve = "curve",
    QuietCurve = "quiet-curve",
    Faint = "faint",
    Wash = "wash",
    Fault = "fault",
    Text = "text",
    Muted = "muted",
    Emphasis = "emphasis",
}

impl Ink {
    pub(crate) fn colour(self) -> RGBColor {
        RGBColor(self as u8, 0, 0)
    }

    pub(crate) fn class(self) -> &'static str {
        CLASSES[self as usize]
    }

    pub(crate) fn meaning(self, meaning: &str) -> KeyEntry {
        KeyEntry { classes: vec![self.class()], meaning: meaning.into() }
    }
}

/// The width of chart text, taken generously so that labels keep clear of each other.
pub(crate) fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * 6.6
}

/// Text that XML takes for nothing else, and does not refuse.
pub(crate) fn escaped(text: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(is_forbidden, " ")
}

#[derive(Default)]
pub(crate) struct Markup {
    pub(crate) body: String,
    /// For the next shape only.
    pub(crate) attributes: String,
}

pub(crate) struct Backend {
    pub(crate) size: (u32, u32),
    pub(crate) markup: Rc<RefCell<Markup>>,
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

impl Backend {
    fn element(&self, name: &str, colour: BackendColor, geometry: &str, content: &str) -> Drawn {
        let class = CLASSES.get(usize::from(colour.rgb.0)).copied().unwrap_or_default();
        let mut markup = self.markup.borrow_mut();
        let attributes = std::mem::take(&mut markup.attributes);
        let _ = write!(
            markup.body,
            r#"<{name} class="{class}" {geometry}{attributes}>{content}</{name}>"#
        );
        Ok(())
    }
}

fn pixels(subpixels: i32) -> f64 {
    f64::from(subpixels) / SUBPIXELS
}

impl DrawingBackend for Backend {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        _: bool,
    ) -> Drawn {
        let [x, y, width, height] = [from.0, from.1, to.0 - from.0, to.1 - from.1].map(pixels);
        let geometry = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
        self.element("rect", style.color(), &geometry, "")
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        let points: Vec<_> =
            path.into_iter().map(|(x, y)| format!("{},{}", pixels(x), pixels(y))).collect();
        self.element("polyline", style.color(), &format!(r#"points="{}""#, points.join(" ")), "")
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        (x, y): BackendCoord,
        radius: u32,
        style: &S,
        _: bool,
    ) -> Drawn {
        let [x, y, radius] = [x, y, radius as i32].map(pixels);
        self.element("circle", style.color(), &format!(r#"cx="{x}" cy="{y}" r="{radius}""#), "")
    }

    /// Text is always centred on its `y`.
    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        (x, y): BackendCoord,
    ) -> Drawn {
        let anchor = match style.anchor().h_pos {
            HPos::Left => "start",
            HPos::Center => "middle",
            HPos::Right => "end",
        };
        let geometry =
            format!(r#"x="{}" y="{}" dy=".35em" text-anchor="{anchor}""#, pixels(x), pixels(y));
        self.element("text", style.color(), &geometry, &escaped(text))
    }

    fn estimate_text_size<S: BackendTextStyle>(
        &self,
        text: &str,
        style: &S,
    ) -> Result<(u32, u32), DrawingErrorKind<Infallible>> {
        Ok(((text_width(text) * SUBPIXELS) as u32, style.size() as u32))
    }
}
