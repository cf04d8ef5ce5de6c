//! What a convention is asked to count.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::Symbols;
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::lengths::{LengthCount, SampleCount};
use crate::model::Model;
use crate::{limits, number, text};

pub(super) struct Case<'a> {
    pub(super) keys: Keys<'a>,
    pub(super) config: Option<&'a [u8]>,
    symbols: Option<&'a Symbols>,
    batch: Option<&'a Batch>,
}

/// A JSON object, whose values are checked as they are asked for.
pub(super) struct Keys<'a>(Cow<'a, Map<String, Value>>, Field);

/// Some sequences.
#[derive(Clone)]
pub(crate) struct Batch {
    /// Each length, and how many times it comes, in `parts` of a sequence.
    lengths: Vec<LengthCount>,
    parts: u64,
    /// The length of a row, for the tools that know only one length.
    row: Option<u32>,
}

impl Batch {
    pub(crate) fn new(lengths: Vec<LengthCount>, row: u32) -> Self {
        Self { lengths, parts: 1, row: Some(row) }
    }

    pub(crate) fn of_samples(samples: &[SampleCount]) -> Self {
        let lengths =
            samples.iter().map(|one| LengthCount { tokens: one.sample.tokens, count: one.count });
        Self { lengths: lengths.collect(), parts: 1, row: None }
    }

    pub(super) fn of_list(lengths: &[u32]) -> Self {
        let row = lengths.first().copied().filter(|first| lengths.iter().all(|one| one == first));
        Self {
            lengths: lengths.iter().map(|&tokens| LengthCount { tokens, count: 1 }).collect(),
            parts: 1,
            row,
        }
    }

    /// Adds `each` up over the sequences. A part of a sequence counts in proportion, rounded down.
    pub(super) fn sum(&self, each: &dyn Fn(u32) -> Count) -> Count {
        let total: Count = self.lengths.iter().map(|one| each(one.tokens) * one.count).sum();
        total.checked().map_or(total, |total| (total.get() / u128::from(self.parts)).into())
    }

    /// Σn.
    pub(crate) fn tokens(&self) -> Count {
        self.sum(&Count::from)
    }

    /// Σn².
    pub(super) fn squares(&self) -> Count {
        self.sum(&|n| Count::from(n) * n)
    }

    pub(super) fn row(&self) -> Result<u32> {
        self.row.ok_or_else(|| {
            Error::new(
                Field::Input,
                "This convention knows only one length.",
                "Give seq_len and tokens.",
            )
        })
    }
}

impl<'a> Case<'a> {
    pub(super) fn read(config: Option<&'a [u8]>, input: &[u8]) -> Result<Self> {
        let refuse = |fault: serde_json::Error| {
            let fault: String = fault.to_string().chars().take(160).collect();
            Error::new(
                Field::Input,
                format!("This is not a JSON object: {fault}."),
                r#"Write one such as {"seqlens": [4096, 512]}."#,
            )
        };
        let keys = serde_json::from_str(&text::decode(input)).map_err(refuse)?;
        Ok(Self { keys: Keys(Cow::Owned(keys), Field::Input), config, symbols: None, batch: None })
    }

    pub(super) fn of(symbols: &'a Symbols, batch: &'a Batch) -> Self {
        Self {
            keys: Keys(Cow::Owned(Map::new()), Field::Input),
            config: None,
            symbols: Some(symbols),
            batch: Some(batch),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.get(key).is_some()
    }

    pub(super) fn required_config(&self) -> Result<&'a [u8]> {
        self.config.ok_or_else(|| {
            Error::new(Field::Model, "This convention needs a model.", "Give its config.")
        })
    }

    pub(super) fn symbols(&self) -> Result<Symbols> {
        self.symbols.map_or_else(
            || Symbols::of(&Model::read(self.required_config()?)?),
            |symbols| Ok(symbols.clone()),
        )
    }

    pub(super) fn batch(&self) -> Result<Batch> {
        match (self.batch, self.has("seqlens"), self.has("seq_len")) {
            (Some(batch), ..) => Ok(batch.clone()),
            (_, true, _) => Ok(Batch::of_list(&self.keys.lengths("seqlens")?)),
            (_, _, true) => {
                let row = self.keys.length("seq_len", 1)?;
                Ok(Batch {
                    lengths: vec![LengthCount {
                        tokens: row,
                        count: self.keys.whole("tokens", 1)?,
                    }],
                    parts: row.into(),
                    row: Some(row),
                })
            }
            _ => Err(Error::new(
                Field::Input,
                "There are no lengths.",
                "Give seqlens, or seq_len and tokens.",
            )),
        }
    }

