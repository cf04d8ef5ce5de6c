//! A device as the user chose it.

use serde::{Deserialize, Serialize};

use super::{Device, Precision};
use crate::error::{Error, Field, Result};

/// One GPU, and how it is used. Its names are part of the link format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Accelerator {
    /// A [`Device`]'s id, or `custom`.
    pub device: String,
    /// That of its matrix products.
    pub precision: Precision,
    /// Its dense peak. A custom device needs it; for any other it replaces the table's.
    pub peak_tflops: Option<f64>,
}

impl Accelerator {
    /// The id of a device that is not in the table.
    pub const CUSTOM: &str = "custom";

    /// Its row of the table.
    pub fn listed(&self) -> Option<&'static Device> {
        Device::find(&self.device).ok()
    }

    /// In TFLOP/s. A refusal points at one of the fields for its device, its precision and its peak.
    pub(crate) fn peak(&self, [device, precision, peak]: [Field; 3]) -> Result<f64> {
        let listed = (self.device != Self::CUSTOM).then(|| Device::find(&self.device));
        match (self.peak_tflops, listed.transpose().map_err(|refusal| refusal.at(device))?) {
            (Some(peak @ 0.001..=1e9), _) => Ok(peak),
            (None, Some(listed)) => {
                listed.required_peak(self.precision).map_err(|refusal| refusal.at(precision))
            }
            _ => Err(Error::new(
                peak,
                "The peak is missing or out of range.",
                "Give one GPU's dense TFLOP/s, from 0.001 to 1e9.",
            )),
        }
    }

    /// In GB/s: the one that is `given`, or else the table's.
    pub(crate) fn bandwidth(&self, given: Option<f64>) -> Result<f64> {
        let bandwidth = given.or_else(|| self.listed()?.bandwidth());
        bandwidth.filter(|bandwidth| (0.001..=1e9).contains(bandwidth)).ok_or_else(|| {
            let problem = if given.is_some() {
                "The bandwidth is out of range."
            } else {
                "This device's bandwidth is not known."
            };
            Error::new(Field::Bandwidth, problem, "Give one GPU's GB/s, from 0.001 to 1e9.")
        })
    }
}
