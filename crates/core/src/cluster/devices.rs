//! Accelerators, their dense peaks and their memory. `docs/utilization.md` and `docs/memory.md` name the sources.

use self::Memory::{Label, Seen, Unknown};
use super::kernels::Generation::{self, Ampere, Blackwell, Hopper, Other};
use crate::choice::{choice, registered};

choice! {
    /// The number format of a run's matrix products.
    #[derive(Default)]
    pub enum Precision {
        #[default]
        Bf16 = "bf16", "BF16", "The usual format for training.";
        Fp16 = "fp16", "FP16", "Half precision.";
        Fp8 = "fp8", "FP8", "Eight bits, at about twice the peak.";
        Tf32 = "tf32", "TF32", "32-bit values on tensor cores.";
        Fp32 = "fp32", "FP32", "Full precision.";
    }
}

/// The bytes of one weight, and of one cached value.
#[derive(Clone, Copy)]
pub(crate) struct ValueBytes {
    pub(crate) weight: u8,
    pub(crate) cached: u8,
}

impl Precision {
    /// Of one weight, and of one cached value. Engines keep their cache at 16 bits unless told otherwise.
    pub(crate) fn bytes(self) -> ValueBytes {
        match self {
            Self::Fp8 => ValueBytes { weight: 1, cached: 2 },
            Self::Bf16 | Self::Fp16 => ValueBytes { weight: 2, cached: 2 },
            Self::Tf32 | Self::Fp32 => ValueBytes { weight: 4, cached: 4 },
        }
    }
}

/// One accelerator. [`Choice`](crate::Choice) lists them and finds one by its id; its `meaning`
/// names the sources of its figures.
#[derive(Clone, Copy)]
pub struct Device {
    id: &'static str,
    label: &'static str,
    meaning: &'static str,
    /// For each [`Precision`] in turn, or 0 where it is unsupported or unknown.
    tflops: [f64; 5],
    /// Of its memory, or 0 where it is unknown.
    gb_s: f64,
    memory: Memory,
    pub(super) generation: Generation,
    /// What a ring of such GPUs within one node moves through each.
    pub(super) link_gb_s: f64,
}

#[derive(Clone, Copy)]
enum Memory {
    /// The bytes that a process sees, before the CUDA context takes its share.
    Seen(u64),
    /// The vendor's label, read as GiB. What a process sees can be 7% less.
    Label(u64),
    Unknown,
}

// NCCL's all-gather of large buffers on eight A100s, H100s and B200s, as aiconfigurator timed it.
const NVLINK_3: f64 = 205.0;
const NVLINK_4: f64 = 336.0;
const NVLINK_5: f64 = 617.0;
// Assumed.
const PCIE: f64 = 20.0;
const UNKNOWN_LINK: f64 = NVLINK_3;

registered!(Device, DEVICES, "device");

#[allow(clippy::too_many_arguments, reason = "they are the columns of a table")]
const fn device(
    id: &'static str,
    label: &'static str,
    tflops: [f64; 5],
    gb_s: f64,
    memory: Memory,
    generation: Generation,
    link_gb_s: f64,
    sources: &'static str,
) -> Device {
    Device { id, label, meaning: sources, tflops, gb_s, memory, generation, link_gb_s }
}

