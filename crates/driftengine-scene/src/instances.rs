//! The instances' records, and which of them changed.

use driftengine_cull::instance::{Instance, MIRRORED, NO_SHAPE};

use crate::records::InstanceLook;

#[derive(Clone, Copy, Debug, Default)]
struct State {
    changed: bool,
    visible: bool,
    /// The uploaded record draws this instance, so it has an earlier place.
    drawn: bool,
}

/// Arrays with an element for each slot.
#[derive(Debug, Default)]
pub(crate) struct InstanceTable {
    /// A hidden instance keeps its transform, and has `NO_SHAPE`.
    pub(crate) records: Vec<Instance>,
    pub(crate) looks: Vec<InstanceLook>,
    /// The slots to upload, each once.
    pub(crate) changed: Vec<u32>,
    /// One more than the last slot that ever moved.
    pub(crate) moved_end: usize,
    /// How many uploads have moved something.
    pub(crate) upload: u32,
    moved: bool,
    states: Vec<State>,
}

impl InstanceTable {
    /// Fills a vacant slot, or the slot after the last.
    pub(crate) fn insert(&mut self, slot: u32, record: Instance) {
        let index = slot as usize;
        if index == self.records.len() {
            self.records.push(Instance::VACANT);
            self.looks.push(InstanceLook::default());
            self.states.push(State::default());
            // With room for every slot, changing one never allocates.
            self.changed.reserve(self.records.len() - self.changed.len());
        }
        (self.records[index], self.looks[index]) = (record, InstanceLook::new(slot + 1));
        self.states[index] = State { visible: true, drawn: false, ..self.states[index] };
        self.mark(slot);
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.set_shape(slot, NO_SHAPE);
        self.looks[slot as usize] = InstanceLook::default();
        self.records[slot as usize] = Instance::VACANT;
    }

    pub(crate) fn is_visible(&self, slot: u32) -> bool {
        self.states[slot as usize].visible
    }

    /// Whether the last upload drew it.
    pub(crate) fn is_drawn(&self, slot: u32) -> bool {
        self.states[slot as usize].drawn
    }

    /// Makes the next upload count as one that moves something, and gives its number.
    pub(crate) fn note_motion(&mut self) -> u32 {
        self.moved = true;
        self.upload.saturating_add(1)
    }

    /// Changes to a hidden instance wait until it is shown.
    pub(crate) fn look_mut(&mut self, slot: u32) -> &mut InstanceLook {
        if self.is_visible(slot) {
            self.mark(slot);
        }
        &mut self.looks[slot as usize]
    }

    /// Points a slot at a shape, or at `NO_SHAPE`.
    pub(crate) fn set_shape(&mut self, slot: u32, address: u32) {
        let index = slot as usize;
        self.records[index].shape = self.records[index].shape & MIRRORED | address;
        self.states[index].visible = address != NO_SHAPE;
        if !self.states[index].drawn {
            self.looks[index].moved_at = 0;
        }
        self.mark(slot);
    }

    /// Gives a slot the transform of `placed`, whose shape is only its `MIRRORED` flag. Returns
    /// whether that changed it.
    #[inline]
    pub(crate) fn set_place(&mut self, slot: u32, placed: Instance) -> bool {
        let (index, next_upload) = (slot as usize, self.upload.saturating_add(1));
        let record = &mut self.records[index];
        let placed = Instance { shape: placed.shape | record.shape & !MIRRORED, ..placed };
        if *record == placed {
            return false;
        }
        *record = placed;
        // Otherwise it is marked already, or will be when it is shown.
        if self.states[index].drawn {
            self.mark(slot);
            self.looks[index].moved_at = next_upload;
            (self.moved, self.moved_end) = (true, self.moved_end.max(index + 1));
        }
        true
    }

    /// Notes that the changed slots were uploaded.
    pub(crate) fn settle(&mut self) {
        for &slot in &self.changed {
            let state = &mut self.states[slot as usize];
            (state.changed, state.drawn) = (false, state.visible);
        }
        self.changed.clear();
        self.upload = self.upload.saturating_add(std::mem::take(&mut self.moved).into());
    }

    #[inline]
    fn mark(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.states[slot as usize].changed, true) {
            self.changed.push(slot);
        }
    }
}
