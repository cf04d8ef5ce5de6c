//! The measured run of the Utilization view. Its menus hold their ids as text, like any field.

use flopsheet_core::utilization::{Measurement, Precision, Rate, RateUnit, Reported};
use flopsheet_core::{Choice, Convention, Error, Field};

use super::Form;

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

const PARALLEL: [Field; 3] =
    [Field::TensorParallel, Field::PipelineParallel, Field::ContextParallel];

impl Form {
    pub(crate) fn measurement(&self) -> Result<Measurement, Error> {
        let given = |field| Some(field).filter(|&field| !self.text(field).trim().is_empty());
        let [tensor, pipeline, context] = PARALLEL.map(|field| self.whole(field));
        Ok(Measurement {
            device: self.text(Field::Device).into(),
            precision: self.precision(),
            peak_tflops: given(Field::DevicePeak).map(|field| self.real(field)).transpose()?,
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

    #[inline(never)]
    pub(crate) fn set_measurement(&mut self, run: &Measurement) {
        let (unit, rate) = run.rate.to_text();
        let listed =
            run.accelerator().listed().and_then(|device| device.peak(run.precision));
        let own_peak = run.peak_tflops.filter(|&peak| Some(peak) != listed);
        let texts = [
            (Field::Device, run.device.clone()),
            (Field::Precision, run.precision.id().into()),
            (Field::DevicePeak, own_peak.map(|peak| peak.to_string()).unwrap_or_default()),
            (Field::Gpus, run.gpus.to_string()),
            (Field::SeqLen, run.seq_len.map(|tokens| tokens.to_string()).unwrap_or_default()),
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

    pub(crate) fn precision(&self) -> Precision {
        Precision::from_id(self.text(Field::Precision)).unwrap_or_default()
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