#[rustfmt::skip]
const DEVICES: &[Device] = &[
    device("v100-sxm", "V100 SXM2 32GB", [0.0, 125.0, 0.0, 0.0, 15.7], 900.0, Seen(34_080_565_494), Other, NVLINK_3 / 2.0, "lightning, gpu-catalog"),
    device("a100-40-pcie", "A100 40GB PCIe", [312.0, 312.0, 0.0, 156.0, 19.5], 1555.0, Seen(42_298_834_944), Ampere, PCIE, "ml-engineering, lightning"),
    device("a100-40-sxm", "A100 40GB SXM", [312.0, 312.0, 0.0, 156.0, 19.5], 1555.0, Seen(42_298_834_944), Ampere, NVLINK_3, "ml-engineering, lightning"),
    device("a100-80-pcie", "A100 80GB PCIe", [312.0, 312.0, 0.0, 156.0, 19.5], 1935.0, Seen(84_986_036_224), Ampere, PCIE, "ml-engineering, lightning"),
    device("a100-80-sxm", "A100 80GB SXM", [312.0, 312.0, 0.0, 156.0, 19.5], 2039.0, Seen(85_100_068_864), Ampere, NVLINK_3, "ml-engineering, torchtitan"),
    device("h100-sxm", "H100 SXM", [989.0, 989.0, 1979.0, 494.5, 67.0], 3350.0, Seen(84_942_979_072), Hopper, NVLINK_4, "ml-engineering, torchtitan"),
    device("h100-pcie", "H100 PCIe", [756.0, 756.0, 1513.0, 378.0, 51.0], 2000.0, Seen(84_942_979_072), Hopper, PCIE, "ml-engineering, torchtitan"),
    device("h100-nvl", "H100 NVL (one GPU)", [835.0, 835.0, 1670.5, 417.5, 60.0], 3900.0, Label(94), Hopper, PCIE, "torchtitan, nanochat"),
    device("h800-sxm", "H800 SXM", [989.0, 989.0, 0.0, 0.0, 0.0], 3350.0, Seen(84_942_979_072), Hopper, NVLINK_4 * 4.0 / 9.0, "flashmla-75, verl"),
    device("h800-pcie", "H800 PCIe", [756.0, 0.0, 1513.0, 0.0, 0.0], 2000.0, Seen(84_942_979_072), Hopper, PCIE, "nanochat, scaling-book-31"),
    device("h20", "H20 96GB", [148.0, 148.0, 296.0, 74.0, 44.0], 4000.0, Seen(102_010_716_160), Other, NVLINK_4, "torchtitan, verl"),
    device("h200-sxm", "H200 SXM", [989.0, 989.0, 1979.0, 494.5, 67.0], 4800.0, Seen(150_109_106_995), Hopper, NVLINK_4, "ml-engineering, torchtitan"),
    device("gh200-96", "GH200 96GB (GPU part)", [989.0, 989.0, 1979.0, 494.5, 67.0], 4000.0, Label(96), Hopper, NVLINK_4, "ml-engineering"),
    device("b200", "B200 (HGX/DGX)", [2250.0, 2250.0, 4500.0, 1125.0, 80.0], 8000.0, Seen(191_501_854_310), Blackwell, NVLINK_5, "ml-engineering, torchtitan"),
    device("gb200", "GB200 (one GPU)", [2500.0, 2500.0, 5000.0, 1250.0, 80.0], 8000.0, Seen(197_568_495_616), Blackwell, NVLINK_5, "ml-engineering, torchtitan"),
    device("b300", "B300 (HGX/DGX)", [2250.0, 2250.0, 4500.0, 1125.0, 80.0], 8000.0, Seen(287_428_771_840), Blackwell, NVLINK_5, "ml-engineering, torchtitan"),
    device("gb300", "GB300 (one GPU)", [2500.0, 2500.0, 5000.0, 1250.0, 80.0], 0.0, Seen(297_021_079_552), Blackwell, NVLINK_5, "ml-engineering, torchtitan"),
    device("l40s", "L40S", [362.0, 362.0, 733.0, 183.0, 91.6], 864.0, Seen(47_803_531_264), Other, PCIE, "ml-engineering, torchtitan"),
    device("rtx-4090", "RTX 4090", [165.2, 165.2, 330.3, 82.6, 82.6], 1008.0, Seen(25_254_407_700), Other, PCIE, "nanochat, waredb"),
    device("rtx-5090", "RTX 5090", [209.5, 0.0, 0.0, 0.0, 105.0], 1792.0, Seen(33_677_180_928), Other, PCIE, "nanochat, spheron"),
    device("mi250x", "MI250X (whole card)", [383.0, 383.0, 0.0, 0.0, 47.9], 3280.0, Label(128), Other, UNKNOWN_LINK, "ml-engineering, nanochat"),
    device("mi300x", "MI300X", [1307.4, 1307.4, 2610.0, 653.7, 163.4], 5300.0, Seen(206_141_652_992), Other, UNKNOWN_LINK, "ml-engineering, prime-rl"),
    device("mi325x", "MI325X", [1307.4, 1307.4, 2610.0, 653.7, 163.4], 6000.0, Label(256), Other, UNKNOWN_LINK, "ml-engineering, prime-rl"),
    device("mi355x", "MI355X", [2500.0, 2500.0, 5000.0, 0.0, 157.3], 8000.0, Label(288), Other, UNKNOWN_LINK, "ml-engineering, torchtitan"),
    device("tpu-v4", "TPU v4 (chip)", [275.0, 0.0, 0.0, 0.0, 0.0], 1200.0, Label(32), Other, UNKNOWN_LINK, "ml-engineering, scaling-book"),
    device("tpu-v5e", "TPU v5e (chip)", [197.0, 0.0, 0.0, 0.0, 0.0], 820.0, Label(16), Other, UNKNOWN_LINK, "ml-engineering, scaling-book"),
    device("tpu-v5p", "TPU v5p (chip)", [459.0, 0.0, 0.0, 0.0, 0.0], 2760.0, Label(95), Other, UNKNOWN_LINK, "ml-engineering, scaling-book"),
    device("tpu-v6e", "TPU v6e (chip)", [918.0, 0.0, 918.0, 0.0, 0.0], 1638.0, Label(32), Other, UNKNOWN_LINK, "google-v6e, ml-engineering"),
    device("ascend-910b", "Huawei Ascend 910B", [354.0, 0.0, 0.0, 0.0, 0.0], 0.0, Unknown, Other, UNKNOWN_LINK, "verl, nvidia-tables-copy"),
    device("gaudi2", "Intel Gaudi 2", [432.0, 0.0, 865.0, 0.0, 0.0], 2460.0, Label(96), Other, UNKNOWN_LINK, "ml-engineering"),
    device("gaudi3", "Intel Gaudi 3", [1677.0, 459.0, 1677.0, 459.0, 229.0], 3700.0, Label(128), Other, UNKNOWN_LINK, "ml-engineering"),
    device("trainium2", "AWS Trainium2 (chip)", [667.0, 667.0, 1299.0, 667.0, 181.0], 2900.0, Label(96), Other, UNKNOWN_LINK, "aws-neuron, ml-engineering"),
];

