//! Finding a chart's marks by pointer and by keyboard, and lighting up what they stand for.

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use crate::browser::{document, select_all, window};

/// A mark, and the point in the window that its detail should stand beside.
#[derive(Clone, PartialEq)]
pub(super) struct Pointed {
    pub(super) element: Element,
    pub(super) at: (f64, f64),
}

impl Pointed {
    pub(super) fn under(event: &Event, at: (f64, f64)) -> Option<Self> {
        let element = event.target()?.dyn_into::<Element>().ok()?.closest("[data-mark]").ok()??;
        Some(Self { element, at })
    }

    /// Where an arrow key leads from `from`. None for any other key.
    pub(super) fn after_key(chart: &Element, from: Option<&Self>, key: &str) -> Option<Self> {
        let marks = select_all(chart, "[data-mark]");
        let row = |place: usize| marks[place].get_attribute("data-row");
        let last = marks.len().checked_sub(1)?;
        let place = match (
            key,
            from.and_then(|from| marks.iter().position(|mark| *mark == from.element)),
        ) {
            ("Home", _) | ("ArrowRight" | "ArrowDown" | "ArrowLeft" | "ArrowUp", None) => 0,
            ("End", _) => last,
            ("ArrowRight", Some(place)) => (place + 1).min(last),
            ("ArrowLeft", Some(place)) => place.saturating_sub(1),
            ("ArrowDown", Some(place)) => {
                (place..=last).find(|&next| row(next) != row(place)).unwrap_or(place)
            }
            ("ArrowUp", Some(place)) => {
                let above =
                    (0..place).rfind(|&earlier| row(earlier) != row(place)).unwrap_or(place);
                (0..above).find(|&first| row(first) == row(above)).unwrap_or(above)
            }
            _ => return None,
        };
        let bounds = marks[place].get_bounding_client_rect();
        Some(Self {
            element: marks[place].clone(),
            at: (bounds.x() + bounds.width() / 2.0, bounds.bottom()),
        })
    }

    pub(super) fn mark(&self) -> Option<usize> {
        self.element.get_attribute("data-mark")?.parse().ok()
    }

    /// Below and to the right, unless that would leave the window.
    pub(super) fn place(&self, tooltip: &HtmlElement) {
        const GAP: f64 = 14.0;
        let size = |value: Result<wasm_bindgen::JsValue, _>| {
            value.ok().and_then(|value| value.as_f64()).unwrap_or(0.0)
        };
        let beside = |at: f64, extent: i32, room: f64| match f64::from(extent) {
            extent if at + extent + 2.0 * GAP < room => at + GAP,
            extent => (at - GAP - extent).max(4.0),
        };
        let left = beside(self.at.0, tooltip.offset_width(), size(window().inner_width()));
        let top = beside(self.at.1, tooltip.offset_height(), size(window().inner_height()));
        // Through the object model, since the content security policy forbids style attributes.
        let _ = tooltip.style().set_property("translate", &format!("{left:.0}px {top:.0}px"));
    }
}

/// Marks that stay lit, in every chart, until this is dropped.
pub(super) struct Lit(Vec<Element>);

impl Lit {
    pub(super) fn by(mark: &Element) -> Self {
        let names = mark.get_attribute("data-lights").unwrap_or_default();
        let selectors: Vec<_> =
            names.split_whitespace().map(|name| format!("[data-is='{name}']")).collect();
        let root = document().document_element().filter(|_| !selectors.is_empty());
        let mut lit = root.map_or(Vec::new(), |root| select_all(&root, &selectors.join(",")));
        lit.push(mark.clone());
        for element in &lit {
            let _ = element.class_list().add_1("lit");
        }
        Self(lit)
    }
}

impl Drop for Lit {
    fn drop(&mut self) {
        for element in &self.0 {
            let _ = element.class_list().remove_1("lit");
        }
    }
}
