//! The measured run of the Utilization view. Its menus hold their ids as text, like any field.

use flopsheet_core::utilization::{Accelerator, Measurement, Precision, Rate, RateUnit, Reported};
use flopsheet_core::{Choice, Convention, Error, Field};

use super::{Form, text_or_empty};

/// A dashboard that divides an H100's work by an A100's peak.
pub(super) const EXAMPLE: [(Field, &str); 16] = [
    (Field::Device, "h100-sxm"),
    (Field::Precision, "bf16"),
    (Field::DevicePeak, ""),
    (Field::Gpus, "8"),
    (Field::SeqLen, "8192"),
    (Field::RateUnit, "job-tokens"),
    (Field::Rate, "50419"),
    (Field::RealPercent, "100"),
    (Field::TensorParallel, "1"),
    (Field::PipelineParallel, "1"),
    (Field::ContextParallel, "1"),
    (Field::MicroBatch, "1"),
    (Field::Accumulation, "1"),
    (Field::Reported, "104"),
    (Field::Tool, ""),
    (Field::AssumedPercent, "40"),
];

const ACCELERATOR: [Field; 3] = [Field::Device, Field::Precision, Field::DevicePeak];
const PARALLEL: [Field; 3] =
    [Field::TensorParallel, Field::PipelineParallel, Field::ContextParallel];

impl Form {
    pub(crate) fn measurement(&self) -> Result<Measurement, Error> {
        let given = |field| Some(field).filter(|&field| !self.text(field).trim().is_empty());
        let [tensor, pipeline, context] = PARALLEL.map(|field| self.whole(field));
        let Accelerator { device, precision, peak_tflops } =
            self.accelerator(ACCELERATOR, self.real_or_none(Field::DevicePeak)?);
        Ok(Measurement {
            device,
            precision,
            peak_tflops,
            gpus: self.whole(Field::Gpus)?,
            seq_len: self.whole_or_all(Field::SeqLen)?,
            rate: Rate::read(self.rate_unit(), self.text(Field::Rate))?,
            real_percent: self.real(Field::RealPercent)?,
            model_parallel: [tensor?, pipeline?, context?],
            micro_batch: self.whole(Field::MicroBatch)?,
            accumulation: self.whole(Field::Accumulation)?,
            reported: given(Field::Reported)
                .map(|field| Reported::read(self.text(field)))
                .transpose()?,
            tool: Convention::from_id(self.text(Field::Tool)),
            assumed_percent: self.real(Field::AssumedPercent)?,
        })
    }

    pub(crate) fn set_measurement(&mut self, run: &Measurement) {
        let (unit, rate) = run.rate.to_text();
        self.set_accelerator(&run.accelerator(), ACCELERATOR);
        let texts = [
            (Field::Gpus, run.gpus.to_string()),
            (Field::SeqLen, text_or_empty(run.seq_len)),
            (Field::RateUnit, unit.id().into()),
            (Field::Rate, rate),
            (Field::RealPercent, run.real_percent.to_string()),
            (Field::MicroBatch, run.micro_batch.to_string()),
            (Field::Accumulation, run.accumulation.to_string()),
            (Field::Reported, run.reported.map(Reported::to_text).unwrap_or_default()),
            (Field::Tool, run.tool.map_or("", Choice::id).into()),
            (Field::AssumedPercent, run.assumed_percent.to_string()),
        ];
        let layout = PARALLEL.into_iter().zip(run.model_parallel.map(|ways| ways.to_string()));
        self.typed.extend(texts.into_iter().chain(layout));
        self.has_run = true;
    }

    /// `fields` are those of its device, its precision and its peak.
    pub(crate) fn accelerator(
        &self,
        [device, precision, _]: [Field; 3],
        peak_tflops: Option<f64>,
    ) -> Accelerator {
        Accelerator {
            device: self.text(device).into(),
            precision: Precision::from_id(self.text(precision)).unwrap_or_default(),
            peak_tflops,
        }
    }

    /// A peak that is the table's own is left empty.
    pub(super) fn set_accelerator(
        &mut self,
        given: &Accelerator,
        [device, precision, peak]: [Field; 3],
    ) {
        let listed = given.listed().and_then(|device| device.peak(given.precision));
        let own_peak = text_or_empty(given.peak_tflops.filter(|&peak| Some(peak) != listed));
        self.typed.extend([
            (device, given.device.clone()),
            (precision, given.precision.id().into()),
            (peak, own_peak),
        ]);
    }

    /// The example's speed follows its unit. One that the user typed stays, since they may pick the unit last.
    pub(crate) fn pick_rate_unit(&mut self, id: String) {
        let example = |unit| ["50419", "6302", "1.3", "420 840 40"][unit as usize];
        let is_example = self.text(Field::Rate) == example(self.rate_unit());
        self.type_in(Field::RateUnit, id);
        if is_example {
            self.type_in(Field::Rate, example(self.rate_unit()).into());
        }
    }

    pub(crate) fn rate_unit(&self) -> RateUnit {
        RateUnit::from_id(self.text(Field::RateUnit)).unwrap_or(RateUnit::JobTokens)
    }

    /// Whether the run takes the pasted lengths, in place of one.
    pub(crate) fn is_packed(&self) -> bool {
        matches!(self.whole_or_all::<u32>(Field::SeqLen), Ok(None))
    }
}

pub(crate) fn is_of_run(field: Field) -> bool {
    EXAMPLE.iter().any(|&(own, _)| own == field)
}
