//! The assumed speed that turns FLOPs into seconds.

use flopsheet_core::Field;
use flopsheet_core::utilization::{Device, Precision};
use yew::prelude::*;

use super::fold;
use crate::state::{editing, use_store};
use crate::widgets::{Message, NumberField, Select};

/// The commonest devices, and what to call them here.
const OFFERED: [(&str, &str); 5] = [
    ("a100-80-sxm", "A100"),
    ("h100-sxm", "H100 or H200 SXM"),
    ("mi300x", "MI300X"),
    ("b200", "B200"),
    ("gb200", "GB200"),
];

#[component]
pub(super) fn HardwareFields() -> Html {
    let store = use_store();
    let hardware = store.form.settings().0.hardware;
    let option = |&(id, name): &(&str, &'static str)| {
        let peak = Device::all().iter().find(|device| device.id == id)?.peak(Precision::Bf16)?;
        Some((peak.to_string().into(), name.into()))
    };
    let contents = html! {
        <div class="fields">
            <div class="field wide">
                <label for="device">{"GPU, at its dense BF16 peak"}</label>
                <Select
                    id="device"
                    options={OFFERED.iter().filter_map(option).collect::<Vec<_>>()}
                    value={hardware.peak_tflops.to_string()}
                    otherwise="Another"
                    onchange={editing(&store, |form, peak| form.type_in(Field::PeakTflops, peak))}
                />
            </div>
            <NumberField field={Field::PeakTflops} label="Peak a GPU" unit="TFLOP/s" hint="The dense peak, without structured sparsity." />
            <NumberField field={Field::PercentOfPeak} label="Reached while busy" unit="% of peak" hint="The job's MFU is lower by its idle share." />
            <Message field={Field::PeakTflops} />
            <Message field={Field::PercentOfPeak} />
        </div>
    };
    let state = format!("{}% of {} TFLOP/s", hardware.percent_of_peak, hardware.peak_tflops);
    fold(&store, "Hardware", state, &[Field::PeakTflops, Field::PercentOfPeak], contents)
}
