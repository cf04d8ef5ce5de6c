//! Peak memory, against steps that were simulated tensor by tensor, and against what real devices report.

use flopsheet_core::evidence::Errors;
use flopsheet_core::memory::MemoryReading;
use flopsheet_core::{Choice, Device, Model, Scenario};
use serde_json::Value;

use crate::reference;
use crate::support::{json, listed, settings};

fn peak(row: &Value) -> f64 {
    let (number, word) =
        (|key: &str| row[key].as_u64().unwrap(), |key: &str| row[key].as_str().unwrap());
    let count = 1 + u64::from(row["accumulate"] == true);
    let lora = row["lora"].as_object().map(|lora| {
        let targets = lora["targets"]
            .as_array()
            .map(|all| all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","));
        format!(
            "mode=lora lora_rank={} lora_targets={}",
            lora["rank"],
            targets.unwrap_or("q,k,v,o,gate,up,down".into())
        )
    });
    let inputs = [
        ("capacity", "tokens"),
        ("ranks", "ranks"),
        ("tp", "tensor_parallel"),
        ("cp", "context_parallel"),
    ];
    let words = format!(
        "device=h100-sxm pack_first=true cp_layout=ulysses {} {} master_weights={} fusion={} {}",
        inputs.map(|(id, key)| format!("{id}={}", number(key))).join(" "),
        ["sharding", "optimizer", "recompute", "loss"]
            .map(|key| format!("{key}={}", word(key)))
            .join(" "),
        if word("precision") == "mixed" { "fp32" } else { "bf16" },
        if word("kernels") == "fused" { "full" } else { "none" },
        lora.unwrap_or_default()
    );
    let lengths = listed(&vec![number("tokens") as u32; (number("ranks") * count) as usize]);
    let scenario =
        Scenario::new(Model::read(row["model"].to_string()).unwrap(), lengths, settings(&words));
    scenario.step(0).unwrap().figures.memory.unwrap().peak_bytes.to_f64()
}

pub(crate) fn simulated_steps_are_within_their_targets() {
    let rows: Vec<Value> = json(reference().join("memory/cases.json"));
    let ratios: Vec<f64> =
        rows.iter().map(|row| peak(row) / row["peak_bytes"].as_f64().unwrap()).collect();
    let errors = Errors::of(ratios.iter().copied()).unwrap();
    assert!(errors.median <= 0.01 && errors.ninth <= 0.04, "{errors:?}");
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() <= 0.08), "{ratios:?}");
}

pub(crate) fn the_kept_readings_are_the_published_ones() {
    let rows: Vec<Value> = json(reference().join("memory/readings.json"));
    let published = rows.iter().filter(|row| row["unmodelled"].is_null()).map(|row| {
        let parameters = Model::read(row["model"].to_string())
            .unwrap()
            .report(&Default::default())
            .unwrap()
            .params_total;
        (
            parameters,
            row["tokens"].as_u64().unwrap(),
            row["reading"] == "reserved",
            row["peak_bytes"].as_f64().unwrap(),
        )
    });
    let kept = MemoryReading::all().iter().map(|one| {
        let parameters = one.model.report(&Default::default()).unwrap().params_total;
        (parameters, one.settings.capacity.into(), one.is_reserved, one.bytes)
    });
    assert_eq!(Vec::from_iter(kept), Vec::from_iter(published));
}

pub(crate) fn every_device_has_its_memory() {
    let all: Value = json(reference().join("memory/devices.json"));
    for row in all["devices"].as_array().unwrap() {
        let device = Device::from_id(row["id"].as_str().unwrap()).unwrap();
        assert_eq!(device.memory_bytes(), row["total_bytes"].as_u64(), "{}", device.id());
    }
}
