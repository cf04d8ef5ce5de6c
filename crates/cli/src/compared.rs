//! Comparisons and calibrations as text for a terminal.

use flopsheet_core::display::{
    amount, binary, compact, counted, duration, grouped, percent, signed_percent,
};
use flopsheet_core::{
    Calibration, Choice, Comparison, Contender, FineTuning, Judgement, Penalty, Proxy, Setup,
    Standings, Sweep, SyncModel, TimeFit, Verdict,
};

use crate::readable::table;

pub(crate) fn comparison(comparison: &Comparison) -> String {
    let mut sections: Vec<String> = comparison.verdict.iter().map(verdict).collect();
    sections.extend(comparison.sweeps.iter().map(sweep));
    sections.extend(comparison.strategies.iter().map(standings));
    sections.extend(comparison.fine_tuning.iter().map(fine_tuning));
    sections.join("\n")
}

fn verdict(verdict: &Verdict) -> String {
    let (finding, syncs) = (verdict.finding(), [SyncModel::Microbatch, SyncModel::Step]);
    let row = |proxy: &Proxy| {
        let cells = syncs.into_iter().flat_map(|sync| {
            let longer = if proxy.balance_by == verdict.scored_by.baseline() {
                String::new()
            } else {
                penalty(proxy.penalty.get(sync))
            };
            [percent(*proxy.idle_share.get(sync)), longer]
        });
        [verdict.name(proxy.balance_by)].into_iter().chain(cells).collect()
    };
    let head =
        ["Balanced by", "idle", "waiting at each micro-batch", "idle", "waiting once a step"];
    let pair = verdict.evidence.misranked.iter().flat_map(|pair| {
        let lines = pair.bins.iter().zip(&pair.lengths).zip(["It puts", "above  "]);
        lines.map(|((bin, lengths), lead)| {
            let more = if (lengths.len() as u64) < bin.sequences { " and more" } else { "" };
            format!(
                "{lead} {lengths:?}{more}, which costs {}\n",
                verdict.scored_by.show(bin.cost.to_f64())
            )
        })
    });
    format!(
        "{}\n{}\n\n{}{}",
        finding.headline,
        finding.detail,
        table(&head, verdict.proxies.iter().map(row)),
        pair.collect::<String>()
    )
}

fn penalty(penalty: &Penalty) -> String {
    match (penalty.judgement, penalty.range()) {
        (Judgement::Unranked, _) => Judgement::Unranked.label().into(),
        (_, Some(range)) => format!("{} ({range})", signed_percent(penalty.mean)),
        (_, None) => signed_percent(penalty.mean),
    }
}

fn sweep(sweep: &Sweep) -> String {
    let rows = sweep.points.iter().map(|point| {
        vec![binary(point.value), penalty(&point.penalty.microbatch), penalty(&point.penalty.step)]
    });
    let head = [sweep.axis.label(), "waiting at each micro-batch", "waiting once a step"];
    format!(
        "Over {}, with ranks waiting {}: {}.\n{}",
        sweep.axis.label(),
        sweep.sync.when(),
        sweep.headline(sweep.sync),
        table(&head, rows)
    )
}

fn standings(standings: &Standings) -> String {
    let row = |one: &Contender| {
        let (idle, cost) = (one.idle_share.get(standings.sync), &one.step_cost);
        let mut cells: Vec<String> = [idle.mean, idle.p95, idle.worst].map(percent).into();
        cells.extend(
            [cost.mean, cost.p95, cost.worst].map(|cost| standings.scored_by.show(cost.to_f64())),
        );
        cells.extend([
            one.above_best.map_or("-".into(), signed_percent),
            compact(one.micro_batches),
            percent(one.fill),
        ]);
        if one.step_cost.worst.get() == 0 {
            cells.fill("-".into());
        }
        [vec![one.name.clone()], cells].concat()
    };
    let notes = standings.contenders.iter().map(|one| (&one.name, one.notes().join("; ")));
    let notes: String = notes
        .filter(|(_, notes)| !notes.is_empty())
        .map(|(name, notes)| format!("{name}: {notes}\n"))
        .collect();
    let head = [
        "Strategy",
        "idle",
        "p95",
        "worst",
        "critical path",
        "p95",
        "worst",
        "vs best",
        "micro-batches",
        "fill",
    ];
    format!(
        "{}.\n{}{notes}",
        standings.headline(),
        table(&head, standings.contenders.iter().map(row))
    )
}

fn fine_tuning(tuning: &FineTuning) -> String {
    let row = |setup: &Setup| {
        let named = [
            setup.packer.label().into(),
            binary(setup.max_length.into()),
            binary(setup.capacity.into()),
        ];
        let figures = setup.figures.iter().flat_map(|epoch| {
            let shares =
                [epoch.sequences_cut_share, epoch.tokens_lost_share, epoch.fill, epoch.idle_share]
                    .map(percent);
            shares.into_iter().chain([
                compact(epoch.sequences_a_step),
                grouped(epoch.steps_in_epoch),
                amount(epoch.gpu_hours),
            ])
        });
        named
            .into_iter()
            .chain(figures)
            .chain(setup.refused.as_ref().map(|_| "refused".into()))
            .collect()
    };
    let head = [
        "Packer",
        "max length",
        "capacity",
        "cut",
        "tokens lost",
        "fill",
        "idle",
        "sequences a step",
        "steps",
        "GPU-hours",
    ];
    let slots = counted(tuning.micro_batches, "micro-batch");
    format!(
        "{}.\n{}Each rank runs {slots} a step.\n",
        tuning.headline(),
        table(&head, tuning.setups.iter().map(row))
    )
}

pub(crate) fn calibration(calibration: &Calibration) -> String {
    let fits = [
        ("Both terms", &calibration.fit),
        ("Tokens alone", &calibration.tokens_alone),
        ("n² alone", &calibration.squares_alone),
    ];
    let row = |(name, fit): (&str, &TimeFit)| {
        vec![
            name.into(),
            fit.describe(),
            format!("{:.3}", fit.r_squared),
            duration(fit.rms_error_ms / 1e3),
        ]
    };
    let read = format!(
        "Read {}, with {}.",
        counted(calibration.measured.len() as u64, "micro-batch"),
        calibration.read_as
    );
    let warnings: String =
        calibration.warnings.iter().map(|warning| format!("Warning: {warning}\n")).collect();
    format!(
        "{}.\n{read}\n\n{}{warnings}",
        calibration.headline(),
        table(&["Fit", "time", "R²", "RMS error"], fits.into_iter().map(row))
    )
}
