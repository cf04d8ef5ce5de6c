//! Numbers as people read them: three significant digits and a unit, or every digit, grouped.
//!
//! The wording is for people and may change; the figures in reports are for programs.

use crate::count::Count;

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl Into<Count>) -> String {
    let digits = number.into().to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 rank`, `1,024 ranks`, `2 micro-batches`.
pub fn counted(number: impl Into<Count>, noun: &str) -> String {
    let number = number.into();
    let ending = match number.get() {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with("ss") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// `31.2 PFLOP`.
pub fn flops(value: f64) -> String {
    let units = [
        " FLOP", " kFLOP", " MFLOP", " GFLOP", " TFLOP", " PFLOP", " EFLOP", " ZFLOP", " YFLOP",
        " RFLOP", " QFLOP",
    ];
    scaled(value, &units)
}

/// FLOPs in the unit that [`flops`] gives `largest`, for a column that names that unit once.
pub fn flops_beside(value: f64, largest: f64) -> String {
    let thousands = libm::floor(libm::log10((largest / 0.9995).max(1.0)) / 3.0);
    match value / libm::pow(1000.0, thousands) {
        scaled @ 0.9995.. => three_digits(scaled),
        scaled => amount(scaled),
    }
}

/// `2 bytes`, `3.93 GB`.
pub fn bytes(value: f64) -> String {
    scaled(
        value,
        &[if value == 1.0 { " byte" } else { " bytes" }, " kB", " MB", " GB", " TB", " PB", " EB"],
    )
}

/// The bytes in one GiB.
#[doc(hidden)]
pub const GIB: f64 = (1u64 << 30) as f64;

/// Bytes of a GPU's memory, always in GiB as PyTorch's errors give them: `61.0 GiB`.
pub fn memory(bytes: f64) -> String {
    match bytes / GIB {
        0.0 => "0 GiB".into(),
        ..0.005 => "<0.01 GiB".into(),
        gib @ ..999.5 => format!("{} GiB", three_digits(gib)),
        gib => format!("{} GiB", grouped(gib.round() as u128)),
    }
}

/// A step of a formula: six decimals, or every whole digit of a large number.
pub(crate) fn precise(value: f64) -> String {
    match value {
        1e6.. => grouped(value.round() as u128),
        ..1e-3 => format!("{value:.5e}"),
        _ => format!("{value:.6}"),
    }
}

/// A number of tokens, sequences or parameters: `512`, `7.26k`, `8.03B`.
pub fn compact(value: f64) -> String {
    scaled(value, &["", "k", "M", "B", "T"])
}

/// A share from 0 to 1 as `14.2%`. Only all reads as 100%, and only nothing as 0%.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        value if value <= 0.0 => "0%".into(),
        value if value < 0.01 => "<0.01%".into(),
        value if (99.95..100.0).contains(&value) => ">99.9%".into(),
        value => format!("{}%", three_digits(value)),
    }
}

/// A figure that is already in percent, as [`percent`] writes it.
pub fn points(value: f64) -> String {
    percent(value / 100.0)
}

/// As [`compact`], but an amount below 1 keeps its three digits: `0.0412`.
pub fn amount(value: f64) -> String {
    match value {
        0.0 | 0.9995.. => compact(value),
        ..1e-5 => "<0.00001".into(),
        _ => format!("{value:.*}", (2.0 - libm::floor(libm::log10(value * 1.0005))) as usize),
    }
}

/// How near a plan is that lies this share `above` a bound.
pub fn near_the_bound(above: f64) -> String {
    if above > 0.0 {
        format!("within {} of the bound", percent(above).replace('<', ""))
    } else {
        "at the bound".into()
    }
}

/// A change as `+4.10%` or `−0.32%`.
pub fn signed_percent(change: f64) -> String {
    match percent(change.abs()) {
        none if change == 0.0 => none,
        tiny if tiny.starts_with('<') => "≈0%".into(),
        // A fall can be nearly all of something. A rise has no such limit.
        nearly_all if nearly_all.starts_with('>') && change > 0.0 => "+100%".into(),
        nearly_all if nearly_all.starts_with('>') => "≈−100%".into(),
        size => format!("{}{size}", if change > 0.0 { '+' } else { '−' }),
    }
}

/// A setting as it would be typed: `128k` where that is exact, or else `5,000`.
pub fn binary(number: u64) -> String {
    match (number.trailing_zeros(), number) {
        (20.., 1..) => format!("{}M", grouped(number >> 20)),
        (10.., 1..) => format!("{}k", grouped(number >> 10)),
        _ => grouped(number),
    }
}

/// `420 ms`, `9.81 s`, `3.50 h`.
pub fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        0.0 => return "0 s".into(),
        s if s < 1e-15 => return "<1 fs".into(),
        s if s < 0.999_5e-12 => (s * 1e15, "fs"),
        s if s < 0.999_5e-9 => (s * 1e12, "ps"),
        s if s < 0.999_5e-6 => (s * 1e9, "ns"),
        s if s < 0.000_999_5 => (s * 1e6, "µs"),
        s if s < 0.999_5 => (s * 1e3, "ms"),
        s if s < 120.0 => (s, "s"),
        s if s < 7200.0 => (s / 60.0, "min"),
        s if s < 172_800.0 => (s / 3600.0, "h"),
        s if s < 8.64e7 => (s / 86_400.0, "days"),
        s => return format!("{} days", compact(s / 86_400.0)),
    };
    format!("{} {unit}", three_digits(value))
}

/// `1.25×`.
pub fn ratio(value: f64) -> String {
    format!("{}×", if value < 999.5 { three_digits(value) } else { compact(value) })
}

fn scaled(value: f64, units: &[&str]) -> String {
    let mut scaled = value;
    for (step, unit) in units.iter().enumerate() {
        if scaled < 999.5 {
            let whole = step == 0 && scaled.fract() == 0.0;
            let digits = if whole { format!("{scaled:.0}") } else { three_digits(scaled) };
            return format!("{digits}{unit}");
        }
        scaled /= 1000.0;
    }
    format!("{value:.2e}{}", units[0])
}

fn three_digits(value: f64) -> String {
    let decimals = match value {
        v if v < 9.995 => 2,
        v if v < 99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        assert_eq!(flops(999.4e12), "999 TFLOP");
        assert_eq!(flops(999.6e12), "1.00 PFLOP");
        assert_eq!([942e12, 1.06e15].map(|one| flops_beside(one, 999.6e12)), ["0.942", "1.06"]);
        assert_eq!(compact(99_960.0), "100k");
        assert_eq!(compact(512.0), "512");
        assert_eq!(compact(8_030_261_248.0), "8.03B");
        assert_eq!(compact(1.3e21), "1.30e21");
        assert_eq!(
            [0.04123, 0.099_99, 0.999_9, 1e-9].map(amount),
            ["0.0412", "0.100", "1.00", "<0.00001"]
        );
        assert_eq!(duration(0.9996), "1.00 s");
        assert_eq!(duration(9000.0), "2.50 h");
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        let shown = [0.0, 1e-9, 0.002, 0.142, 0.99999, 1.0].map(percent);
        assert_eq!(shown, ["0%", "<0.01%", "0.20%", "14.2%", ">99.9%", "100%"]);
    }

    #[test]
    fn a_change_has_one_sign() {
        let shown = [0.9999, -0.9999, -1.0, 1e-9, 0.25].map(signed_percent);
        assert_eq!(shown, ["+100%", "≈−100%", "−100%", "≈0%", "+25.0%"]);
    }

    #[test]
    fn nouns_agree_with_their_number() {
        assert_eq!(counted(1u8, "rank"), "1 rank");
        assert_eq!(counted(1024u32, "micro-batch"), "1,024 micro-batches");
    }
}
