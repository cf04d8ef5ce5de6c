//! Small components that know nothing of any one input or chart.

mod chart;
mod fields;
mod figure;
mod file_button;
mod icons;
mod pointing;

pub(crate) use self::chart::{AnyChart, ChartView, DataTable, use_chart};
pub(crate) use self::fields::{Checkbox, Message, NumberField, Select, choice_field, text_of};
pub(crate) use self::figure::figure;
pub(crate) use self::file_button::FileButton;
pub(crate) use self::icons::{Icon, icon};
