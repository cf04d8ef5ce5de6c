//! Small components that know nothing of any one input or chart.

mod chart;
mod fields;
mod figure;
mod file_button;
mod icons;
mod panel;
mod pointing;
pub(crate) mod table;

pub(crate) use self::chart::{AnyChart, ChartView, DataTable, use_chart};
pub(crate) use self::fields::{
    Checkbox, Message, NumberField, Select, choice_field, some_choices_field, text_of,
};
pub(crate) use self::figure::figure;
pub(crate) use self::file_button::FileButton;
pub(crate) use self::icons::{Icon, icon};
pub(crate) use self::panel::{key, panel};
pub(crate) use self::table::{bar, cell};
