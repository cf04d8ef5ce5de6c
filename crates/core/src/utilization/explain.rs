//! The mistakes that are consistent with a reported figure. With so many candidates most figures
//! match something by chance, so none of this is stated as fact.

use serde::Serialize;

use super::causes::{self, Cause};
use super::plausible::is_plausible;
use super::run::Run;
use super::{Reported, Utilization};
use crate::choice::Choice;

/// An explanation fits within this share, or within the reported figure's rounding if that is more.
const FITS: f64 = 0.005;
/// A rounded speed or size of a model can move a figure by this share.
const NEARLY_FITS: f64 = 0.02;
/// Causes of one sort that agree this closely are one explanation.
const AGREE: f64 = 0.001;
const MOST_FIXED: usize = 12;

/// One mistake, or two.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// Their ids, such as `peak:a100-40-pcie`.
    pub causes: Vec<String>,
    /// The ids of other causes that have the same effect as one of those.
    pub also: Vec<String>,
    /// Those in a few words.
    pub also_names: Vec<String>,
    /// Those without the words that they share, as in `A100 40GB SXM`.
    #[serde(skip)]
    pub also_short_names: Vec<String>,
    /// The figure that they would give.
    pub mfu_percent: f64,
    /// That over the true one.
    pub factor: f64,
    /// Whether the mistake's size was chosen to fit, in which case it fits almost anything.
    pub solved: bool,
    /// Each cause in a few words.
    pub names: Vec<String>,
    /// For each, how to tell if it was made.
    pub checks: Vec<String>,
}

impl Explanation {
    /// The id of a cause that is no mistake in counting: the figure is the HFU.
    pub const HFU: &str = "hfu";
    /// The id of the cause that charges frozen weights as if they were trained.
    pub const LORA_IN_FULL: &str = "lora-in-full";

    /// Its cause, or both, in a few words.
    pub fn name(&self) -> String {
        self.names.join(" + ")
    }
}

/// Fills in what `figures` says of the reported figure.
pub(super) fn explain(run: &Run, reported: Reported, figures: &mut Utilization) {
    let mfu = figures.mfu_percent;
    let rounding = 0.5 * libm::pow(10.0, -f64::from(reported.decimals));
    let tolerance = (FITS * reported.percent).max(rounding);
    let miss = |factor: f64| (mfu * factor - reported.percent).abs();
    figures.agrees = Some(miss(1.0) <= tolerance);
    if figures.agrees == Some(true) {
        return;
    }
    let groups = alike(causes::known(run));
    // A tool that is named counts in its own way whatever else went wrong.
    let tool = run.measurement.tool.map(|tool| format!("convention:{}", tool.id()));
    let given =
        groups.iter().map(|group| &group[..]).find(|group| Some(&group[0].id) == tool.as_ref());
    let has_given = |set: &Vec<Vec<Cause>>| {
        given.is_none_or(|given| set.iter().any(|group| group[0].id == given[0].id))
    };
    let singles = groups.iter().map(|group| vec![group.clone()]);
    let sets: Vec<_> = singles.chain(pairs(&groups, tool.as_deref())).filter(has_given).collect();
    let nearest =
        |set: &[Vec<Cause>]| factors(set).into_iter().map(miss).fold(f64::INFINITY, f64::min);
    let mut fitting: Vec<_> = sets.iter().filter(|set| miss(factor(set)) <= tolerance).collect();
    crate::order::sort(&mut fitting, |one, other| {
        one.len().cmp(&other.len()).then(nearest(one).total_cmp(&nearest(other)))
    });
    if fitting.iter().all(|set| set.len() > 1 || set[0][0].is_rare) {
        let likely = sets.iter().filter(|set| matches!(&set[..], [group] if !group[0].is_rare));
        let near =
            likely.filter(|set| miss(factor(set)) <= NEARLY_FITS * reported.percent + rounding);
        let closest = near.min_by(|one, other| nearest(one).total_cmp(&nearest(other)));
        figures.near_miss = closest.map(|set| explanation(set, mfu, false));
    }
    let base = given.map_or(1.0, |given| given[0].factor);
    let solved = causes::solved(run, reported.percent / mfu / base).into_iter().filter(|cause| {
        miss(base * cause.factor) <= tolerance
            && given.is_none_or(|given| given[0].kind != cause.kind)
    });
    let solved = solved.map(|cause| {
        explanation(
            &Vec::from_iter(given.map(Vec::from).into_iter().chain([vec![cause]])),
            mfu,
            true,
        )
    });
    figures.explanations = fitting
        .iter()
        .take(MOST_FIXED)
        .map(|set| explanation(set, mfu, false))
        .chain(solved)
        .collect();
    figures.matches = fitting.len() as u64;
}

/// Each two groups, with only those of their causes that could come together.
fn pairs(groups: &[Vec<Cause>], named: Option<&str>) -> Vec<Vec<Vec<Cause>>> {
    let beside = |group: &[Cause], others: &[Cause]| -> Vec<Cause> {
        let has_partner =
            |one: &&Cause| others.iter().any(|other| is_plausible([one, other], named));
        group.iter().filter(has_partner).cloned().collect()
    };
    let all = (1..)
        .zip(groups)
        .flat_map(|(next, one)| groups[next..].iter().map(move |other| (one, other)));
    let pairs = all.map(|(one, other)| vec![beside(one, other), beside(other, one)]);
    pairs.filter(|pair| !pair[0].is_empty()).collect()
}

/// Of the first cause of each group.
fn factor(set: &[Vec<Cause>]) -> f64 {
    set.iter().map(|group| group[0].factor).product()
}

/// Groups the causes that cannot be told apart, and leaves out those that change nothing.
fn alike(causes: Vec<Cause>) -> Vec<Vec<Cause>> {
    let sort = |cause: &Cause| cause.id.split(':').next().map(String::from);
    let mut groups: Vec<Vec<Cause>> = Vec::new();
    for cause in
        causes.into_iter().filter(|cause| (cause.factor - 1.0).abs() > AGREE && cause.factor > 0.0)
    {
        match groups.iter_mut().find(|group| {
            sort(&group[0]) == sort(&cause) && (cause.factor / group[0].factor - 1.0).abs() <= AGREE
        }) {
            Some(group) => group.push(cause),
            None => groups.push(vec![cause]),
        }
    }
    groups
}

/// Of every way to take one cause from each group.
fn factors(set: &[Vec<Cause>]) -> Vec<f64> {
    set.iter().fold(vec![1.0], |so_far, group| {
        so_far
            .iter()
            .flat_map(|factor| group.iter().map(move |cause| factor * cause.factor))
            .collect()
    })
}

fn explanation(set: &[Vec<Cause>], mfu: f64, solved: bool) -> Explanation {
    let each =
        |text: fn(&Cause) -> &String| set.iter().map(|group| text(&group[0]).clone()).collect();
    let others = || set.iter().flat_map(|group| &group[1..]);
    let factor = factor(set);
    Explanation {
        causes: each(|cause| &cause.id),
        also: others().map(|cause| cause.id.clone()).collect(),
        also_names: others().map(|cause| cause.name.clone()).collect(),
        also_short_names: others().map(|cause| cause.short_name.clone()).collect(),
        mfu_percent: mfu * factor,
        factor,
        solved,
        names: each(|cause| &cause.name),
        checks: each(|cause| &cause.check),
    }
}
