//! PyTorch's shuffle, so that the sampler's steps are those of a `DistributedSampler` with the same seed.

use pyo3::prelude::*;
use rand_mt::Mt;

use crate::balancer::bytes;

/// What `torch.randperm` gives on a CPU, for fewer than 214 million. Past that it draws in another way.
#[pyfunction]
pub(crate) fn shuffled(python: Python, count: u32, seed: u32) -> Vec<u8> {
    python.detach(|| {
        let (mut order, mut random): (Vec<u32>, _) = ((0..count).collect(), Mt::new(seed));
        for place in 0..count {
            order.swap(place as usize, (place + random.next_u32() % (count - place)) as usize);
        }
        bytes(&order)
    })
}
