//! Numbering values so that equal ones are handled once.

use std::collections::HashMap;
use std::hash::Hash;

/// Gives each distinct value a number, in the order they are first seen.
pub(crate) struct Distinct<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Distinct<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn number(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    /// The values, each at its number.
    pub fn into_values(self) -> Vec<T> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, number)| number);
        entries.into_iter().map(|(value, _)| value).collect()
    }
}
