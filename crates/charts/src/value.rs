//! A plan's cost as a figure, once a chart has made a float of it.

use flopsheet_core::ScoreBy;
use flopsheet_core::markup::Value;

pub(crate) fn cost(scored_by: ScoreBy, cost: f64) -> Value {
    Value::number(cost, &scored_by.value(Default::default()).unit, scored_by.show(cost))
}
