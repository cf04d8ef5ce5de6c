//! The buttons that move to another step.

use flopsheet_core::display::grouped;
use flopsheet_views::document::Stepper;
use yew::prelude::*;

use super::Renderer;
use crate::state::editing;
use crate::widgets::{Icon, icon};

impl Renderer {
    pub(super) fn stepper(&self, stepper: Option<Stepper>) -> Html {
        let Some(Stepper { shown, steps: steps @ 2.., offers_worst, worst }) = stepper else {
            return Html::default();
        };
        let last = steps - 1;
        // Counted from the form, so that quick clicks add up before any of them is answered.
        let back =
            editing(&self.0, move |form, _| form.step = form.step.min(last).saturating_sub(1));
        let on = editing(&self.0, move |form, _| form.step = form.step.saturating_add(1).min(last));
        let to_worst = editing(&self.0, move |form, _| form.step = worst.unwrap_or(form.step));
        // Not `disabled`, which would drop the keyboard's focus at either end.
        html! {
            <div class="stepper" role="group" aria-label="Step shown">
                <button class="square" aria-label="Previous step" aria-disabled={(shown == 0).to_string()} onclick={back}>{icon(Icon::Previous)}</button>
                <output>{format!("step {} of {}", grouped(shown + 1), grouped(steps))}</output>
                <button class="square" aria-label="Next step" aria-disabled={(shown == last).to_string()} onclick={on}>{icon(Icon::Next)}</button>
                if offers_worst {
                    <button aria-disabled={worst.is_none_or(|worst| worst == shown).to_string()} onclick={to_worst}>{"Worst step"}</button>
                }
            </div>
        }
    }
}
