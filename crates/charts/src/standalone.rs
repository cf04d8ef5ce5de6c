//! A chart as a file of its own, with its topic, its title, its key and the page's light colours. The colours
//! are attributes, since many viewers drop style sheets.

use std::fmt::Write;

use crate::backend::{escaped, text_width};
use crate::plot::PATTERNS;
use crate::{Chart, KeyEntry};

const WIDTH: f64 = 880.0;
const MARGIN: f64 = 20.0;

const TEXT: &str = "#161b25";
const MUTED: &str = "#5a6374";
const ACCENT: &str = "#2553d4";
const NEUTRAL: &str = "#98a3b8";

struct Paint {
    class: &'static str,
    colour: &'static str,
    /// Any other attributes, each after a space.
    more: &'static str,
}

const fn paint(class: &'static str, colour: &'static str, more: &'static str) -> Paint {
    Paint { class, colour, more }
}

const PAINTS: &[Paint] = &[
    paint("accent", ACCENT, ""),
    paint("accent-mid", "#5f86ea", ""),
    paint("accent-soft", "#a4bbf5", ""),
    paint("neutral", NEUTRAL, ""),
    paint("stripe", NEUTRAL, ""),
    paint("neutral-soft", "#c9d0dd", ""),
    paint("track", "#f0f2f6", ""),
    paint("hatch", "url(#hatch)", ""),
    paint("filler", "url(#dots)", ""),
    paint("clear", "none", ""),
    paint("grid", "#e2e5eb", ""),
    paint("axis", "#c6ccd7", ""),
    paint("rule", TEXT, r#" stroke-dasharray="3 3""#),
    paint("curve", ACCENT, r#" stroke-width="2""#),
    paint("quiet-curve", NEUTRAL, r#" stroke-width="1.5""#),
    paint("faint", NEUTRAL, r#" fill-opacity=".6""#),
    paint("wash", "#ebf0fe", ""),
    paint("fault", "#d98a12", ""),
    paint("text", TEXT, ""),
    paint("muted", MUTED, ""),
    paint("dot", MUTED, ""),
    paint("emphasis", ACCENT, r#" font-weight="600""#),
];

/// The contents of an `.svg` file.
pub fn standalone(chart: &dyn Chart) -> String {
    let (drawing, title) = (chart.draw(WIDTH - 2.0 * MARGIN), escaped(&chart.title()));
    let topic = escaped(&chart.topic());
    let (tag, body) = drawing.trim_end_matches("</svg>").split_once('>').unwrap_or_default();
    let height = tag
        .split(r#"height=""#)
        .nth(1)
        .and_then(|rest| rest.split('"').next()?.parse().ok())
        .unwrap_or(0.0);
    let (mut key, mut x) = (String::new(), MARGIN);
    for KeyEntry { classes, meaning } in chart.key() {
        for ink in classes {
            let _ = write!(key, r#"<rect class="{ink}" x="{x:.0}" y="57" width="9" height="9"/>"#);
            x += 9.0;
        }
        let _ = write!(
            key,
            r#"<text class="ink-muted" x="{:.0}" y="65.5">{}</text>"#,
            x + 5.0,
            escaped(&meaning)
        );
        x += text_width(&meaning) + 16.0;
    }
    let top = if key.is_empty() { 58.0 } else { 78.0 };
    let (whole, body) = (top + height + MARGIN, body.replace(PATTERNS, ""));
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{whole}" viewBox="0 0 {WIDTH} {whole}" font-family="Inter, system-ui, sans-serif" font-size="11" role="img"><title>{title}</title>{PATTERNS}<rect width="100%" height="100%" fill="#ffffff"/><text class="ink-muted" x="{MARGIN}" y="26" font-size="12">{topic}</text><text class="ink-text" x="{MARGIN}" y="45" font-size="15" font-weight="600">{title}</text>{key}<g transform="translate({MARGIN} {top})">{body}</g></svg>"##
    );
    let apply = |svg: String, Paint { class, colour, more }: &Paint| {
        svg.replace(
            &format!(r#"<polyline class="ink-{class}""#),
            &format!(r#"<polyline fill="none" stroke="{colour}"{more}"#),
        )
        .replace(&format!(r#"class="ink-{class}""#), &format!(r#"fill="{colour}"{more}"#))
    };
    PAINTS.iter().fold(svg, apply) + "\n"
}
