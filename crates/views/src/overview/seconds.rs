//! Where the seconds go, how far to trust them, and how to tie them to a measured step.

use flopsheet_charts::BarsChart;
use flopsheet_core::display::ratio;
use flopsheet_core::markup::text;
use flopsheet_core::{Choice, Device, StepTime, TimeBasis};

use super::Shown;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Medium, Panel, Row, Table, Value,
};
use crate::{Appendix, estimate};

/// What a job with no device has the peak of, unless it gives its own.
const USUAL_DEVICE: &str = "h100-sxm";

/// `measured` is the anchor that a measured step time would give. None without an estimate.
pub(super) fn card(shown: &Shown, measured: Option<f64>) -> Option<Card> {
    let time = shown.step.figures.estimate().filter(|time| time.seconds > 0.0)?;
    let chart = Block::Stack(vec![
        Panel::new(BarsChart::of_seconds(time)).into(),
        as_text(time).only(Medium::Text),
    ]);
    let trust = [
        Block::heading(
            "The estimate",
            format!("It is likely to take {}", estimate::band(time.estimated())),
        ),
        Block::note(doubts(shown, time)),
        Block::inputs(&["measured_step_seconds"]),
        anchoring(shown, measured),
    ];
    let blocks = vec![
        Block::Columns(vec![chart, Block::Stack(trust.into()).only(Medium::Page)]),
        Block::foot("Each part is a mean over the GPUs, and they add up to the step."),
        Block::Appendix(Appendix::PublishedRuns),
    ];
    let settings = &shown.job.scenario.settings;
    let is_plain = settings.measured_step_seconds.or(settings.hardware.anchor).is_none();
    Some(Card::new("seconds", "Where the seconds go", blocks).folded(is_plain))
}

fn doubts(shown: &Shown, time: &StepTime) -> String {
    let band = match time.basis {
        TimeBasis::Anchored => {
            "The band is for other settings: anchored to one published run, nine in ten others lie within it."
        }
        _ => "A band this wide holds nine in ten published runs.",
    };
    let basis = estimate::rough(&time.rough).map_or(band.into(), |rough| rough.meaning);
    let assumed = shown.job.scenario.layout_assumptions();
    [basis].into_iter().chain(assumed).collect::<Vec<_>>().join(" ")
}

fn anchoring(shown: &Shown, measured: Option<f64>) -> Block {
    let set = |anchor: &str| {
        vec![Action::set("anchor", anchor), Action::set("measured_step_seconds", "")]
    };
    let (text, button) = match (measured, shown.job.scenario.settings.hardware.anchor) {
        (Some(anchor), _) => (
            text!("Your cluster takes {} the plain estimate.", ratio(anchor)),
            Button::new(ButtonStyle::Primary, "Anchor to it", set(&format!("{anchor:.4}"))),
        ),
        (None, Some(anchor)) => (
            text!(
                "Estimates are scaled by {}, so that the mean step matched yours. That holds for other settings on this device.",
                ratio(anchor)
            ),
            Button::new(ButtonStyle::Link, "Remove the anchor", set("")),
        ),
        (None, None) => {
            return Block::note(
                "Give the mean step time of this job on your cluster, to anchor the estimate.",
            )
            .for_editing();
        }
    };
    Block::Notice { text, buttons: vec![button], is_urgent: measured.is_some() }
}

fn as_text(time: &StepTime) -> Block {
    let rows = time.breakdown.parts().into_iter().filter(|part| part.seconds > 0.0).map(|part| {
        let share = part.seconds / time.seconds;
        Row::new(
            part.id,
            part.label,
            [Cell::barred(Value::seconds(part.seconds), share, false), Value::share(share).into()],
        )
    });
    Table::new("", ["Part", "time", "share"], rows).into()
}

/// For a job that names none. It offers one that has the job's peak, if any has.
pub(super) fn device_offer(Shown { job, .. }: &Shown) -> Option<Block> {
    let hardware = &job.scenario.settings.hardware;
    if hardware.device.is_some() || job.is_timed() || job.saved.lesson.is_some() {
        return None;
    }
    let usual = Device::from_id(USUAL_DEVICE)?;
    let has_the_peak =
        |device: &Device| device.peak(hardware.precision) == Some(hardware.peak_tflops);
    let device = [usual].iter().chain(Device::ALL).copied().find(has_the_peak).unwrap_or(usual);
    let actions = vec![Action::set("device", device.id()), Action::set("peak_tflops", "")];
    let notice = Block::Notice {
        text: "This plan names no device, so its time is a flat share of the peak. A device adds kernels, communication, bubbles, and whether it fits in memory."
            .into(),
        buttons: vec![Button::new(ButtonStyle::Link, &format!("Estimate it on {}", device.label()), actions)],
        is_urgent: false,
    };
    Some(notice.tagged("data-offer", "device").only(Medium::Page))
}
