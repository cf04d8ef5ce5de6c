//! Small components that know nothing of any one input or chart.

mod chart;
mod data;
mod fields;
mod figure;
mod file_button;
mod hardware;
mod icons;
mod panel;
mod pointing;
pub(crate) mod rows;
pub(crate) mod table;
mod terms;
mod tiles;

pub(crate) use self::chart::{AnyChart, ChartView, use_chart};
pub(crate) use self::data::DataTable;
pub(crate) use self::fields::{
    Checkbox, Message, NumberField, Select, choice_field, labelled_menu, some_choices_field,
    text_of,
};
pub(crate) use self::figure::figure;
pub(crate) use self::file_button::FileButton;
pub(crate) use self::hardware::accelerator_fields;
pub(crate) use self::icons::{Icon, icon};
pub(crate) use self::panel::{heading, key, keyed_panel, panel};
pub(crate) use self::terms::{Glossary, TERMS, pointer_terms, terms};
pub(crate) use self::tiles::tiles;
