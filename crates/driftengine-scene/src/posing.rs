//! Instances with a pose, and so a shape record, of their own.
//!
//! Such an instance still holds the shared shape, which counts it and has its materials.

use std::ops::Range;

use bytemuck::Zeroable;
use driftengine_cluster::{PoseError, layout::Block};
use driftengine_cull::instance::{SHAPE_BLOCKS, Shape};
use driftengine_model::Pose;
use glam::Affine3A;

use crate::{AddedModel, InstanceId, Scene, SceneError, arena::Key, deforming::Poses};

#[derive(Debug)]
struct OwnPose {
    /// Its shape with the materials' words, and then its two pose records.
    blocks: Range<u32>,
    poses: Poses,
    /// The present pose record, by which the same pose is known again.
    record: Vec<Block>,
    /// Whether or not its mesh is ready.
    shape: Shape,
}

#[derive(Debug, Default)]
pub(crate) struct OwnPoses {
    /// By instance slot, up to the last that was ever posed.
    slots: Vec<Option<OwnPose>>,
    /// Where a pose record is put together.
    record: Vec<Block>,
}

impl OwnPoses {
    fn get(&self, slot: u32) -> Option<&OwnPose> {
        self.slots.get(slot as usize)?.as_ref()
    }

    fn get_mut(&mut self, slot: u32) -> Option<&mut OwnPose> {
        self.slots.get_mut(slot as usize)?.as_mut()
    }
}

impl Scene {
    /// Poses one instance as [`Mesh::posed`](driftengine_model::Mesh::posed) would.
    ///
    /// An empty slice leaves the joints, or the morph targets, at rest. Joints after the last that
    /// the mesh uses are ignored. The pose stays until the instance is given another mesh. The
    /// mesh may be uploading, but must be baked.
    pub fn set_pose(
        &mut self,
        instance: InstanceId,
        joints: &[Affine3A],
        morph_weights: &[f32],
    ) -> Result<(), SceneError> {
        let (key, slot) = (self.shape_of(instance)?, instance.0.index);
        if joints.is_empty() && morph_weights.is_empty() && self.poses.get(slot).is_none() {
            return Ok(());
        }
        self.check_baked(self.shapes[key].mesh)?;
        let mesh = &self.meshes[self.shapes[key].mesh.0];
        if mesh.shape.is_none() {
            return Ok(());
        }
        let deforming = mesh.deforming.as_ref().ok_or(SceneError::Rigid)?;
        let (deformation, record) = (deforming.deformation(), &mut self.poses.record);
        let used = Some(deformation.joint_count()).filter(|&count| count > 0);
        let joints = used.and_then(|count| joints.get(..count)).unwrap_or(joints);
        record.resize(deformation.pose_blocks(), [0; 4]);
        let bounds = deformation.write_pose(deforming.tables, joints, morph_weights, record)?;
        let is_rest = joints.is_empty() && morph_weights.iter().all(|&weight| weight == 0.0);
        let was_drawn = mesh.ready && self.table.is_drawn(slot);
        let rest = deforming.shared.records[0];

        let is_new = self.poses.get(slot).is_none();
        if is_new && is_rest {
            return Ok(());
        } else if is_new {
            self.add_own_pose(slot, key, rest)?;
        }
        let Some(OwnPose { blocks, poses, record, .. }) = self.poses.slots[slot as usize].as_mut()
        else {
            unreachable!("it was just given a pose");
        };
        let bounds = (!is_rest).then_some(bounds);
        if *record == self.poses.record && poses.bounds == bounds {
            return Ok(());
        }
        record.clone_from(&self.poses.record);
        let length = self.poses.record.len() as u32;
        let (first, second) = (blocks.end - 2 * length, blocks.end - length);
        if is_new || (was_drawn && poses.posed_at <= self.table.upload) {
            let present = poses.records[0];
            poses.records = [if present == first { second } else { first }, present];
        }
        poses.posed_at = if was_drawn { self.table.note_motion() } else { 0 };
        poses.bounds = bounds;
        self.pool.write(poses.records[0], &self.poses.record);
        self.write_own_shape(slot, key);
        self.invalidate_extent(slot);
        self.version += 1;
        Ok(())
    }

