//! The charts of each view, for where there is no page to ask for them.

use std::rc::Rc;

use flopsheet_core::{Part, Result, Saved, Subject};

use crate::{
    AttentionChart, BarsChart, Bins, BinsChart, Chart, EnginesChart, FlopsChart, Measure,
    RanksChart, RooflineChart, Scatter, StepsChart, SweepChart,
};

/// Those of the view that `saved` opens on.
///
/// # Errors
/// When that view's inputs are refused.
pub fn of_view(saved: &Saved) -> Result<Vec<Box<dyn Chart>>> {
    let (scenario, mut charts) = (&saved.scenario, Vec::new());
    match saved.subject() {
        Subject::Run(run) => {
            let figures = run.utilization(scenario)?;
            charts.extend(
                [BarsChart::of_conventions(&figures), BarsChart::of_gap(&figures)].map(boxed),
            );
        }
        Subject::RlStep(step) => {
            let figures = step.figures(scenario)?;
            charts.extend(BarsChart::of_calls(&figures).map(boxed));
            charts.extend(figures.actor().and_then(EnginesChart::new).map(boxed));
            charts.extend(
                figures.actor().and_then(|call| RooflineChart::new(&figures, call)).map(boxed),
            );
        }
        Subject::Comparison => {
            let comparison = scenario.compare(&saved.questions, &[Part::Verdict, Part::Sweeps])?;
            charts.extend(comparison.verdict.iter().map(Scatter::of_proxy).map(boxed));
            charts.extend(comparison.sweeps.into_iter().map(SweepChart).map(boxed));
            if let Some(timings) = &scenario.timings {
                let calibration = timings.calibration();
                let fits = [calibration.fit, calibration.tokens_alone, calibration.squares_alone];
                charts.extend(
                    Scatter::of_fits(&fits, &Scatter::thinned(&calibration.measured))
                        .into_iter()
                        .flatten()
                        .map(boxed),
                );
            }
        }
        Subject::Plan => {
            let (step, capacity) = (scenario.step(saved.step)?, scenario.settings.capacity);
            let (model, lengths) =
                (scenario.model.report(&scenario.settings.training)?, scenario.lengths.report());
            let bins = Rc::new(Bins::new(&step, capacity, &lengths));
            let steps = scenario.steps()?.figures()?;
            charts.push(boxed(RanksChart::new(&step, capacity)));
            charts.push(boxed(FlopsChart::new(&step.flops)));
            charts.push(boxed(AttentionChart::new(scenario, &model, &lengths)?));
            charts.extend(
                [Measure::Tokens, Measure::Cost]
                    .map(|measure| boxed(BinsChart(bins.clone(), measure))),
            );
            charts.extend(
                (steps.len() > 1)
                    .then(|| boxed(StepsChart::new(&steps).showing(step.figures.index))),
            );
        }
    }
    Ok(charts)
}

fn boxed(chart: impl Chart + 'static) -> Box<dyn Chart> {
    Box::new(chart)
}
