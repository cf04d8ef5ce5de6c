//! What must hold for any bytes at all. The fuzz targets call these, and the test suite calls them
//! again on everything that the fuzzer has found.
#![allow(unreachable_pub, reason = "the test suite includes this library as a module")]

use base64::Engine;
use flopsheet_core::import::{Import, Own};
use flopsheet_core::{Lengths, Model, Saved, Scenario, ScoreBy, Settings, Timings, Training};

/// A model that is read has counts or a refusal, and the same after its link.
pub fn config(bytes: &[u8]) {
    let model = match Model::read(bytes) {
        Ok(model) => model,
        Err(refusal) => {
            return refusal
                .alternatives
                .iter()
                .for_each(|one| drop(Model::read_as(bytes, &one.id)));
        }
    };
    let counts = |model: &Model| {
        let report = model.report(&Training::default()).ok()?;
        Some((report.params_total, report.linear_flops_per_token, report.exact))
    };
    let again = Model::read(model.to_text()).expect("its own text is read");
    assert_eq!(counts(&again), counts(&model));
    let lengths = Lengths::read("[900, 70, 30]".as_bytes()).expect("a plain list is read");
    survives_its_link(Scenario::new(model, lengths, Settings::new(1000, 2)));
}

/// A job that is read gives a form nothing but numbers and plain ids, so that no path or key can reach a link.
pub fn import(bytes: &[u8]) {
    let Ok(job) = Import::read(&[bytes]) else { return };
    let texts = job
        .texts(Own::default())
        .into_values()
        .chain(job.run_texts().into_iter().flat_map(|texts| texts.into_values()));
    for text in texts {
        assert!(
            text.len() < 400
                && text.chars().all(|c| c.is_ascii_alphanumeric() || ".,- ".contains(c)),
            "{text}"
        );
    }
    assert!(job.figures(Own::default())["missing"].is_array());
}

/// Lengths that are read come back the same from their own text, and from their link.
pub fn lengths(bytes: &[u8]) {
    let (first, alternatives) = match Lengths::read(bytes) {
        Ok(lengths) => (Some(lengths.clone()), lengths.report().alternatives),
        Err(refusal) => (None, refusal.alternatives),
    };
    let others =
        alternatives.iter().take(3).filter_map(|one| Lengths::read_as(bytes, &one.id).ok());
    for lengths in first.into_iter().chain(others) {
        let report = lengths.report();
        assert!(
            report.tokens_range.is_none_or(|[least, most]| (least..=most).contains(&report.tokens))
        );
        assert_eq!(Lengths::read(lengths.to_text().as_bytes()).as_ref(), Ok(&lengths));
        let mut settings = Settings::new(1 << 27, 2);
        settings.batch = Some(8);
        survives_its_link(Scenario::new(
            Model::from_cost(1, 1).expect("it costs something"),
            lengths,
            settings,
        ));
    }
}

/// The bytes as a link, and as what a link unpacks to, since a fuzzer cannot get past a checksum.
pub fn link(bytes: &[u8]) {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    let wrapped = format!("v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed));
    if let Ok(Saved { mut scenario, .. }) = Saved::open(wrapped).or_else(|_| Saved::open(bytes)) {
        assert_eq!(
            Lengths::read(scenario.lengths.to_text().as_bytes()).as_ref(),
            Ok(&scenario.lengths)
        );
        // A step of a million sequences on thousands of ranks is allowed, and slow.
        let settings = &mut scenario.settings;
        (settings.batch, settings.ranks) =
            (Some(settings.batch.unwrap_or(16).min(16)), settings.ranks.min(8));
        settings.micro_batches = settings.micro_batches.map(|slots| slots.min(8));
        settings.capacity = settings.capacity.max(scenario.lengths.report().max / 64);
        survives_its_link(scenario);
    }
}

/// Timings that are read have a finite fit, come back the same from their text, and can score a plan.
pub fn timings(bytes: &[u8]) {
    let Ok(timings) = Timings::read(bytes) else { return };
    let calibration = timings.calibration();
    for fit in [calibration.fit, calibration.tokens_alone, calibration.squares_alone] {
        let figures = [fit.fixed_ms, fit.ms_per_token, fit.ms_per_token_squared, fit.r_squared];
        assert!(figures.iter().all(|figure| figure.is_finite() && *figure >= 0.0));
    }
    assert_eq!(Timings::read(timings.to_text()).as_ref(), Ok(&timings));
    let mut settings = Settings::new(1000, 2);
    settings.score_by = ScoreBy::Time;
    let lengths = Lengths::read("[900, 70, 30]".as_bytes()).expect("a plain list is read");
    let mut scenario =
        Scenario::new(Model::from_cost(1, 1).expect("it costs something"), lengths, settings);
    scenario.timings = Some(timings);
    survives_its_link(scenario);
}

fn survives_its_link(scenario: Scenario) {
    let Ok(step) = scenario.step(0) else { return };
    let figures = &step.figures;
    assert!(figures.lower_bound_at_this_count <= figures.step_cost || !figures.faults.is_empty());
    assert!(figures.step_seconds.is_finite());
    assert!(!step.formulas().is_empty());
    let opened = Saved::open(Saved::new(scenario, figures).to_file()).expect("its own file opens");
    assert_eq!(opened.scenario.step(0).map(|step| step.figures).as_ref(), Ok(figures));
}
