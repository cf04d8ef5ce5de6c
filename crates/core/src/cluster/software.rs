//! The software that runs a step.

use crate::choice::choice;
use crate::input::{Facts, inputs};

inputs! {
    /// The software that runs a step. It changes only the estimated time and memory.
    #[non_exhaustive]
    pub struct Software {
        /// The framework, which decides how much communication is hidden.
        stack: Stack = Stack::Pytorch, Software "Stack" .always_stated() .may_grow() .applies(has_device);
        /// The attention kernel. The default is flash2, or cudnn on Blackwell.
        attention_kernel: Option<AttentionKernel> = None, Software "Attention kernel" .blank("Usual") .may_grow() .applies(has_device);
        /// How much of the work between matrix products is fused.
        fusion: Fusion = Fusion::Some, Software "Fusion" .applies(has_device);
        /// What updates the weights.
        optimizer: Optimizer = Optimizer::Adamw, Software "Optimizer" .may_grow() .applies(has_device);
        /// Whether the logits of a whole micro-batch exist at once.
        loss: Loss = Loss::Plain, Software "Loss" .may_grow() .applies(has_device);
        /// The number format of trained weights, their gradients and the optimizer's state.
        master_weights: MasterWeights = MasterWeights::Fp32, Software "Master weights" .may_grow() .applies(has_device);
        /// The number format of the layers' weights that do not learn.
        frozen_weights: FrozenWeights = FrozenWeights::Bf16, Software "Frozen weights in"
            .may_grow() .applies(|_, facts| facts.has_device && facts.has_frozen_weights);
    }
}

fn has_device(_: &Software, facts: &Facts) -> bool {
    facts.has_device
}

impl Default for Software {
    fn default() -> Self {
        Self::with_defaults()
    }
}

choice! {
    /// The framework that runs the layers.
    pub enum Stack {
        Pytorch = "pytorch", "PyTorch", "FSDP, DDP or DeepSpeed, and any tensor parallelism that waits for its collectives.";
        Megatron = "megatron", "Megatron", "Megatron-Core, which overlaps most communication with compute.";
    }
}

choice! {
    /// The kernel that computes attention.
    pub enum AttentionKernel {
        Triton = "triton", "Triton (first)", "The first generation of flash attention, as written in Triton.";
        Flash2 = "flash2", "FlashAttention-2", "Also PyTorch's own flash kernel.";
        Flash3 = "flash3", "FlashAttention-3", "For Hopper. It is timed as cuDNN on Blackwell, and as FlashAttention-2 elsewhere.";
        Cudnn = "cudnn", "cuDNN", "As Transformer Engine uses it. Before Hopper it is timed as FlashAttention-2.";
    }
}

choice! {
    /// How much of the work between matrix products is fused.
    pub enum Fusion {
        None = "none", "None", "Plain PyTorch, as in transformers.";
        Some = "some", "Some", "Fused norms, and little else.";
        Full = "full", "Full", "Transformer Engine, or compiled layers.";
    }
}

choice! {
    /// What updates the weights.
    pub enum Optimizer {
        Adamw = "adamw", "AdamW", "Two moments for each weight, on the GPU.";
        AdamwOffload = "adamw-offload", "AdamW on the CPU", "Gradients go to the CPU, and weights come back.";
        Sgd = "sgd", "SGD", "No state.";
    }
}

choice! {
    /// How the loss is computed from the last hidden state.
    pub enum Loss {
        Plain = "plain", "Plain", "All of a micro-batch's logits are made, and then cast to float32, as in transformers.";
        Chunked = "chunked", "Fused (chunked)", "Any fused linear cross-entropy, such as Liger's. It makes a few logits at a time.";
    }
}

impl Loss {
    /// How many tokens' logits a fused loss makes at a time.
    pub(crate) const CHUNK_TOKENS: f64 = 1024.0;
}

choice! {
    /// The number format of trained weights, their gradients and the optimizer's state.
    pub enum MasterWeights {
        Fp32 = "fp32", "FP32 (mixed)", "Mixed precision: 16 bytes for each parameter with AdamW.";
        Bf16 = "bf16", "BF16", "Everything in 16 bits: 8 bytes for each parameter with AdamW.";
    }
}

impl MasterWeights {
    pub(crate) fn bytes(self) -> f64 {
        if self == Self::Fp32 { 4.0 } else { 2.0 }
    }
}

choice! {
    /// The number format of the layers' weights that do not learn.
    pub enum FrozenWeights {
        Bf16 = "bf16", "16 bits", "As the matrix products use them.";
        FourBit = "4bit", "4 bits (QLoRA)", "With a float32 scale for every 64 weights. The embedding and the head stay at 16 bits.";
    }
}
