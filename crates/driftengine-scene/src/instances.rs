//! The instances' records, and which of them changed.

use bytemuck::Zeroable;
use driftengine_cull::instance::Instance;

use crate::records::InstanceLook;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Uploaded,
    Changed,
    /// Never uploaded, so it has no earlier place.
    New,
}

/// Neighbouring slots that changed.
pub(crate) struct Run<'a> {
    pub(crate) first: u32,
    pub(crate) records: &'a [Instance],
    pub(crate) looks: &'a [InstanceLook],
    /// Only if one of them moved.
    pub(crate) previous: Option<&'a [Instance]>,
}

/// Arrays with an element for each slot.
#[derive(Debug, Default)]
pub(crate) struct InstanceTable {
    pub(crate) records: Vec<Instance>,
    pub(crate) looks: Vec<InstanceLook>,
    /// Each record as it was before it last moved. It ends at the last slot that ever moved.
    pub(crate) previous: Vec<Instance>,
    /// How many uploads have moved something.
    pub(crate) upload: u32,
    states: Vec<State>,
    changed: Vec<u32>,
}

impl InstanceTable {
    /// Fills a vacant slot, or the slot after the last.
    pub(crate) fn insert(&mut self, slot: u32, record: Instance) {
        if slot as usize == self.records.len() {
            self.records.push(Instance::VACANT);
            self.looks.push(InstanceLook::default());
            self.states.push(State::Uploaded);
            // With room for every slot, changing one never allocates.
            self.changed.reserve(self.records.len() - self.changed.len());
            self.previous.reserve(self.records.len() - self.previous.len());
        }
        *self.look_mut(slot) = InstanceLook::new(slot + 1);
        self.records[slot as usize] = record;
        self.states[slot as usize] = State::New;
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        *self.look_mut(slot) = InstanceLook::default();
        self.records[slot as usize] = Instance::VACANT;
    }

    pub(crate) fn look_mut(&mut self, slot: u32) -> &mut InstanceLook {
        if self.states[slot as usize] == State::Uploaded {
            self.states[slot as usize] = State::Changed;
            self.changed.push(slot);
        }
        &mut self.looks[slot as usize]
    }

    /// Replaces a record, and keeps the one that was last uploaded.
    pub(crate) fn set_record(&mut self, slot: u32, record: Instance) {
        let (index, next_upload) = (slot as usize, self.upload.saturating_add(1));
        let old = std::mem::replace(&mut self.records[index], record);
        if old == record || self.states[index] == State::New {
            return;
        }
        if std::mem::replace(&mut self.look_mut(slot).moved_at, next_upload) != next_upload {
            self.previous.resize(self.previous.len().max(index + 1), Instance::zeroed());
            self.previous[index] = old;
        }
    }

    /// Passes each run of changed slots to `write`.
    pub(crate) fn flush(&mut self, mut write: impl FnMut(Run<'_>)) {
        let next_upload = self.upload.saturating_add(1);
        self.changed.sort_unstable();
        for run in self.changed.chunk_by(|slot, next| slot + 1 == *next) {
            let slots = run[0] as usize..run[0] as usize + run.len();
            let looks = &self.looks[slots.clone()];
            let last_moved = looks.iter().rposition(|look| look.moved_at == next_upload);
            let previous = last_moved.map(|last| &self.previous[slots.start..][..=last]);
            if previous.is_some() {
                self.upload = next_upload;
            }
            write(Run { first: run[0], records: &self.records[slots.clone()], looks, previous });
            self.states[slots].fill(State::Uploaded);
        }
        self.changed.clear();
    }
}
