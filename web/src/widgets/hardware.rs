//! The menus of a device and a precision, which a run and an RL step each have.

use flopsheet_core::utilization::{Accelerator, Device, Precision};
use flopsheet_core::{Choice, Field};
use yew::prelude::*;

use super::rows::{Labelled, menu, number, options, pair};
use crate::state::{Store, editing};

/// `fields` are those of the device, the precision and the peak. `beside` shares the peak's row.
/// Picking a listed device empties its peak and `others`, since what was typed was of the one before.
pub(crate) fn accelerator_fields(
    store: &Store,
    fields: [Field; 3],
    beside: Labelled,
    others: &'static [Field],
) -> Html {
    let ([device, precision, peak], chosen) = (fields, store.form.accelerator(fields, None));
    let devices = Device::all().iter().map(|device| (device.id.into(), device.name.into()));
    let devices =
        devices.chain([(Accelerator::CUSTOM.into(), "Another, by its figures".into())]).collect();
    let pick = editing(store, move |form, id: String| {
        if id != Accelerator::CUSTOM {
            others.iter().chain([&peak]).for_each(|&typed| form.type_in(typed, String::new()));
        }
        form.type_in(device, id);
    });
    let listed = chosen
        .listed()
        .and_then(|device| device.peak(chosen.precision))
        .map(|peak| peak.to_string());
    html! {
        <>
            {pair(menu(store, device, "Device", devices, Some(pick)), menu(store, precision, "Precision", options(Precision::ALL), None))}
            {pair(beside, number(peak, "Dense peak", "TFLOP/s", "Of one GPU. Leave it empty for the device's.", listed))}
        </>
    }
}
