//! The assumed speed that turns FLOPs into seconds.

use flopsheet_core::Field;
use yew::prelude::*;

use super::fold;
use crate::state::{editing, use_store};
use crate::widgets::{Message, NumberField, Select};

/// Dense BF16 TFLOP/s, from the vendors' sheets as compiled in stas00/ml-engineering (744d01e18b).
const PEAKS: [(&str, &str); 5] = [
    ("312", "A100"),
    ("989", "H100 or H200 SXM"),
    ("1307.4", "MI300X"),
    ("2250", "B200"),
    ("2500", "GB200"),
];

#[component]
pub(super) fn HardwareFields() -> Html {
    let store = use_store();
    let hardware = store.form.settings().0.hardware;
    let contents = html! {
        <div class="fields">
            <div class="field wide">
                <label for="device">{"GPU, at its dense BF16 peak"}</label>
                <Select
                    id="device"
                    options={PEAKS.map(|(peak, name)| (peak.into(), name.into())).to_vec()}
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
