//! A step in Chrome's trace format, which Perfetto opens.

use serde_json::json;

use super::Step;
use crate::error::{Error, Field, Result};
use crate::limits;

impl Step {
    /// Its passes as complete events, in microseconds. `pid` is the rank and `tid` the stage.
    /// `F3.1` is micro-batch 3's forward pass on chunk 1, `B` is backward, and `W` is the weights' gradients.
    ///
    /// # Errors
    /// When it is not timed by the estimate, or has too many passes.
    pub fn trace(&self) -> Result<String> {
        let timeline = self.timeline().ok_or_else(|| {
            let advice = "Name a device, and score by no fitted time.";
            Error::new(Field::Device, "A trace needs the estimate of each pass.", advice)
        })?;
        let pieces =
            self.ranks.len() as u64 * self.figures.micro_batches * timeline.split().len() as u64;
        if pieces > limits::TRACE_PIECES {
            let problem =
                "The step has more forward passes than the limit of 2^19 (524,288) for a trace.";
            return Err(Error::new(
                Field::Batch,
                problem,
                "Trace a step of fewer ranks or micro-batches.",
            ));
        }
        let (mut lines, end) = (Vec::new(), timeline.makespan());
        for (rank, events) in timeline.events(0..self.ranks.len()).enumerate() {
            let named = |kind: &str, stage: usize, name: String| {
                json!({"ph": "M", "name": kind, "pid": rank, "tid": stage, "args": {"name": name}})
                    .to_string()
            };
            // Whole nanoseconds, so that no rounding makes two passes of a stage overlap.
            let complete = |name: String, stage: usize, start: f64, end: f64| {
                let [start, end] = [start, end].map(|seconds| (seconds * 1e9).round());
                let (ts, dur) = (start / 1e3, (end - start) / 1e3);
                json!({"ph": "X", "name": name, "pid": rank, "tid": stage, "ts": ts, "dur": dur})
                    .to_string()
            };
            lines.push(named("process_name", 0, format!("Rank {rank}")));
            for stage in 0..timeline.stages() {
                lines.push(named("thread_name", stage, format!("Stage {stage}")));
                lines.push(complete("Reduce and update".into(), stage, end, timeline.seconds()));
            }
            lines.extend(events.iter().map(|event| {
                complete(
                    event.action.name(),
                    event.stage as usize,
                    event.start,
                    event.start + event.duration,
                )
            }));
        }
        Ok(format!(
            "{{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n{}\n]}}\n",
            lines.join(",\n")
        ))
    }
}
