//! What the Utilization view shows.

use std::rc::Rc;

use flopsheet_core::{Result, Saved, View};

use crate::form::Form;
use crate::messages::RunView;
use crate::wire::Sealed;

/// Puts the run in `saved`, and works it out if its view is open.
pub(super) fn add_to(saved: &mut Saved, form: &Form) -> Result<Option<Rc<Sealed<RunView>>>> {
    let measurement = form.measurement()?.checked()?;
    saved.run = Some(measurement.clone());
    let figures = (form.view == View::Utilization)
        .then(|| measurement.utilization(&saved.scenario))
        .transpose()?;
    Ok(figures.map(|figures| Rc::new(Sealed::new(&RunView { measurement, figures }))))
}
