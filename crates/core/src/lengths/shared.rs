//! A finished table, with a summary that spares each edit a walk over millions of rows.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::Table;
use super::summary::TableSummary;

/// Clones share the rows and their summary. The rows cannot change, so the summary stays true.
#[derive(Clone, Debug)]
pub(crate) struct SharedTable(Arc<Summarized>);

#[derive(Debug)]
struct Summarized {
    table: Table,
    summary: OnceLock<TableSummary>,
}

impl SharedTable {
    /// Only the first call walks the rows.
    pub(crate) fn summary(&self) -> &TableSummary {
        self.0.summary.get_or_init(|| TableSummary::of(&self.0.table))
    }

    /// How many rows steps are made from. A list's empty rows count, to keep its indices.
    pub(crate) fn population(&self) -> u64 {
        if self.has_counts() { self.summary().sequences } else { self.length.len() as u64 }
    }
}

impl From<Table> for SharedTable {
    fn from(table: Table) -> Self {
        Self(Arc::new(Summarized { table, summary: OnceLock::new() }))
    }
}

impl Deref for SharedTable {
    type Target = Table;

    fn deref(&self) -> &Table {
        &self.0.table
    }
}

impl PartialEq for SharedTable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.table == other.0.table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_share_one_summary_and_are_equal_without_a_look_at_the_rows() {
        // NaN equals nothing, so a comparison of the rows would fail.
        let table =
            SharedTable::from(Table { length: vec![3], cost: vec![f64::NAN], ..Table::default() });
        let clone = table.clone();
        assert_eq!(table, clone);
        assert!(std::ptr::eq(table.summary(), clone.summary()));
    }
}
