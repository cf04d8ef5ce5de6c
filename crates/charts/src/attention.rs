//! Attention's share of a sequence's FLOPs as it grows, over the lengths that there are.

use flopsheet_core::display::compact;
use flopsheet_core::{LengthsReport, ModelReport, Result, Scenario, attention_share};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::histogram::{HistogramChart, position};
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value, flops};

/// A curve over the histogram of lengths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttentionChart {
    /// Whether the lengths have diffusion tokens or images, which it leaves out.
    is_for_plain_text: bool,
    histogram: HistogramChart,
    /// The share at the end of each bucket.
    bucket_shares: Vec<f64>,
    curve: Vec<CurvePoint>,
    overtakes_at: Option<u32>,
    /// That of the chart of components, which stands beside it.
    height: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct CurvePoint {
    tokens: u32,
    share: f64,
}

impl AttentionChart {
    /// Charts the scenario that `model` and `lengths` report on.
    pub fn new(scenario: &Scenario, model: &ModelReport, lengths: &LengthsReport) -> Result<Self> {
        const POINTS: u32 = 64;
        let overtakes_at = model.attention_overtakes_at;
        let from =
            position(lengths.min.min(overtakes_at.unwrap_or(u32::MAX) / 4).clamp(1, 1000)).floor();
        let to = position(lengths.max.max(overtakes_at.unwrap_or(0)).max(4000) * 3);
        let along =
            |point| libm::pow(10.0, from + (to - from) * f64::from(point) / f64::from(POINTS));
        let points: Vec<u32> = (0..=POINTS).map(|point| along(point).round() as u32).collect();
        let shares = |lengths: &[u32]| {
            attention_share(&scenario.model, &scenario.settings.training, lengths)
        };
        let ends: Vec<u32> = lengths.buckets.iter().map(|bucket| bucket.to).collect();
        Ok(Self {
            is_for_plain_text: lengths.multimodal,
            histogram: HistogramChart::new(lengths),
            bucket_shares: shares(&ends)?,
            curve: points
                .iter()
                .zip(shares(&points)?)
                .map(|(&tokens, share)| CurvePoint { tokens, share })
                .collect(),
            overtakes_at,
            height: flops::height(model.components.len()).max(150.0),
        })
    }
}

impl Chart for AttentionChart {
    fn name(&self) -> String {
        "attention".into()
    }

    fn key(&self) -> Key {
        vec![Ink::NeutralSoft.meaning("your lengths")]
    }

    fn topic(&self) -> String {
        if self.is_for_plain_text {
            "Attention's share, for plain text"
        } else {
            "Attention's share by length"
        }
        .into()
    }

    fn title(&self) -> String {
        match self.overtakes_at {
            Some(tokens) => {
                format!("Attention overtakes the rest at {} tokens", compact(tokens.into()))
            }
            None => "Attention never overtakes the rest".into(),
        }
    }

    fn draw(&self, width: f64) -> String {
        let frame = Frame {
            width,
            height: self.height - 8.0 - AXIS_HEIGHT,
            top: 8.0,
            bottom: AXIS_HEIGHT,
            left: 38.0,
            right: 0.0,
        };
        let points: Vec<_> = self
            .curve
            .iter()
            .map(|&CurvePoint { tokens, share }| (position(tokens), share))
            .collect();
        let x = points[0].0..points[points.len() - 1].0;
        let plot = Plot::new(frame, x.clone(), 0.0..1.0);
        plot.share_grid([0.0, 0.5, 1.0]);
        self.histogram.draw_bars(&plot, 0.42, Ink::NeutralSoft);
        plot.line(points, Ink::Curve);
        if let Some(tokens) = self.overtakes_at {
            let at = (position(tokens), 0.5);
            let (offset, anchor) = match plot.across(at.0 - x.start) {
                room if room > 110.0 => ((-7.0, -11.0), HPos::Right),
                _ => ((10.0, 11.0), HPos::Left),
            };
            plot.dot(at, Ink::Accent);
            plot.label(
                &format!("half at {}", compact(tokens.into())),
                at,
                offset,
                anchor,
                Ink::Emphasis,
            );
        }
        let every = (44.0 / plot.across(1.0)).ceil() as usize;
        let decades = (x.start.round() as usize..=x.end as usize).step_by(every.max(1));
        let name = |decade: usize| {
            format!("{}{}", [1, 10, 100][decade % 3], ["", "k", "M"][(decade / 3).min(2)])
        };
        plot.x_axis(decades.map(|decade| (decade as f64, name(decade))), "sequence length, tokens");
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let mut detail = self.histogram.detail(mark)?;
        detail.facts.push(fact("Attention's share", Value::share(*self.bucket_shares.get(mark)?)));
        Some(detail)
    }

    fn table(&self) -> Table {
        Table::of_details("Length", (0..).map_while(|mark| self.detail(mark)))
    }
}
