//! What instances are called, and which of them an earlier frame drew.

use std::sync::Arc;

use crate::{InstanceId, Scene, SceneError, scene::STALE_INSTANCE};

/// An entry for each instance's slot.
#[derive(Debug, Default)]
pub(crate) struct Names(Vec<Entry>);

#[derive(Clone, Debug, Default)]
struct Entry {
    name: Option<Arc<str>>,
    /// The scene's last version without the slot's present instance.
    absent_at: u64,
}

impl Names {
    /// Notes that a slot's instance comes or goes after `version`.
    pub(crate) fn reset(&mut self, slot: u32, version: u64) {
        let index = slot as usize;
        self.0.resize(self.0.len().max(index + 1), Entry::default());
        self.0[index] = Entry { name: None, absent_at: version };
    }
}

impl Scene {
    /// An instance's name. [`Scene::add_model`] gives it its node's; otherwise it starts empty.
    pub fn name(&self, instance: InstanceId) -> Result<&str, SceneError> {
        Ok(self.names.0[self.named_slot(instance)?].name.as_deref().unwrap_or_default())
    }

    /// Names an instance. Clones of one `Arc<str>` share their text. Nothing is drawn again.
    pub fn set_name(
        &mut self,
        instance: InstanceId,
        name: impl Into<Arc<str>>,
    ) -> Result<(), SceneError> {
        let slot = self.named_slot(instance)?;
        self.names.0[slot].name = Some(name.into());
        Ok(())
    }

    /// The instance that had a slot of the GPU's arrays at an earlier [`Scene::version`], unless
    /// it has been removed since.
    pub fn instance_in_slot(&self, slot: u32, version: u64) -> Option<InstanceId> {
        self.instances.at(slot)?;
        let was_there = self.names.0[slot as usize].absent_at < version;
        was_there.then(|| InstanceId(self.instances.key_at(slot)))
    }

    fn named_slot(&self, InstanceId(key): InstanceId) -> Result<usize, SceneError> {
        self.instances.get(key).map(|_| key.index as usize).ok_or(STALE_INSTANCE)
    }
}
