//! One step's micro-batches, timed under other layouts of the same GPUs.

use super::Step;
use super::planning::{Planned, Planner};
use super::within_ranks::fitted_to;
use crate::choice::Choice;
use crate::cluster::{CpExchange, CpLayout, Parallelism, PpSchedule};

/// A change to one input of the layout.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherLayout {
    /// The input's id.
    pub input: &'static str,
    /// What to type there.
    pub text: String,
    /// The change in words.
    pub label: String,
    /// What the step then takes.
    pub seconds: f64,
    /// Whether it makes a step that fits in memory one that does not.
    pub overflows: bool,
}

impl OtherLayout {
    /// Less than this share of a step is no reason to change its layout.
    pub const WORTH_A_CHANGE: f64 = 0.002;
}

impl Step {
    /// The layers of each chunk, if another split makes this step faster and does not make it
    /// overflow the memory. None without an estimate.
    pub fn better_split(&self) -> Option<Vec<u32>> {
        self.timed_split().filter(|(_, other)| !other.overflows).map(|(split, _)| split)
    }

    fn timed_split(&self) -> Option<(Vec<u32>, OtherLayout)> {
        let timeline = self.timeline().filter(|timeline| timeline.stages() > 1)?;
        let split = timeline.evener_split()?;
        let text = split.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let label = format!("Layers per chunk: {text}");
        let other =
            self.laid_out("pp_split", text, label, &|own| own.pp_split.clone_from(&split))?;
        (other.seconds < timeline.seconds() * (1.0 - OtherLayout::WORTH_A_CHANGE))
            .then_some((split, other))
    }

    /// A better split, and each other schedule, context layout and exchange that runs, fastest first.
    #[doc(hidden)]
    pub fn other_layouts(&self) -> Vec<OtherLayout> {
        let Some((Planner { mesh, .. }, _)) = self.working.plan.as_deref() else {
            return Vec::new();
        };
        let mut all = Vec::from_iter(self.timed_split().map(|(_, other)| other));
        if mesh.pp > 1 {
            let set = |own: &mut Parallelism, one| own.pp_schedule = Some(one);
            // With one chunk on each stage, interleaving is only 1F1B with a longer start.
            let differs = |one: &OtherLayout| {
                mesh.virtual_stages > 1 || one.text != PpSchedule::Interleaved.id()
            };
            all.extend(
                self.others(["pp_schedule", "Schedule"], mesh.schedule, set).filter(differs),
            );
        }
        if mesh.cp > 1 {
            let set = |own: &mut Parallelism, one| own.cp_layout = Some(one);
            all.extend(self.others(["cp_layout", "Context layout"], mesh.cp_layout, set));
        }
        if mesh.cp > 1 && mesh.cp_layout != CpLayout::Ulysses {
            let set = |own: &mut Parallelism, one: CpExchange| own.cp_exchange = Some(one);
            all.extend(self.others(["cp_exchange", "Keys travel by"], mesh.cp_exchange, set));
        }
        crate::order::sort(&mut all, |one, other| one.seconds.total_cmp(&other.seconds));
        all
    }

    fn others<C: Choice>(
        &self,
        [input, name]: [&'static str; 2],
        current: C,
        set: fn(&mut Parallelism, C),
    ) -> impl Iterator<Item = OtherLayout> {
        C::ALL.iter().filter(move |&&one| one != current).filter_map(move |&one| {
            self.laid_out(input, one.id().into(), format!("{name}: {}", one.label()), &|own| {
                set(own, one)
            })
        })
    }

    /// None if that layout cannot run.
    fn laid_out(
        &self,
        input: &'static str,
        text: String,
        label: String,
        change: &dyn Fn(&mut Parallelism),
    ) -> Option<OtherLayout> {
        let (own, planned) = self.working.plan.as_deref().filter(|_| self.timeline().is_some())?;
        let mut scenario = own.scenario.clone();
        change(&mut scenario.settings.parallelism);
        let (planner, fitted) = (Planner::new(&scenario).ok()?, &planned.batch.fitted);
        let layout =
            fitted_to(&planner.mesh, scenario.settings.capacity, planned.layout.clone(), fitted)
                .ok()?;
        let planned = Planned { layout, ..planned.clone() };
        let fits = self.figures.memory.as_ref().is_some_and(|memory| !memory.overflows());
        let overflows = fits && planner.memory(&planned).is_some_and(|memory| memory.overflows());
        Some(OtherLayout {
            input,
            text,
            label,
            seconds: planner.timeline(&planned)?.seconds(),
            overflows,
        })
    }
}
