//! What instances are called, and which of them an earlier frame drew.

use std::sync::Arc;

use glam::DVec3;

use crate::{InstanceId, Scene, SceneError, scene::STALE_INSTANCE};

/// What a frame showed at a pixel.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// The background. Also for a pixel outside the picture, and in the view of overdraw, which
    /// keeps no surfaces.
    Nothing,
    /// The nearest surface, blended or not.
    Surface(Hit),
    /// An instance that has been removed since.
    Removed,
}

/// A point on an instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Its handle.
    pub instance: InstanceId,
    /// See [`Scene::set_id`].
    pub id: u32,
    /// See [`Scene::name`].
    pub name: String,
    /// In the world, on the surface as it was drawn.
    pub position: DVec3,
}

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

    /// What a frame of an earlier [`Scene::version`] showed, given the `slot` of the GPU's arrays
    /// and the `id` that it drew at `position`.
    pub fn found(&self, slot: u32, version: u64, id: u32, position: DVec3) -> Found {
        let entry = self.instances.at(slot).map(|_| &self.names.0[slot as usize]);
        entry.filter(|entry| entry.absent_at < version).map_or(Found::Removed, |entry| {
            let instance = InstanceId(self.instances.key_at(slot));
            let name = entry.name.as_deref().unwrap_or_default().into();
            Found::Surface(Hit { instance, id, name, position })
        })
    }

    fn named_slot(&self, InstanceId(key): InstanceId) -> Result<usize, SceneError> {
        self.instances.get(key).map(|_| key.index as usize).ok_or(STALE_INSTANCE)
    }
}
