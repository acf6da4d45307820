//! Poses a cluster's vertices, as the shaders do.

use bytemuck::cast;
use glam::{Mat3, Vec3, Vec4};

use crate::ClusterRef;
use crate::codec::{decode_normal, decode_normal_delta};
use crate::layout::{
    ActiveMorph, Block, FULL_WEIGHT, HAS_FIRST_UVS, HAS_ROWS, HAS_SECOND_UVS, JOINT_BLOCKS,
    NORMAL_GIVEN, PoseHeader, RowBox, Skin,
};

/// A vertex in a pose, in mesh space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosedVertex {
    /// Where it is.
    pub position: Vec3,
    /// Its unit normal.
    pub normal: Vec3,
    /// Its unit tangent and its sign. `xyz` is zero if it has to be derived.
    pub tangent: Vec4,
}

impl ClusterRef<'_> {
    /// A vertex's row in its mesh's [tables](crate::Deformation::tables), if it has any.
    pub fn row(&self, vertex: u32) -> Option<u32> {
        self.has(HAS_ROWS).then(|| {
            let back = 1 + (self.header.format & (HAS_FIRST_UVS | HAS_SECOND_UVS)).count_ones();
            let rows: RowBox = cast(self.before[self.before.len() - back as usize]);
            rows.first + self.bits(rows.start + vertex * rows.width, rows.width)
        })
    }

    /// A vertex's position in the pose whose record is at `pose`, or at rest if it has no row.
    /// Clusters that share a vertex agree on it exactly.
    ///
    /// # Panics
    /// If the record or its tables lie outside the blocks given to [`ClusterRef::new`].
    pub fn posed_position(&self, vertex: u32, pose: u32) -> Vec3 {
        let Some(row) = self.row(vertex) else { return self.position(vertex) };
        let header: PoseHeader = cast(self.block(pose));
        if header.is_dynamic != 0 {
            return block_vector(self.block(header.tables + row));
        }
        let morphed = self.position(vertex) + self.morph_offsets(pose, header, row).0;
        transform(self.skin_matrix(pose, header, row), morphed)
    }

    /// As [`posed_position`](Self::posed_position), with the normal and tangent.
    pub fn posed_vertex(&self, vertex: u32, pose: u32) -> PosedVertex {
        let (position, normal, tangent) =
            (self.position(vertex), self.normal(vertex), self.tangent(vertex));
        let Some(row) = self.row(vertex) else { return PosedVertex { position, normal, tangent } };
        let header: PoseHeader = cast(self.block(pose));
        if header.is_dynamic != 0 {
            let block = self.block(header.tables + row);
            let given = (block[3] & NORMAL_GIVEN != 0).then_some(block[3] & (NORMAL_GIVEN - 1));
            let normal = given.map_or(normal, decode_normal);
            return PosedVertex { position: block_vector(block), normal, tangent };
        }
        let offsets = self.morph_offsets(pose, header, row);
        let blend = self.skin_matrix(pose, header, row);
        let [x, y, z] = blend.map(Vec4::truncate);
        let linear = Mat3::from_cols(x, y, z).transpose();
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose();
        let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
        PosedVertex {
            position: transform(blend, position + offsets.0),
            normal: posed_direction(cofactors * (normal + offsets.1) * handedness, normal),
            tangent: posed_direction(linear * tangent.truncate(), Vec3::ZERO)
                .extend(tangent.w * handedness),
        }
    }

    /// How far a vertex sways in the wind. Clusters that share a vertex agree on it exactly.
    pub fn sway(&self, vertex: u32) -> f32 {
        self.details(vertex).channels.x
    }

    fn block(&self, address: u32) -> Block {
        self.pool[address as usize]
    }

    /// What morph targets add to a row's position and normal.
    fn morph_offsets(&self, pose: u32, header: PoseHeader, row: u32) -> (Vec3, Vec3) {
        let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
        for index in 0..header.morphs {
            let morph: ActiveMorph =
                cast(self.block(pose + 1 + header.joints * JOINT_BLOCKS + index));
            if let Some(address) = morph.address(row) {
                let delta = self.block(address);
                position += block_vector(delta) * morph.weight;
                normal += decode_normal_delta(delta[3]) * morph.weight;
            }
        }
        (position, normal)
    }

    /// The rows of the blend of a row's joints.
    fn skin_matrix(&self, pose: u32, header: PoseHeader, row: u32) -> [Vec4; 3] {
        let skin = (header.joints != 0).then(|| cast::<_, Skin>(self.block(header.tables + row)));
        let Some(skin) = skin.filter(|skin| skin.weights[0] != 0) else {
            return [Vec4::X, Vec4::Y, Vec4::Z];
        };
        let mut blend = [Vec4::ZERO; 3];
        for (joint, share) in skin.shares() {
            for (sum, address) in blend.iter_mut().zip(pose + 1 + joint as u32 * JOINT_BLOCKS..) {
                *sum += Vec4::from(self.block(address).map(f32::from_bits)) * share;
            }
        }
        blend
    }
}

impl ActiveMorph {
    /// Where a row's deltas are, if it has any.
    pub(crate) fn address(self, row: u32) -> Option<u32> {
        let offset = row.wrapping_sub(self.first_row);
        (offset < self.rows).then(|| self.deltas + offset)
    }
}

impl Skin {
    /// Each joint that has any weight, and its share of the whole.
    pub(crate) fn shares(self) -> impl Iterator<Item = (usize, f32)> {
        let used = self.joints.into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0);
        used.map(|(joint, weight)| (joint.into(), f32::from(weight) * (1.0 / FULL_WEIGHT as f32)))
    }
}

/// The position, or change of position, in a block of a table.
pub(crate) fn block_vector([x, y, z, _]: Block) -> Vec3 {
    Vec3::from([x, y, z].map(f32::from_bits))
}

fn transform(blend: [Vec4; 3], point: Vec3) -> Vec3 {
    Vec3::from(blend.map(|row| row.dot(point.extend(1.0))))
}

/// The unit vector along `direction`, however long or short, or `otherwise` if it has none.
pub fn posed_direction(direction: Vec3, otherwise: Vec3) -> Vec3 {
    let largest = direction.abs().max_element();
    if largest > 1e-30 { (direction / largest).normalize() } else { otherwise }
}