impl Device {
    /// Its dense peak in TFLOP/s, if it has a known one.
    pub fn peak(self, precision: Precision) -> Option<f64> {
        Some(self.tflops[precision as usize]).filter(|&peak| peak > 0.0)
    }

    /// Its memory bandwidth in GB/s, if that is known.
    pub fn bandwidth(self) -> Option<f64> {
        Some(self.gb_s).filter(|&bandwidth| bandwidth > 0.0)
    }

    /// The memory that a process sees on it, if that is known.
    pub fn memory_bytes(self) -> Option<u64> {
        match self.memory {
            Seen(bytes) => Some(bytes),
            Label(gib) => Some(gib << 30),
            Unknown => None,
        }
    }

    pub(crate) fn has_only_a_label(self) -> bool {
        matches!(self.memory, Label(_))
    }

    /// Whether it runs CUDA, as every GPU with a published reading of memory does.
    pub(crate) fn is_nvidia(self) -> bool {
        self.generation != Other
            || ["v100", "h20", "l40", "rtx"].iter().any(|line| self.id.starts_with(line))
    }

    /// How many usually share NVLink. The two superchips come in racks.
    pub(crate) fn per_node(self) -> u32 {
        if matches!(self.id, "gb200" | "gb300") { 72 } else { 8 }
    }

    /// The usual network of each, in Gbit/s.
    pub(crate) fn network_gbit(self) -> f64 {
        if matches!(self.generation, Hopper | Blackwell) { 400.0 } else { 200.0 }
    }
}
