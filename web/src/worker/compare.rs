//! What the Compare view shows, one part after another.

use std::cell::RefCell;
use std::rc::Rc;

use flopsheet_charts::RanksChart;
use flopsheet_core::{Comparison, Part, Questions, Result, Saved, Scenario, Study, Verdict};
use js_sys::Date;

use super::job::{Job, for_a_slice};
use crate::form::Form;
use crate::messages::{Response, Timeline};
use crate::wire::Sealed;

/// The quick ones first.
const PARTS: [Part; 4] = [Part::Verdict, Part::Strategies, Part::FineTuning, Part::Sweeps];
/// How often news of a part goes out, in milliseconds. A part that is done sooner comes whole, so
/// that its table does not shrink and grow again.
const NEWS: f64 = 500.0;

type Shared = Rc<RefCell<Study>>;

thread_local! {
    /// Studies outlive their job, so that an edit which does not concern one loses none of its work.
    static STUDIES: RefCell<Vec<(Part, Scenario, Questions, Shared)>> = const { RefCell::new(Vec::new()) };
}

pub(super) async fn work_out(saved: &Saved, form: &Form, job: Job) {
    job.say(Response::Timeline(timeline(saved).map(Rc::new)));
    // A lesson shows only the verdict.
    for &part in &PARTS[..if form.lesson.is_some() { 1 } else { PARTS.len() }] {
        let study = match part {
            Part::FineTuning if !form.questions().1.is_empty() => continue,
            _ => study(&saved.scenario, &saved.questions, part),
        };
        let study = match study {
            Ok(study) => study,
            Err(error) => {
                job.say(Response::Compared(part, Err(error)));
                continue;
            }
        };
        let (mut told, mut is_unfinished) = (Date::now(), true);
        while is_unfinished {
            if !job.is_still_wanted().await {
                return;
            }
            let mut study = study.borrow_mut();
            is_unfinished = for_a_slice(&mut || study.advance());
            if !is_unfinished || Date::now() - told > NEWS {
                let mut findings = Comparison::default();
                study.add_to(&mut findings);
                job.say(Response::Compared(
                    part,
                    Ok((study.progress(), Rc::new(Sealed::new(&findings)))),
                ));
                told = Date::now();
            }
        }
    }
    job.say(Response::Finished);
}

/// At once. The view then finds the work already done.
pub(crate) fn verdict(saved: &Saved) -> Result<Option<Verdict>> {
    let (study, mut findings) =
        (study(&saved.scenario, &saved.questions, Part::Verdict)?, Comparison::default());
    while study.borrow_mut().advance() {}
    study.borrow().add_to(&mut findings);
    Ok(findings.verdict)
}

fn study(scenario: &Scenario, questions: &Questions, part: Part) -> Result<Shared> {
    let questions = questions.concerning(part);
    STUDIES.with_borrow_mut(|studies| {
        studies.retain(|(known, of, asked, _)| {
            of == scenario && (*known != part || *asked == questions)
        });
        if let Some((.., study)) = studies.iter().find(|(known, ..)| *known == part) {
            return Ok(study.clone());
        }
        let study = Rc::new(RefCell::new(scenario.study(&questions, part)?));
        studies.push((part, scenario.clone(), questions, study.clone()));
        Ok(study)
    })
}

fn timeline(saved: &Saved) -> Option<Timeline> {
    let id = saved.timeline.clone()?;
    let step = saved.scenario.contender(&id)?.step(saved.step);
    Some(Timeline {
        id,
        step: step.map(|step| {
            (Rc::new(RanksChart::new(&step, saved.scenario.settings.capacity)), step.figures)
        }),
    })
}
