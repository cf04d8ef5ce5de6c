//! A figure's formula, with this scenario's numbers in it.

use flopsheet_core::{Formula, FormulaLine};
use yew::prelude::*;

pub(super) fn working(formula: &Formula) -> Html {
    let line = |line: &FormulaLine| {
        html! { <tr><th scope="row">{&line.label}</th><td class="expression">{&line.expression}</td><td>{&line.value}</td></tr> }
    };
    html! {
        <>
            <p>{&formula.rule}</p>
            <table>
                <tbody>{for formula.lines.iter().map(line)}</tbody>
                <tfoot><tr><th scope="row" colspan="2">{&formula.outcome}</th><td>{&formula.value}</td></tr></tfoot>
            </table>
        </>
    }
}
