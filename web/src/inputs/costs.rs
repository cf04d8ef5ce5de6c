//! The cost to balance by, which both the step and the verdict ask for.

use flopsheet_core::{BalanceBy, Choice, Field};
use yew::prelude::*;

use crate::form::Form;
use crate::state::Store;
use crate::widgets::{NumberField, some_choices_field};

/// A menu of the costs that this scenario has, less those in `except`.
pub(crate) fn cost_menu(
    store: &Store,
    label: &'static str,
    value: BalanceBy,
    except: &[BalanceBy],
    set: fn(&mut Form, BalanceBy),
) -> Html {
    let is_offered = |&cost: &BalanceBy| match cost {
        _ if cost == value => true,
        BalanceBy::Column => store.lengths.as_ref().is_some_and(|lengths| lengths.report.has_costs),
        BalanceBy::Time => store.calibration.is_some(),
        _ => !except.contains(&cost),
    };
    some_choices_field(
        store,
        label,
        &BalanceBy::ALL.iter().copied().filter(is_offered).collect::<Vec<_>>(),
        value,
        set,
    )
}

pub(crate) fn custom_cost_field() -> Html {
    let hint = "Two numbers: n tokens are taken to cost a·n + b·n². Or add a column named cost to the lengths.";
    html! { <NumberField field={Field::CustomCost} label="Your coefficients" placeholder="a, b" unit="a·n + b·n²" {hint} /> }
}
