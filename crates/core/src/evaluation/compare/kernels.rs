//! How the verdict on a proxy changes with the attention kernel. A slower one makes n² count for more.

use serde::{Deserialize, Serialize};

use super::run::{Notes, Run};
use super::{Penalty, Verdict};
use crate::choice::Choice;
use crate::cluster::AttentionKernel;
use crate::cost::BalanceBy;
use crate::evaluation::planning::Planner;
use crate::job::{Scenario, Settings};

/// A proxy against the estimated time, with one attention kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelPenalty {
    /// Which.
    pub kernel: AttentionKernel,
    /// How many times as long a FLOP of attention takes as any other. None for a model without attention.
    pub attention_weight: Option<f64>,
    /// How much longer the proxy makes steps, with ranks waiting as the job says.
    pub penalty: Penalty,
}

/// The baseline and the proxy, for each other kernel that was timed on the device's generation.
pub(super) fn runs(pipeline: &Settings, asked: BalanceBy) -> Vec<Run> {
    let Some(device) = pipeline.hardware.device.filter(|_| pipeline.is_estimated()) else {
        return Vec::new();
    };
    let others = device.kernels().filter(|&kernel| kernel != device.kernel(&pipeline.software));
    let runs = others.flat_map(|kernel| {
        [pipeline.judged_by(), asked].map(|balance_by| {
            let mut settings = Settings { balance_by, ..pipeline.clone() };
            settings.software.attention_kernel = Some(kernel);
            Run::new(settings, Notes::Costs)
        })
    });
    runs.collect()
}

/// `own` are the baseline and the proxy with the job's kernel. Alone, they say nothing of kernels.
pub(super) fn conclude(scenario: &Scenario, own: [&Run; 2], others: &[Run]) -> Vec<KernelPenalty> {
    let of = |[baseline, proxy]: [&Run; 2]| {
        let settings = &baseline.settings;
        let Planner { judged, scored, .. } = Planner::new(&scenario.with(settings.clone())).ok()?;
        let [seconds, flops] = [judged, scored].map(|cost| {
            cost.least_scores(settings.capacity.into()).amount().share_of(cost.per_token().amount())
        });
        Some(KernelPenalty {
            kernel: settings.hardware.device?.kernel(&settings.software),
            attention_weight: (flops > 0.0).then(|| seconds / flops),
            penalty: Penalty::paired(proxy, baseline, &|step| *step.cost.get(settings.sync)),
        })
    };
    let pairs = others.chunks_exact(2).map(|pair| [&pair[0], &pair[1]]);
    (others.len() >= 2).then_some(own).into_iter().chain(pairs).filter_map(of).collect()
}

impl Verdict {
    /// None unless other kernels were tried.
    pub(super) fn kernels_note(&self) -> Option<String> {
        let (own, others) = self.by_kernel.split_first()?;
        if others.iter().all(|other| other.penalty.judgement == own.penalty.judgement) {
            return Some("It holds with other attention kernels.".into());
        }
        let each = others.iter().map(|KernelPenalty { kernel, penalty, .. }| {
            format!("{} with {}", penalty.judgement.label(), kernel.label())
        });
        let each = each.collect::<Vec<_>>().join(", and ");
        Some(format!("It rests on {}: the proxy is {each}.", own.kernel.label()))
    }
}
