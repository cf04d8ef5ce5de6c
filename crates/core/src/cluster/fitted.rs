//! Every constant that is fitted to published runs. `cargo xtask fit` rewrites the numbers after `=`.

/// Declares a struct of constants, and their values. `from` is what the fit expects before it sees a run.
macro_rules! table {
    (
        $(#[$doc:meta])+ $type:ident, $constant:ident {
            $($(#[$meaning:meta])+ $name:ident = $value:literal $(from $prior:literal)?;)+
        }
    ) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $type {
            $($(#[$meaning])+ pub $name: f64,)+
        }

        /// As last fitted.
        pub const $constant: $type = $type { $($name: $value,)+ };

        impl $type {
            /// Each one's name, its value, and what the fit expects of it.
            pub fn entries(&mut self) -> Vec<(&'static str, &mut f64, Option<f64>)> {
                vec![$((stringify!($name), &mut self.$name, None$(.or(Some($prior)))?)),+]
            }
        }
    };
}

table! {
    /// What kernel timings cannot tell of a whole step.
    Fitted, FITTED {
        /// The speed that an Ampere GPU sustains through a step, over that of its kernels alone.
        ampere_speed = 1.025 from 1.0;
        /// The speed that a Hopper GPU sustains, likewise.
        hopper_speed = 0.926 from 1.0;
        /// The speed that a Blackwell GPU sustains, likewise.
        blackwell_speed = 0.827 from 1.0;
        /// The time of fully fused norms, activations and losses, over that of their least bytes at full bandwidth.
        fused_traffic = 2.459 from 2.0;
        /// What they take on top when only norms are fused.
        partly_fused_traffic = 0.293 from 0.7;
        /// What they take on top of that when nothing is.
        unfused_traffic = 2.015 from 1.5;
        /// The share of tensor and gradient communication that Megatron does not hide.
        megatron_exposed = 0.41 from 0.4;
        /// The share of the exchange of tokens between experts that is not hidden.
        routing_exposed = 0.625 from 0.7;
        /// When gathering weights overlaps with compute, the share of the shorter that is still lost.
        overlap_loss = 0.527 from 0.3;
        /// The time of PyTorch's reduction of gradients, over that of ideal rings.
        gradient_reduction = 2.846 from 1.0;
        /// The milliseconds that the CPU takes to launch a tensor-parallel layer in PyTorch, forward and backward.
        tensor_parallel_launch_ms = 4.384 from 4.0;
        /// The milliseconds that it takes to launch a layer with experts.
        expert_launch_ms = 8.985 from 8.0;
        /// The share that a step grows by at each doubling beyond 8 GPUs, as some GPU is always late.
        straggling = 0.006 from 0.01;
    }
}

table! {
    /// The error that nine runs in ten stay within. An estimate's band is it divided and multiplied by 1 + this.
    Bands, BANDS {
        /// For dense models, each source predicted by a fit that has not seen it.
        usual = 0.23;
        /// For models with experts, likewise. It also serves where there are no runs at all.
        rough = 0.9;
        /// For dense models, once scaled by one other run of the same source, model and device.
        anchored = 0.25;
    }
}
