//! Mixers that carry a state from token to token instead of attending.
//!
//! Their projections are counted exactly. The recurrence is estimated in its token-by-token form,
//! by the products with the state matrix; the chunked kernels used in training do somewhat more.

use super::Component;
use super::keys::Keys;
use super::operation::{Norm, Operation, Product, Recurrence, Source};
use crate::count::Count;
use crate::error::Result;

/// Gated delta net (Yang, Kautz and Hatamizadeh, 2024).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DeltaNet {
    key_heads: u64,
    pub(crate) key_dim: u64,
    pub(crate) value_heads: u64,
    pub(crate) value_dim: u64,
    taps: u64,
}

impl DeltaNet {
    pub(super) fn read(keys: &Keys) -> Result<Self> {
        Ok(Self {
            key_heads: keys.size("linear_num_key_heads")?,
            key_dim: keys.size("linear_key_head_dim")?,
            value_heads: keys.size("linear_num_value_heads")?,
            value_dim: keys.size("linear_value_head_dim")?,
            taps: keys.size("linear_conv_kernel_dim")?,
        })
    }

    /// Queries, keys and values all pass the convolution.
    fn channels(&self) -> u64 {
        2 * self.key_heads * self.key_dim + self.value_heads * self.value_dim
    }

    pub(crate) fn convolution_weights(&self) -> Count {
        Count::from(self.channels()) * self.taps
    }

    pub(super) fn operations(&self, hidden: u64) -> Vec<Operation> {
        let (values, channels) = (self.value_heads * self.value_dim, self.channels());
        let gates = 2 * self.value_heads;
        vec![
            projection("Delta net in", hidden, channels + values + gates)
                .reading(Source::MixerInput)
                .into(),
            projection("Delta net out", values, hidden).into(),
            Operation::elementwise(self.convolution_weights() + gates),
            Norm { runs: self.value_heads, ..Norm::rms(self.value_dim) }.into(),
            convolution(channels, self.taps),
            // It reads the state at the key, writes the correction, and reads it at the query.
            recurrence("Delta rule", 3, values, self.key_dim),
        ]
    }
}

/// Mamba-2 (Dao and Gu, 2024).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mamba {
    pub(crate) heads: u64,
    head_dim: u64,
    pub(crate) groups: u64,
    pub(crate) state: u64,
    taps: u64,
    biased: bool,
    convolution_biased: bool,
}

impl Mamba {
    pub(super) fn read(keys: &Keys) -> Result<Self> {
        Ok(Self {
            heads: keys.size("mamba_num_heads")?,
            head_dim: keys.size("mamba_head_dim")?,
            groups: keys.size("n_groups")?,
            state: keys.size("ssm_state_size")?,
            taps: keys.size("conv_kernel")?,
            biased: keys.switch("use_bias")?,
            convolution_biased: keys.switch("use_conv_bias")?,
        })
    }

    pub(super) fn operations(&self, hidden: u64) -> Vec<Operation> {
        let inner = self.heads * self.head_dim;
        let channels = inner + 2 * self.groups * self.state;
        let filters = Count::from(channels) * (self.taps + u64::from(self.convolution_biased));
        vec![
            projection("Mamba in", hidden, inner + channels + self.heads)
                .biased(self.biased)
                .reading(Source::MixerInput)
                .into(),
            projection("Mamba out", inner, hidden).biased(self.biased).into(),
            Operation::elementwise(filters + 3 * self.heads),
            Norm::rms(inner).into(),
            convolution(channels, self.taps),
            // It writes the input to the state, and reads the output from it.
            recurrence("Mamba-2 scan", 2, inner, self.state),
        ]
    }
}

fn projection(name: &'static str, inputs: u64, outputs: u64) -> Product {
    Product::new(name, Component::RecurrentProjections, inputs, outputs)
}

fn convolution(channels: u64, taps: u64) -> Operation {
    Operation::Recurrence(Recurrence {
        name: "Convolution",
        products: 1,
        channels,
        depth: taps,
        depth_name: "taps",
    })
}

fn recurrence(name: &'static str, products: u64, channels: u64, state: u64) -> Operation {
    Operation::Recurrence(Recurrence {
        name,
        products,
        channels,
        depth: state,
        depth_name: "state values",
    })
}
