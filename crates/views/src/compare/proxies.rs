//! Each cost proxy against exact FLOPs or a time, and how the one in question ranks its bins.

use flopsheet_charts::Scatter;
use flopsheet_core::display::{grouped, ratio, signed_percent};
use flopsheet_core::markup::text;
use flopsheet_core::{
    BinCosts, Choice, Judgement, KernelPenalty, Misranked, Penalty, Proxy, SyncModel, Verdict,
};

use super::Findings;
use crate::document::{
    Block, Card, Cell, Column, ColumnGroup, Item, KeyFigure, Panel, Row, Table, Text, Value,
};

/// Of a bin, in the list of its lengths.
const LENGTHS_SHOWN: usize = 6;

pub(super) fn card(found: &Findings) -> Card {
    let verdict = found.comparison.verdict.as_ref();
    found.finish(Card {
        finding: verdict.map(Verdict::summary),
        in_review: verdict.and_then(misranked_in_words),
        controls: vec![Block::inputs(&["proxy", "custom_cost"])],
        ..Card::new("proxies", "Cost proxies", verdict.map(blocks).unwrap_or_default())
    })
}

fn blocks(verdict: &Verdict) -> Vec<Block> {
    let evidence = &verdict.evidence;
    let scatter = Panel { topic: Some(String::new()), ..Panel::new(Scatter::of_proxy(verdict)) };
    let pair = evidence.misranked.as_ref().map(|pair| misranked(pair, verdict));
    let blocks = [
        Block::Columns([scatter.into()].into_iter().chain(pair).collect()),
        Block::foot(format!(
            "A dot is a bin that the proxy made: {} of {}. On the dashed line it would be exact.",
            grouped(evidence.bins.len() as u64),
            grouped(evidence.all_bins)
        )),
        table(verdict).into(),
        Block::note(format!(
            "Good enough means at most {:+}% over the whole 95% interval. An asterisk marks a verdict that changes if attention \
             runs at half or double speed. All plans come from {} pipeline and are scored by {}; since a pipeline \
             is a heuristic, a proxy can come out ahead.",
            100.0 * Penalty::TOLERANCE,
            verdict.whose(),
            verdict.judged_by.name()
        )),
    ];
    blocks.into_iter().chain(by_kernel(verdict)).collect()
}

/// A slower kernel makes attention, and so n², count for more than its FLOPs say.
fn by_kernel(verdict: &Verdict) -> Option<Block> {
    let (own, others) = verdict.by_kernel.split_first()?;
    let row = |KernelPenalty { kernel, attention_weight, penalty, .. }: &KernelPenalty| {
        let weight = attention_weight
            .map_or(Cell::absent(), |weight| Value::number(weight, "", ratio(weight)).into());
        let is_ranked = penalty.judgement != Judgement::Unranked;
        let change = if is_ranked { Value::change(penalty.mean).into() } else { Cell::absent() };
        let words = Cell::from(penalty.judgement.label()).phrase();
        let judged =
            Cell { status: Some(penalty.judgement.id().into()), note: penalty.range(), ..words };
        Row::new(kernel.id(), kernel.label(), [weight, change, judged])
            .chosen(*kernel == own.kernel)
    };
    let columns = [
        "Attention kernel".into(),
        Column::meaning(
            "a FLOP of attention takes",
            "Against any other FLOP of a step, with its memory traffic and communication.",
        ),
        Column::meaning("step", "How much longer the proxy makes steps, on average."),
        "verdict".into(),
    ];
    let holds = others.iter().all(|other| other.penalty.judgement == own.penalty.judgement);
    let finding = if holds {
        "The verdict is the same with each kernel"
    } else {
        "The verdict changes with the kernel"
    };
    Some(Block::Fold {
        title: finding.into(),
        is_open: false,
        blocks: vec![
            Table::new("kernels", columns, verdict.by_kernel.iter().map(row))
                .named("Attention kernels")
                .into(),
        ],
    })
}

