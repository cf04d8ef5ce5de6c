//! Small components that know nothing of any one input or chart.

mod chart;
mod controls;
mod data;
mod figure;
mod file_button;
mod icons;
mod observers;
mod panel;
mod pointing;
mod terms;
mod vocabulary;

pub(crate) use self::chart::{ChartView, use_chart};
pub(crate) use self::controls::{Checkbox, MenuItem, Select, message, text_of};
pub(crate) use self::data::DataTable;
pub(crate) use self::figure::figure;
pub(crate) use self::file_button::FileButton;
pub(crate) use self::icons::{Icon, icon};
pub(crate) use self::panel::{heading, key};
pub(crate) use self::terms::{Glossary, Terms, explained, pointer_terms, terms};
pub(crate) use self::vocabulary::TERMS;