    /// Moves and poses what [`Scene::add_model`] added, and moves its lights, as a pose of that
    /// model says. If it fails, the instances before the one at fault have their new pose.
    pub fn set_model_pose(&mut self, added: &AddedModel, pose: &Pose) -> Result<(), SceneError> {
        for (what, given, expected) in [
            ("posed instances", pose.instances.len(), added.instances.len()),
            ("posed lights", pose.lights.len(), added.lights.len()),
        ] {
            if given != expected {
                return Err(PoseError::Count { what, given, expected }.into());
            }
        }
        for (&instance, posed) in added.instances.iter().zip(&pose.instances) {
            self.set_transform(instance, posed.transform)?;
            self.set_pose(instance, &posed.joints, &posed.morph_weights)?;
        }
        let mut lights = added.lights.iter().zip(&pose.lights);
        lights.try_for_each(|(&id, placed)| self.set_light(id, &placed.light, placed.transform))
    }

    /// The address of what the instance in `slot`, which holds the shape `key`, draws.
    pub(crate) fn shape_address(&self, slot: u32, key: Key) -> u32 {
        self.poses.get(slot).map_or(self.shapes[key].blocks.start, |own| own.blocks.start)
    }

    /// The shape whose box is around that instance.
    pub(crate) fn bounding_shape(&self, slot: u32, key: Key) -> Option<&Shape> {
        self.poses.get(slot).map(|own| &own.shape).or(self.shapes[key].shape.as_ref())
    }

    /// Follows an instance from the shape `old` to `new`. It keeps its pose if they share a mesh.
    pub(crate) fn carry_pose(&mut self, slot: u32, old: Key, new: Option<Key>) {
        if !self.shapes[old].posed.remove(&slot) {
            return;
        }
        if let Some(new) = new.filter(|&new| self.shapes[new].mesh == self.shapes[old].mesh) {
            self.shapes[new].posed.insert(slot);
            self.refresh_own_shape(slot, new);
        } else if let Some(own) = self.poses.slots[slot as usize].take() {
            self.pool.remove(own.blocks);
        }
    }

    /// Writes a posed instance's shape, and the materials of the shared one.
    pub(crate) fn refresh_own_shape(&mut self, slot: u32, key: Key) {
        let words = self.shapes[key].materials.iter().map(|of| self.materials[of.0].word());
        self.pool.write(self.shape_address(slot, key), &Shape::zeroed().to_blocks(words));
        self.write_own_shape(slot, key);
    }

    /// It starts in the pose whose record is at `rest`.
    fn add_own_pose(&mut self, slot: u32, key: Key, rest: u32) -> Result<(), SceneError> {
        let blocks =
            self.pool.reserve(self.shapes[key].blocks.len() + 2 * self.poses.record.len())?;
        if self.table.is_visible(slot) {
            self.table.set_shape(slot, blocks.start);
        }
        let (slots, poses) =
            (&mut self.poses.slots, Poses { records: [rest; 2], posed_at: 0, bounds: None });
        slots.resize_with(slots.len().max(slot as usize + 1), || None);
        slots[slot as usize] =
            Some(OwnPose { blocks, poses, record: Vec::new(), shape: Shape::zeroed() });
        self.shapes[key].posed.insert(slot);
        self.refresh_own_shape(slot, key);
        Ok(())
    }

    fn write_own_shape(&mut self, slot: u32, key: Key) {
        let shared = &self.shapes[key];
        let mesh = &self.meshes[shared.mesh.0];
        if let (Some(own), Some(deforming), Some(rest)) =
            (self.poses.get_mut(slot), &mesh.deforming, mesh.shape)
        {
            own.shape = deforming.shape(rest, &own.poses, &self.weather);
            let drawn = if shared.ready { own.shape } else { Shape::zeroed() };
            let blocks: [Block; SHAPE_BLOCKS as usize] = bytemuck::cast(drawn);
            self.pool.write(own.blocks.start, &blocks);
        }
    }
}
