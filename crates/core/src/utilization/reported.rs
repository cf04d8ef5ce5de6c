//! An MFU as a dashboard shows it.

use crate::error::{Result, quoted};
use crate::input::{Declaration, InputValue, Kind, ValueKind};
use crate::number;

/// A figure as a dashboard shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reported {
    pub(crate) percent: f64,
    /// How many it was given to, which says how far it may have been rounded.
    pub(crate) decimals: u8,
}

impl Reported {
    /// As it was typed, without the sign.
    pub fn to_text(self) -> String {
        format!("{:.*}", self.decimals.into(), self.percent)
    }
}

impl InputValue for Reported {
    fn kind() -> Kind {
        ValueKind::Real.into()
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        // A percentage has no thousands.
        let digits = &text.trim_end_matches(['%', ' ']).replace(',', ".");
        let not_one = || {
            declared.refusal(
                format!("{} is not a percentage.", quoted(text)),
                "Type one such as 104 or 46.2.",
            )
        };
        let percent = number::read_real(digits).ok_or_else(not_one)?;
        Ok(Self { percent, decimals: number::decimals(digits).min(15) as u8 })
    }

    fn text(&self) -> String {
        self.to_text()
    }

    fn shown(&self, _: &Declaration) -> String {
        self.to_text() + "%"
    }
}
