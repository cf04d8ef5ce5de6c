//! A chart as a file of its own, with its topic, its title, its key and the page's light colours. The colours
//! are attributes, since many viewers drop style sheets.

use std::fmt::Write;

use crate::Chart;
use crate::backend::{escaped, text_width};
use crate::plot::PATTERNS;

const WIDTH: f64 = 880.0;
const MARGIN: f64 = 20.0;

const TEXT: &str = "#161b25";
const MUTED: &str = "#5a6374";
const ACCENT: &str = "#2553d4";
const NEUTRAL: &str = "#98a3b8";

/// Each class, its colour, and any other attributes.
const PAINTS: &[(&str, &str, &str)] = &[
    ("accent", ACCENT, ""),
    ("accent-mid", "#5f86ea", ""),
    ("accent-soft", "#a4bbf5", ""),
    ("neutral", NEUTRAL, ""),
    ("stripe", NEUTRAL, ""),
    ("neutral-soft", "#c9d0dd", ""),
    ("track", "#f0f2f6", ""),
    ("hatch", "url(#hatch)", ""),
    ("filler", "url(#dots)", ""),
    ("clear", "none", ""),
    ("grid", "#e2e5eb", ""),
    ("axis", "#c6ccd7", ""),
    ("rule", TEXT, r#" stroke-dasharray="3 3""#),
    ("curve", ACCENT, r#" stroke-width="2""#),
    ("quiet-curve", NEUTRAL, r#" stroke-width="1.5""#),
    ("faint", NEUTRAL, r#" fill-opacity=".6""#),
    ("wash", "#ebf0fe", ""),
    ("fault", "#d98a12", ""),
    ("text", TEXT, ""),
    ("muted", MUTED, ""),
    ("dot", MUTED, ""),
    ("emphasis", ACCENT, r#" font-weight="600""#),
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
    for (inks, meaning) in chart.key() {
        for ink in inks {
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
    let paint = |svg: String, (class, colour, more): &(&str, &str, &str)| {
        svg.replace(
            &format!(r#"<polyline class="ink-{class}""#),
            &format!(r#"<polyline fill="none" stroke="{colour}"{more}"#),
        )
        .replace(&format!(r#"class="ink-{class}""#), &format!(r#"fill="{colour}"{more}"#))
    };
    PAINTS.iter().fold(svg, paint) + "\n"
}
