//! The software that runs a step.

use crate::choice::choice;
use crate::input::{Facts, inputs};

inputs! {
    /// The software that runs a step. It changes only the estimated time.
    #[non_exhaustive]
    pub struct Software {
        /// The framework, which decides how much communication is hidden.
        stack: Stack = Stack::Pytorch, Software "Stack" .always_stated() .may_grow() .applies(is_timed);
        /// The attention kernel. The default is flash2, or cudnn on Blackwell.
        attention_kernel: Option<AttentionKernel> = None, Software "Attention kernel" .blank("Usual") .may_grow() .applies(is_timed);
        /// How much of the work between matrix products is fused.
        fusion: Fusion = Fusion::Some, Software "Fusion" .applies(is_timed);
        /// What updates the weights.
        optimizer: Optimizer = Optimizer::Adamw, Software "Optimizer" .may_grow() .applies(is_timed);
    }
}

fn is_timed(_: &Software, facts: &Facts) -> bool {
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
