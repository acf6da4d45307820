//! Instances with a pose, and so a shape record, of their own.
//!
//! Such an instance still holds the shared shape, which counts it and has its materials.

use std::ops::Range;

use bytemuck::Zeroable;
use driftengine_cluster::{PoseError, PosedBounds, layout::Block};
use driftengine_cull::instance::{Instance, SHAPE_BLOCKS, Shape};
use driftengine_model::Pose;
use glam::Affine3A;

use crate::{
    AddedModel, InstanceId, Scene, SceneError, SceneLight, arena::Key, deforming::Poses,
    lights::STALE_LIGHT,
};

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
    /// The records of the poses that are planned.
    planned: Vec<Block>,
}

/// A pose that has been checked, and can no longer fail.
struct PlannedPose {
    slot: u32,
    shape: Key,
    /// In [`OwnPoses::planned`].
    record: Range<usize>,
    /// `None` at rest.
    bounds: Option<PosedBounds>,
    /// For an instance's first pose.
    room: Option<Range<u32>>,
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
        self.poses.planned.clear();
        if let Some(planned) = self.plan_pose(instance, joints, morph_weights)? {
            self.take_pose(planned);
        }
        Ok(())
    }

    /// Moves and poses what [`Scene::add_model`] added, and moves its lights, as a pose of that
    /// model says: all of them or none.
    pub fn set_model_pose(&mut self, added: &AddedModel, pose: &Pose) -> Result<(), SceneError> {
        let (records, lights) = self.places(added, pose)?;
        self.poses.planned.clear();
        let mut plans = Vec::new();
        for (&instance, posed) in added.instances.iter().zip(&pose.instances) {
            match self.plan_pose(instance, &posed.joints, &posed.morph_weights) {
                Ok(planned) => plans.extend(planned),
                Err(error) => {
                    plans.into_iter().filter_map(|of| of.room).for_each(|of| self.pool.remove(of));
                    return Err(error);
                }
            }
        }
        plans.into_iter().for_each(|planned| self.take_pose(planned));
        added
            .instances
            .iter()
            .zip(records)
            .for_each(|(id, record)| self.move_slot(id.0.index, record));
        added.lights.iter().zip(lights).try_for_each(|(&id, light)| self.replace_light(id, light))
    }

    /// Checks the counts, transforms and lights of a model's pose, and gives the latter two.
    fn places(
        &self,
        added: &AddedModel,
        pose: &Pose,
    ) -> Result<(Vec<Instance>, Vec<SceneLight>), SceneError> {
        for (what, given, expected) in [
            ("posed instances", pose.instances.len(), added.instances.len()),
            ("posed lights", pose.lights.len(), added.lights.len()),
        ] {
            if given != expected {
                return Err(PoseError::Count { what, given, expected }.into());
            }
        }
        let mut records = Vec::with_capacity(pose.instances.len());
        for posed in &pose.instances {
            let Some(record) = Instance::new(&posed.transform, 0) else {
                return Err(SceneError::Transform);
            };
            records.push(record);
        }
        let lights = added.lights.iter().zip(&pose.lights).map(|(id, placed)| {
            self.lights.get(id.0).ok_or(STALE_LIGHT)?;
            SceneLight::new(&placed.light, placed.transform)
        });
        Ok((records, lights.collect::<Result<_, _>>()?))
    }

    /// The part of posing that can fail. `None` if there is nothing to pose.
    fn plan_pose(
        &mut self,
        instance: InstanceId,
        joints: &[Affine3A],
        morph_weights: &[f32],
    ) -> Result<Option<PlannedPose>, SceneError> {
        let (shape, slot) = (self.shape_of(instance)?, instance.0.index);
        let is_new = self.poses.get(slot).is_none();
        if joints.is_empty() && morph_weights.is_empty() && is_new {
            return Ok(None);
        }
        self.check_baked(self.shapes[shape].mesh)?;
        let mesh = &self.meshes[self.shapes[shape].mesh.0];
        if mesh.shape.is_none() {
            return Ok(None);
        }
        let deforming = mesh.deforming.as_ref().ok_or(SceneError::Rigid)?;
        let (deformation, planned) = (deforming.deformation(), &mut self.poses.planned);
        let used = Some(deformation.joint_count()).filter(|&count| count > 0);
        let joints = used.and_then(|count| joints.get(..count)).unwrap_or(joints);
        let record = planned.len()..planned.len() + deformation.pose_blocks();
        planned.resize(record.end, [0; 4]);
        let blocks = &mut planned[record.clone()];
        let bounds = deformation.write_pose(deforming.tables, joints, morph_weights, blocks)?;
        let is_rest = joints.is_empty() && morph_weights.iter().all(|&weight| weight == 0.0);
        if is_new && is_rest {
            return Ok(None);
        }
        let length = self.shapes[shape].blocks.len() + 2 * record.len();
        let room = is_new.then(|| self.pool.reserve(length)).transpose()?;
        Ok(Some(PlannedPose { slot, shape, record, bounds: (!is_rest).then_some(bounds), room }))
    }

    fn take_pose(&mut self, PlannedPose { slot, shape, record, bounds, room }: PlannedPose) {
        let is_new = self.poses.get(slot).is_none();
        match room {
            Some(room) if is_new => self.add_own_pose(slot, shape, room),
            // A model listed the instance twice.
            Some(room) => self.pool.remove(room),
            None => {}
        }
        let was_drawn = self.meshes[self.shapes[shape].mesh.0].ready && self.table.is_drawn(slot);
        let planned = &self.poses.planned[record];
        let Some(OwnPose { blocks, poses, record, .. }) = &mut self.poses.slots[slot as usize]
        else {
            unreachable!("it was just given a pose");
        };
        if record == planned && poses.bounds == bounds {
            return;
        }
        planned.clone_into(record);
        let length = planned.len() as u32;
        let (first, second) = (blocks.end - 2 * length, blocks.end - length);
        if is_new || (was_drawn && poses.posed_at <= self.table.upload) {
            let present = poses.records[0];
            poses.records = [if present == first { second } else { first }, present];
        }
        poses.posed_at = if was_drawn { self.table.note_motion() } else { 0 };
        poses.bounds = bounds;
        self.pool.write(poses.records[0], planned);
        self.write_own_shape(slot, shape);
        self.invalidate_extent(slot);
        self.version += 1;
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

    /// It starts in its mesh's shared pose.
    fn add_own_pose(&mut self, slot: u32, key: Key, blocks: Range<u32>) {
        let deforming = self.meshes[self.shapes[key].mesh.0].deforming.as_ref();
        let rest = deforming.expect("a pose is planned only if it deforms").shared.records[0];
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
