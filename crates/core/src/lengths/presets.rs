//! Lengths to start from. `docs/lengths.md` says how closely the fitted ones follow their sources.

use super::{Lengths, Origin, formats};

const PRESETS: &[LengthsPreset] = &[
    LengthsPreset {
        id: "long-chat",
        name: "Long-context chat",
        credit: "Fitted to Mooncake's conversation trace (Qin et al., FAST 2025; Apache-2.0).",
        text: "18% lognormal median=1370 sigma=0.26\n82% lognormal median=9540 sigma=0.94\ncap=128k sequences=12288\n",
        capacity: 131_072,
        batch: 512,
    },
    LengthsPreset {
        id: "chat",
        name: "Chat requests",
        credit: "Fitted to Azure's 2023 conversation trace (Patel et al., ISCA 2024; CC BY 4.0).",
        text: "42% lognormal median=449 sigma=0.27\n43% lognormal median=1490 sigma=0.07\n15% lognormal median=3390 sigma=0.28\nsequences=19456\n",
        capacity: 16_384,
        batch: 512,
    },
    LengthsPreset {
        id: "code",
        name: "Coding requests",
        credit: "Fitted to Azure's 2023 code trace (Patel et al., ISCA 2024; CC BY 4.0).",
        text: "23% lognormal median=187 sigma=0.9\n44% lognormal median=1730 sigma=0.67\n33% lognormal median=2500 sigma=0.9\ncap=7841 sequences=8704\n",
        capacity: 8192,
        batch: 256,
    },
    LengthsPreset {
        id: "openchat",
        name: "Fine-tuning chats, cut at 2k",
        credit: "Fitted to the OpenChat V1 lengths of imoneoi/multipack_sampler (MIT, © 2023 One).",
        text: "70.5% lognormal median=1360 sigma=0.85\n29.5% fixed length=2048\ncap=2048 sequences=6144\n",
        capacity: 8192,
        batch: 256,
    },
    LengthsPreset {
        id: "wikipedia",
        name: "Wikipedia, cut at 512",
        credit: "Fitted to Graphcore's BERT histogram (Krell et al., arXiv 2107.02027; MIT).",
        text: "34.6% lognormal median=65 sigma=0.54\n32.2% lognormal median=208 sigma=0.53\n33.2% lognormal median=628 sigma=0.5\ncap=512 sequences=16279552\n",
        capacity: 512,
        batch: 128,
    },
    LengthsPreset {
        id: "rl-rollouts",
        name: "RL rollouts, cut at 32k",
        credit: "Made up: short answers, and long reasoning that often reaches the limit.",
        text: "60% lognormal median=2500 sigma=0.7\n40% lognormal median=14000 sigma=0.7\ncap=32k sequences=16384\n",
        capacity: 32_768,
        batch: 256,
    },
    LengthsPreset {
        id: "pretraining",
        name: "Pre-training, all 8k",
        credit: "Made up: every row is full, so no rank waits.",
        text: "fixed length=8k sequences=1e6\n",
        capacity: 8192,
        batch: 64,
    },
    LengthsPreset {
        id: "diffusion",
        name: "Text, images and video (diffusion)",
        credit: "Made up: three kinds of sample are 32,768 tokens long, and no two cost the same.",
        text: "P,D,runs,count\n32768,0,,300\n16384,16384,4096 4096,300\n512,32256,,300\n8448,4096,4096 4096,700\n256,4096,,1500\n2048,0,,996\n",
        capacity: 65_536,
        batch: 256,
    },
];

/// Lengths that need no file.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct LengthsPreset {
    /// What the command knows it by.
    pub id: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// Where its shape comes from.
    pub credit: &'static str,
    /// Text for [`Lengths::read`].
    pub text: &'static str,
    /// A bin capacity that suits it.
    pub capacity: u32,
    /// A number of sequences per step that suits it.
    pub batch: u64,
}

impl LengthsPreset {
    /// Every preset.
    pub fn all() -> &'static [Self] {
        PRESETS
    }

    /// The preset with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.id == id)
    }

    pub(super) fn matching(lengths: &Lengths) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| match &lengths.origin {
            Origin::Described(own) => {
                formats::described::parse(preset.text).is_ok_and(|one| one == *own)
            }
            _ => lengths.table.length.len() < preset.text.len() && lengths.to_text() == preset.text,
        })
    }
}