    /// For the conventions that need no lengths.
    pub(super) fn tokens(&self) -> Result<Count> {
        if self.has("tokens") {
            Ok(self.keys.whole("tokens", 1)?.into())
        } else {
            Ok(self.batch()?.tokens())
        }
    }

    pub(super) fn bins(&self) -> Result<Vec<Batch>> {
        let bin = |bin: &Value| Ok(Batch::of_list(&self.keys.lengths_in(bin, "bins")?));
        self.keys.list("bins")?.iter().map(bin).collect()
    }

    /// A count of parameters that the input gives in place of the model's.
    pub(super) fn params_or(&self, own: Count) -> Result<Count> {
        if self.has("params") { Ok(self.keys.whole("params", 1)?.into()) } else { Ok(own) }
    }

    pub(super) fn percent_of_peak(&self, flops: Count) -> Result<f64> {
        self.keys.percent(flops.to_f64(), &["seconds", "gpus", "peak_flops"])
    }
}

impl<'a> Keys<'a> {
    /// `field` is the input that a refusal points at.
    pub(super) fn of(object: &'a Map<String, Value>, field: Field) -> Self {
        Self(Cow::Borrowed(object), field)
    }

    /// A null counts as absent.
    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub(super) fn wrong(&self, key: &str, wanted: &str) -> Error {
        let problem = format!(
            "{key} is {}.",
            if self.get(key).is_some() { "not as this convention needs it" } else { "missing" }
        );
        Error::new(self.1, problem, format!("Give {wanted}."))
    }

    pub(super) fn whole(&self, key: &str, least: u64) -> Result<u64> {
        let whole = self.get(key).and_then(whole).filter(|&whole| whole >= least);
        whole.ok_or_else(|| self.wrong(key, &format!("a whole number of {least} or more")))
    }

    pub(super) fn whole_or(&self, key: &str, least: u64, otherwise: u64) -> Result<u64> {
        self.get(key).map_or(Ok(otherwise), |_| self.whole(key, least))
    }

    pub(super) fn length(&self, key: &str, least: u32) -> Result<u32> {
        let length = self.get(key).and_then(length).filter(|&length| length >= least);
        length.ok_or_else(|| self.wrong(key, &format!("a length from {least} to 2^27")))
    }

    pub(super) fn positive(&self, key: &str) -> Result<f64> {
        self.get(key)
            .and_then(Value::as_f64)
            .filter(|&real| real > 0.0)
            .ok_or_else(|| self.wrong(key, "a number above 0"))
    }

    pub(super) fn real_or_zero(&self, key: &str) -> Result<f64> {
        let real = self.get(key).map_or(Some(0.0), Value::as_f64).filter(|&real| real >= 0.0);
        real.ok_or_else(|| self.wrong(key, "a number of 0 or more"))
    }

    /// `amount` over the product of `divisors`, in percent.
    pub(super) fn percent(&self, amount: f64, divisors: &[&str]) -> Result<f64> {
        Ok(100.0 * amount
            / divisors.iter().map(|key| self.positive(key)).product::<Result<f64>>()?)
    }

    /// The place in `words` of the key's value. The first is the default.
    pub(super) fn word(&self, key: &str, words: &[&str]) -> Result<usize> {
        let place =
            self.get(key).map_or(Some(0), |value| words.iter().position(|word| value == word));
        place.ok_or_else(|| self.wrong(key, &words.join(" or ")))
    }

    pub(super) fn list(&self, key: &str) -> Result<&[Value]> {
        self.get(key)
            .and_then(Value::as_array)
            .map(Vec::as_slice)
            .ok_or_else(|| self.wrong(key, "a list"))
    }

    pub(super) fn objects(&self, key: &str) -> Result<Vec<Keys<'_>>> {
        let objects = self.list(key)?.iter().map(|item| Some(Keys::of(item.as_object()?, self.1)));
        objects.collect::<Option<_>>().ok_or_else(|| self.wrong(key, "a list of objects"))
    }

    pub(super) fn lengths(&self, key: &str) -> Result<Vec<u32>> {
        self.lengths_in(self.get(key).unwrap_or(&Value::Null), key)
    }

    fn lengths_in(&self, list: &Value, key: &str) -> Result<Vec<u32>> {
        let lengths = list.as_array().and_then(|list| list.iter().map(length).collect());
        lengths.ok_or_else(|| self.wrong(key, "lists of lengths, each from 0 to 2^27"))
    }
}

/// `3e14` is whole too.
fn whole(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| number::whole(value.as_f64()?).ok())
}

fn length(value: &Value) -> Option<u32> {
    whole(value)?.try_into().ok().filter(|&length| length <= limits::TOKENS)
}
