//! Which two mistakes could come together. Of all pairs, some would fit any figure by chance.

use super::causes::{Cause, Kind};

/// The tools that look the peak up themselves, and fall back on a usual one.
const OWN_PEAKS: [&str; 5] =
    ["torchtitan", "prime-rl", "verl", "open-instruct", "open-instruct-2025"];
/// The other tools that are code, and so cannot be told to count recomputation.
const OWN_PASSES: [&str; 4] = ["megatron", "hf-trainer", "areal", "hyper-parallel"];

/// `named` is the id of the cause that stands for the user's own tool.
pub(super) fn is_plausible([one, other]: [&Cause; 2], named: Option<&str>) -> bool {
    let goes_with = |first: &Cause, second: &Cause| {
        let is_named = named == Some(&first.id);
        let is_among = |tools: &[&str]| {
            first.id.strip_prefix("convention:").is_some_and(|id| tools.contains(&id))
        };
        match second.kind {
            Kind::Peak if is_among(&OWN_PEAKS) => !second.is_rare && second.id != "sparse-peak",
            Kind::Recompute => !is_among(&OWN_PEAKS) && !is_among(&OWN_PASSES),
            Kind::Length => is_named || first.kind != Kind::Formula,
            _ => is_named || !second.is_rare,
        }
    };
    one.kind != other.kind && goes_with(one, other) && goes_with(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choice::Choice;
    use crate::conventions::Convention;

    #[test]
    fn each_tool_is_a_convention() {
        assert!(OWN_PEAKS.iter().chain(&OWN_PASSES).all(|id| Convention::from_id(id).is_some()));
    }
}
