//! The mistakes that are consistent with a reported figure. With so many candidates most figures
//! match something by chance, so none of this is stated as fact.

use serde::Serialize;

use super::causes::{self, Cause};
use super::run::Run;
use super::{Reported, Utilization};
use crate::choice::Choice;

/// An explanation fits within this share, or within the reported figure's rounding if that is more.
const FITS: f64 = 0.005;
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
    let mut fitting: Vec<(Vec<&[Cause]>, f64)> = Vec::new();
    for (place, one) in groups.iter().enumerate() {
        let partners = groups[place + 1..].iter().filter(|other| other[0].kind != one[0].kind);
        for set in [vec![&one[..]]].into_iter().chain(partners.map(|other| vec![&one[..], other])) {
            if given.is_some_and(|given| set.iter().all(|group| group[0].id != given[0].id)) {
                continue;
            }
            let nearest = factors(&set).into_iter().map(miss).fold(f64::INFINITY, f64::min);
            fitting.extend(
                (miss(set.iter().map(|group| group[0].factor).product()) <= tolerance)
                    .then_some((set, nearest)),
            );
        }
    }
    crate::order::sort(&mut fitting, |one, other| {
        one.0.len().cmp(&other.0.len()).then(one.1.total_cmp(&other.1))
    });
    let base = given.map_or(1.0, |given| given[0].factor);
    let solved = causes::solved(run, reported.percent / mfu / base).into_iter().filter(|cause| {
        miss(base * cause.factor) <= tolerance
            && given.is_none_or(|given| given[0].kind != cause.kind)
    });
    let solved = solved.map(|cause| {
        explanation(&Vec::from_iter(given.into_iter().chain([&[cause][..]])), mfu, true)
    });
    figures.explanations = fitting
        .iter()
        .take(MOST_FIXED)
        .map(|(set, _)| explanation(set, mfu, false))
        .chain(solved)
        .collect();
    figures.matches = fitting.len() as u64;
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
fn factors(set: &[&[Cause]]) -> Vec<f64> {
    set.iter().fold(vec![1.0], |so_far, group| {
        so_far
            .iter()
            .flat_map(|factor| group.iter().map(move |cause| factor * cause.factor))
            .collect()
    })
}

fn explanation(set: &[&[Cause]], mfu: f64, solved: bool) -> Explanation {
    let each =
        |text: fn(&Cause) -> &String| set.iter().map(|group| text(&group[0]).clone()).collect();
    let others = || set.iter().flat_map(|group| &group[1..]);
    let factor = set.iter().map(|group| group[0].factor).product();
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
