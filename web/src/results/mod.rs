//! The Overview: a finding, its figures, and the charts behind it.

mod bins;
mod flops;
mod formula;
mod headline;
mod offer;
mod ranks;
mod steps;
mod tiles;

use std::rc::Rc;

use flopsheet_core::ScoreBy;
use yew::prelude::*;

pub(crate) use self::formula::FormulaDialog;
pub(crate) use self::headline::{Headline, no_result};
pub(crate) use self::ranks::{Stepper, timeline_foot};
use crate::messages::StepView;
use crate::state::use_store;

#[derive(Properties)]
struct StepProps {
    view: Rc<StepView>,
}

impl PartialEq for StepProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.view, &other.view)
    }
}

#[component]
pub(crate) fn Charts() -> Html {
    let store = use_store();
    let Some(view) = store.step.clone() else { return Html::default() };
    let basis = match view.settings.score_by {
        ScoreBy::Time => {
            "Costs are times, fitted to your measurements. They leave out whatever those did, such as communication."
        }
        _ => {
            "These are counted FLOPs, not measured time. They leave out communication, kernel efficiency, pipeline bubbles and memory."
        }
    };
    html! {
        <div class="charts">
            {ranks::card(&store, &view)}
            if view.figures.faults.refusal.is_none() {
                <flops::FlopsCard view={view.clone()} />
                <bins::BinsCard view={view.clone()} />
            }
            <steps::StepsCard {view} />
            <p class="small-print">
                {basis}
                {" Click any underlined figure for its formula and exact value. Your input stays in \
                  this browser and in the link."}
            </p>
        </div>
    }
}
