//! Hardware that a measured run or an RL step has in place of the job's.

use super::Hardware;
use crate::error::{Error, Result};
use crate::input::{Facts, Group, Input, InputState, Inputs, Texts};

/// None, which shares the job's, until a switch gives it hardware of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnHardware {
    /// What stands before the ids of its inputs, to tell them from the job's.
    scope: &'static str,
    /// None takes the job's.
    pub own: Option<Hardware>,
}

impl OwnHardware {
    /// The declared id of the switch.
    pub const SWITCH: &str = "own_hardware";

    pub(crate) fn new(scope: &'static str) -> Self {
        Self { scope, own: None }
    }

    /// Its own, or else the `job`'s.
    pub fn or<'a>(&'a self, job: &'a Hardware) -> &'a Hardware {
        self.own.as_ref().unwrap_or(job)
    }

    /// Points a refusal of hardware at the field that holds it.
    pub(crate) fn blame(&self, refusal: Error) -> Error {
        match self.own {
            Some(_) => refusal.scoped(self.scope),
            None => refusal,
        }
    }

    fn switch() -> Input<Self> {
        let help = "Otherwise it uses the job's hardware, which every view shares.";
        Input::new(Self::SWITCH, help, Group::Hardware, "Other hardware for this view alone")
            .wide()
            .no_flag()
    }
}

impl Inputs for OwnHardware {
    fn states(&self, facts: &Facts) -> Vec<InputState> {
        let switch = Self::switch().state(self, &self.own.is_some(), &false, facts);
        let own = self.own.iter().flat_map(|own| own.states(facts));
        let scoped = |state: InputState| InputState {
            id: format!("{}{}", self.scope, state.id),
            scope: self.scope,
            ..state
        };
        [switch].into_iter().chain(own).map(scoped).collect()
    }

    fn read(&mut self, texts: &Texts) -> Vec<Error> {
        let unscoped = |(id, text): (&String, &String)| {
            Some((id.strip_prefix(self.scope)?.to_owned(), text.clone()))
        };
        let (texts, mut refusals): (Texts, _) =
            (texts.iter().filter_map(unscoped).collect(), Vec::new());
        match Self::switch().read(self, &texts) {
            Some(Ok(true)) => _ = self.own.get_or_insert_default(),
            Some(Ok(false)) => self.own = None,
            Some(Err(refusal)) => refusals.push(refusal),
            None => {}
        }
        refusals.extend(self.own.iter_mut().flat_map(|own| own.read(&texts)));
        refusals.into_iter().map(|refusal| refusal.scoped(self.scope)).collect()
    }

    fn check_limits(&self) -> Result<()> {
        self.own.iter().try_for_each(Hardware::check_limits).map_err(|refusal| self.blame(refusal))
    }
}
