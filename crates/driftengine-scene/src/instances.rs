//! The instances' records, and which of them changed.

use driftengine_cull::instance::Instance;

/// Arrays with an element for each slot.
#[derive(Debug, Default)]
pub(crate) struct InstanceTable {
    pub(crate) records: Vec<Instance>,
    pub(crate) ids: Vec<u32>,
    is_changed: Vec<bool>,
    changed: Vec<u32>,
}

impl InstanceTable {
    /// A slot's record and id, to change. It may be the slot after the last.
    pub(crate) fn edit(&mut self, slot: u32) -> (&mut Instance, &mut u32) {
        let index = slot as usize;
        if index == self.records.len() {
            self.records.push(Instance::VACANT);
            self.ids.push(0);
            self.is_changed.push(false);
            // With room for every slot, changing one never allocates.
            self.changed.reserve(self.records.len() - self.changed.len());
        }
        if !std::mem::replace(&mut self.is_changed[index], true) {
            self.changed.push(slot);
        }
        (&mut self.records[index], &mut self.ids[index])
    }

    /// Passes each run of changed slots to `write`, with its first slot.
    pub(crate) fn flush(&mut self, mut write: impl FnMut(u32, &[Instance], &[u32])) {
        self.changed.sort_unstable();
        for run in self.changed.chunk_by(|slot, next| slot + 1 == *next) {
            let slots = run[0] as usize..run[0] as usize + run.len();
            write(run[0], &self.records[slots.clone()], &self.ids[slots.clone()]);
            self.is_changed[slots].fill(false);
        }
        self.changed.clear();
    }
}
