//! What the Utilization view shows.

use std::rc::Rc;

use flopsheet_core::{Result, Saved};

use crate::form::Form;
use crate::messages::RunView;
use crate::wire::Sealed;

/// Also puts the run in `saved`, with its device's peak, so that a link does not depend on the table.
#[inline(never)]
pub(super) fn measure(form: &Form, saved: &mut Saved) -> Result<Rc<Sealed<RunView>>> {
    let mut measurement = form.measurement()?;
    let figures = measurement.utilization(&saved.scenario)?;
    measurement.peak_tflops = Some(figures.peak_tflops);
    saved.run = Some(measurement.clone());
    Ok(Rc::new(Sealed::new(&RunView { measurement, figures })))
}
