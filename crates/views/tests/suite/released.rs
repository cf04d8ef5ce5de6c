//! Links that a release wrote, from each of its views.

use std::collections::BTreeMap;

use flopsheet_core::Saved;
use flopsheet_views::requests::{Request, Run};
use serde_json::Value;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../core/tests/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// `views.json` has each view's figures as the page showed them, under their places in the report.
#[test]
fn a_released_link_from_each_view_keeps_its_figures() {
    let views: BTreeMap<String, BTreeMap<String, Value>> =
        serde_json::from_slice(&fixture("views.json")).unwrap();
    assert_eq!(views.len(), 6);
    for (view, figures) in views {
        let saved = Saved::open(fixture(&format!("links/v1-view-{view}.txt"))).unwrap();
        let report: Value = serde_json::from_str(&Run(saved).json().unwrap()).unwrap();
        for (figure, kept) in figures {
            assert_eq!(
                report.pointer(kept["at"].as_str().unwrap()),
                Some(&kept["value"]),
                "{view}: {figure}"
            );
        }
    }
}
