//! Keys that say something about each layer.

use serde_json::Value;

use super::keys::{Keys, wrong};
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::limits;

/// One yes or no for each layer.
pub(super) type PerLayer = Vec<bool>;

/// Whether layer `index` is the last of a run of `period`.
pub(super) fn closes(index: usize, period: u64) -> bool {
    (index as u64 + 1).is_multiple_of(period)
}

impl Keys<'_> {
    pub(super) fn depth(&self) -> Result<usize> {
        within_layer_limit("num_hidden_layers", self.size("num_hidden_layers")?)
    }

    pub(super) fn each_layer(&self, rule: impl Fn(usize) -> bool) -> Result<PerLayer> {
        Ok((0..self.depth()?).map(rule).collect())
    }

    /// All but the last layer of each run, whose length is at `key` or else `usual`.
    pub(super) fn all_but_every(&self, key: &str, usual: u64) -> Result<PerLayer> {
        let period = self.size_or(key, usual)?;
        self.each_layer(|index| !closes(index, period))
    }

    /// The list at `key`, whose entries are each `yes` or `no`, or else the family's own pattern.
    pub(super) fn listed_or<T: Into<Value>>(
        &self,
        key: &str,
        [yes, no]: [T; 2],
        pattern: impl FnOnce() -> Result<PerLayer>,
    ) -> Result<PerLayer> {
        let (yes, no) = (yes.into(), no.into());
        let Some(list) = self.layout(key)? else { return pattern() };
        let entries = list.as_array().ok_or_else(|| wrong(key, &list, "a list"))?;
        self.require_one_for_each_layer(key, entries.len())?;
        let expected = format!("{yes} or {no}: no other kind of layer can be priced here");
        let read = |(index, entry): (usize, &Value)| match entry {
            _ if *entry == yes => Ok(true),
            _ if *entry == no => Ok(false),
            _ => Err(wrong(&format!("{key}[{index}]"), entry, &expected)),
        };
        entries.iter().enumerate().map(read).collect()
    }

    /// The layers whose numbers are listed at `key`.
    pub(super) fn numbered(&self, key: &str) -> Result<Option<PerLayer>> {
        let Some(list) = self.layout(key)? else { return Ok(None) };
        let refuse = || wrong(key, &list, "a list of layer numbers");
        let mut listed = vec![false; self.depth()?];
        for entry in list.as_array().ok_or_else(refuse)? {
            let index = entry.as_u64().ok_or_else(refuse)?;
            if index < listed.len() as u64 {
                listed[index as usize] = true;
            }
        }
        Ok(Some(listed))
    }

    pub(super) fn require_one_for_each_layer(&self, key: &str, entries: usize) -> Result<()> {
        let depth = self.depth()?;
        if entries == depth {
            return Ok(());
        }
        Err(Error::new(
            Field::Model,
            format!(
                "{key} describes {}, but num_hidden_layers is {}.",
                counted(entries as u64, "layer"),
                grouped(depth as u64)
            ),
            format!("Change one of them, so that {key} has one entry for each layer."),
        ))
    }
}

pub(super) fn within_layer_limit(key: &str, layers: u64) -> Result<usize> {
    if layers > limits::LAYERS {
        return Err(Error::new(
            Field::Model,
            format!("{key} gives {}; the limit is 10,000.", counted(layers, "layer")),
            "Check that this is the model's own config.",
        ));
    }
    Ok(layers as usize)
}
