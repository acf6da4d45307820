//! What a mesh that deforms keeps in the pool, and rewriting a dynamic one.

use std::{ops::Range, sync::Arc};

use driftengine_cluster::{ClusterMesh, Deformation, PoseError, PosedBounds, layout::Block};
use driftengine_cull::instance::Shape;
use glam::Vec3;

use crate::{MeshId, Scene, SceneError, arena::Key, baking::discard, wind::Weather};

/// Two pose records that take turns, so that motion vectors can read the older.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Poses {
    /// The address of the present one, and of the one before.
    pub(crate) records: [u32; 2],
    pub(crate) posed_at: u32,
    /// `None` at rest.
    pub(crate) bounds: Option<PosedBounds>,
}

#[derive(Debug)]
pub(crate) struct DeformingMesh {
    mesh: Arc<ClusterMesh>,
    /// The address of the tables that came with the mesh.
    pub(crate) tables: u32,
    /// The rest pose. If it is dynamic, then another, and the tables that that one points at.
    blocks: Range<u32>,
    /// For the instances that have no pose of their own.
    pub(crate) shared: Poses,
    /// A dynamic mesh's present tables, once they have been rewritten.
    vertices: Vec<Block>,
}

impl DeformingMesh {
    pub(crate) fn deformation(&self) -> &Deformation {
        self.mesh.deformation().expect("only a mesh that deforms is kept")
    }

    pub(crate) fn sways(&self) -> bool {
        self.deformation().max_sway() > 0.0
    }

    /// The shape that is `rest` at rest, in a pose and in the wind.
    pub(crate) fn shape(&self, rest: Shape, poses: &Poses, weather: &Weather) -> Shape {
        let mut bounds = poses.bounds.unwrap_or(PosedBounds {
            min: rest.box_center - rest.half_extent,
            max: rest.box_center + rest.half_extent,
            reach: 0.0,
            error_scale: 1.0,
        });
        if self.sways() {
            let offset = weather.strength() * self.deformation().max_sway();
            bounds = PosedBounds {
                min: bounds.min - offset,
                max: bounds.max + offset,
                reach: bounds.reach + offset,
                error_scale: bounds.error_scale
                    * self.deformation().wind_error_scale(weather.strength()),
            };
        }
        let Poses { records: [pose, previous_pose], posed_at, .. } = *poses;
        let (sways, wind) = if self.sways() { (1, weather.address()) } else { (0, 0) };
        Shape { pose, previous_pose, posed_at, sways, wind, ..rest.deformed(&bounds) }
    }
}

impl Scene {
    /// Rewrites all the vertices of a mesh that was made [`dynamic`](driftengine_model::Mesh), in
    /// their first order. Without `normals` the last that were given stay; if none ever were, the
    /// baked ones turn with their triangles. No upload budget holds it back.
    pub fn set_vertices(
        &mut self,
        mesh: MeshId,
        positions: &[Vec3],
        normals: Option<&[Vec3]>,
    ) -> Result<(), SceneError> {
        self.check_baked(mesh)?;
        let slot = &mut self.meshes[mesh.0];
        let DeformingMesh { mesh, tables, blocks, shared, vertices } =
            slot.deforming.as_mut().ok_or(PoseError::NotDynamic)?;
        let dynamic = mesh.deformation().filter(|of| of.dynamic_vertices().is_some());
        let dynamic = dynamic.ok_or(PoseError::NotDynamic)?;
        if vertices.is_empty() {
            vertices.extend(dynamic.tables());
        }
        shared.bounds = Some(dynamic.write_vertices(positions, normals, vertices)?);
        let is_first = |poses: &Poses| poses.records[0] == blocks.start;
        if !slot.ready {
            // The first tables are still on their way, and would land on top of these.
            if is_first(shared) {
                shared.records.reverse();
            }
        } else if shared.posed_at <= self.table.upload {
            shared.records.reverse();
            shared.posed_at = self.table.note_motion();
        }
        let spare = blocks.end - vertices.len() as u32;
        self.pool.write(if is_first(shared) { *tables } else { spare }, vertices);
        let shapes: Vec<Key> = slot.shapes.values().copied().collect();
        self.resize_shapes(&shapes);
        self.version += 1;
        Ok(())
    }

    /// Places the rest pose of a mesh whose tables are at `tables`, if it deforms.
    pub(crate) fn hold_deforming(
        &mut self,
        mesh: &Arc<ClusterMesh>,
        tables: u32,
    ) -> Result<Option<DeformingMesh>, SceneError> {
        let Some(deformation) = mesh.deformation() else { return Ok(None) };
        let mut rest = vec![[0; 4]; deformation.pose_blocks()];
        let second = deformation.dynamic_vertices().map_or(0, |count| rest.len() + count);
        let blocks = self.pool.reserve(rest.len() + second)?;
        let records = [blocks.start, blocks.start + second.min(rest.len()) as u32];
        let spare = records[1] + rest.len() as u32;
        let held = (|| {
            let copies = records.into_iter().zip([tables, spare]);
            for (record, tables) in copies.take(1 + usize::from(second > 0)) {
                deformation.write_pose(tables, &[], &[], &mut rest)?;
                self.pool.write(record, &rest);
            }
            if deformation.max_sway() > 0.0 {
                self.weather.hold(&mut self.pool)?;
            }
            Ok::<(), SceneError>(())
        })();
        held.inspect_err(|_| self.pool.remove(blocks.clone()))?;
        self.deforming_meshes += 1;
        let shared = Poses { records, posed_at: 0, bounds: None };
        Ok(Some(DeformingMesh { mesh: mesh.clone(), tables, blocks, shared, vertices: Vec::new() }))
    }

    pub(crate) fn release_deforming(&mut self, deforming: DeformingMesh) {
        if deforming.sways() {
            self.weather.release(&mut self.pool);
        }
        self.pool.remove(deforming.blocks);
        self.deforming_meshes -= 1;
        discard(deforming.mesh);
    }
}