fn table(verdict: &Verdict) -> Table {
    let (syncs, formulas) = ([verdict.sync, verdict.sync.other()], verdict.formulas());
    let cells = |proxy: &Proxy, sync: SyncModel| {
        let (idle, penalty) =
            (Value::share(*proxy.idle_share.get(sync)).into(), proxy.penalty.get(sync));
        match penalty.judgement {
            _ if proxy.balance_by == verdict.judged_by => {
                [idle, Cell::quiet("baseline"), Cell::default()]
            }
            Judgement::Unranked => {
                [idle, Cell::quiet(Judgement::Unranked.label()), Cell::default()]
            }
            judgement => {
                let key = format!("penalty.{}.{}", proxy.balance_by.id(), sync.id());
                let change = Value::change(penalty.mean).explained(&key, &formulas);
                let mark = if proxy.survives(sync) { "" } else { "*" };
                let words = Cell::from(format!("{}{mark}", judgement.label())).phrase();
                [
                    idle,
                    change.into(),
                    Cell { status: Some(judgement.id().into()), note: penalty.range(), ..words },
                ]
            }
        }
    };
    let row = |proxy: &Proxy| {
        Row::new(
            proxy.balance_by.id(),
            &verdict.name(proxy.balance_by),
            syncs.into_iter().flat_map(|sync| cells(proxy, sync)),
        )
        .chosen(proxy.balance_by == verdict.asked.balance_by)
    };
    let each = [
        Column::meaning("idle", "The mean idle share."),
        Column::meaning("step", "How much longer steps are than with the baseline, on average."),
        "verdict".into(),
    ];
    let table = Table::new(
        "proxies",
        [&["Balanced by".into()], &each[..], &each].concat(),
        verdict.proxies.iter().map(row),
    );
    Table {
        is_key: true,
        ..table
            .named("Cost proxies")
            .grouped(syncs.map(|sync| ColumnGroup::new(&format!("Ranks wait {}", sync.when()), 3)))
    }
}

/// For a review, which has no chart.
fn misranked_in_words(verdict: &Verdict) -> Option<String> {
    let pair = verdict.evidence.misranked.as_ref()?;
    let [higher, lower] = [0, 1].map(|place| {
        let (bin, cost) = (&pair.bins[place], verdict.judged_in().value(pair.bins[place].judged()));
        text!("{} (lengths {})", cost, lengths_in(bin, &pair.lengths[place]))
    });
    let step = grouped(pair.bins[0].step + 1);
    Some(format!(
        "In step {step}, the proxy ranks a bin that costs {higher} above one that costs {lower}."
    ))
}

fn lengths_in(bin: &BinCosts, lengths: &[u32]) -> Text {
    let shown: Vec<String> =
        lengths.iter().take(LENGTHS_SHOWN).map(|&tokens| grouped(tokens)).collect();
    let more = Some(bin.sequences - shown.len() as u64).filter(|&more| more > 0);
    text!("{}{}", shown.join(" + "), more.map(|more| text!(" and {} more", Value::count(more))))
}

fn misranked(pair: &Misranked, verdict: &Verdict) -> Block {
    let item = |((bin, lengths), name): ((&BinCosts, &Vec<u32>), &str)| Item {
        id: name.into(),
        value: verdict.judged_in().value(bin.judged()),
        value_note: text!("proxy {}", Value::amount(bin.proxy)),
        title: text!(
            "Bin {}: {}, {}",
            name,
            Value::counted(bin.sequences, "sequence"),
            Value::counted(bin.tokens, "token")
        ),
        detail: text!("Lengths: {}", lengths_in(bin, lengths)),
        is_quiet: false,
    };
    Block::Stack(vec![
        Block::heading("", format!("Two real bins of step {}", grouped(pair.bins[0].step + 1))),
        Block::List(pair.bins.iter().zip(&pair.lengths).zip(["A", "B"]).map(item).collect()),
    ])
}

pub(super) fn key_figures(Verdict { asked, .. }: &Verdict) -> Vec<KeyFigure> {
    let under = |&sync: &SyncModel| {
        let (id, when, penalty) = (sync.id(), sync.when(), asked.penalty.get(sync));
        let longer = (penalty.judgement != Judgement::Unranked).then(|| {
            let value = Value::fraction(penalty.mean).shown_as(signed_percent(penalty.mean));
            KeyFigure::share(
                &format!("penalty.{id}"),
                &format!("The proxy's penalty, waiting {when}"),
                value,
            )
        });
        let idle = Value::fraction(*asked.idle_share.get(sync));
        longer.into_iter().chain([KeyFigure::share(
            &format!("idle_share.{id}"),
            &format!("Idle with the proxy, waiting {when}"),
            idle,
        )])
    };
    SyncModel::ALL.iter().flat_map(under).collect()
}
