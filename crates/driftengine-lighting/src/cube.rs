//! Cube maps on the CPU, laid out and filtered as WebGPU's are.

use glam::{IVec2, UVec3, Vec2, Vec3, Vec3Swizzles, uvec3, vec2, vec3};

use crate::texel::bilinear;

/// One level of a cube map.
#[derive(Clone, Debug, PartialEq)]
pub struct Cube {
    size: u32,
    texels: Vec<Vec3>,
}

/// The centre of a texel (column, row, face) on the cube from -1 to 1.
pub fn cube_point(texel: UVec3, size: u32) -> Vec3 {
    face_point(texel.xy().as_vec2(), texel.z, size)
}

fn face_point(texel: Vec2, face: u32, size: u32) -> Vec3 {
    let at = (texel + 0.5) * (2.0 / size as f32) - 1.0;
    let side = if face % 2 == 1 { -1.0 } else { 1.0 };
    match face / 2 {
        0 => vec3(side, -at.y, -at.x * side),
        1 => vec3(at.x, side, at.y * side),
        _ => vec3(at.x * side, -at.y, side),
    }
}

/// The inverse of [`face_point`].
fn project(direction: Vec3, size: u32) -> (Vec2, u32) {
    let axis = direction.abs().max_position();
    let (on_cube, side) = (direction / direction[axis].abs(), direction[axis].signum());
    let at = match axis {
        0 => vec2(-on_cube.z * side, -on_cube.y),
        1 => vec2(on_cube.x, on_cube.z * side),
        _ => vec2(on_cube.x * side, -on_cube.y),
    };
    ((at + 1.0) * (size as f32 / 2.0) - 0.5, axis as u32 * 2 + u32::from(side < 0.0))
}

impl Cube {
    pub(crate) fn from_fn(size: u32, texel: impl FnMut(UVec3) -> Vec3) -> Self {
        Self { size, texels: Self::coordinates(size).map(texel).collect() }
    }

    /// The column, row and face of each of [`Cube::texels`].
    pub fn coordinates(size: u32) -> impl Iterator<Item = UVec3> {
        (0..6 * size * size).map(move |at| uvec3(at % size, at / size % size, at / (size * size)))
    }

    /// A face's width and height.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The faces +X, -X, +Y, -Y, +Z and -Z, each row by row.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// A bilinear sample, which blends across the faces' edges.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let (at, face) = project(direction, self.size);
        bilinear(at, |texel| self.texel(texel, face))
    }

    /// A texel of `face`, or one step beyond it.
    fn texel(&self, texel: IVec2, face: u32) -> Vec3 {
        let inside = texel.clamp(IVec2::ZERO, IVec2::splat(self.size as i32 - 1));
        if texel.cmpne(inside).all() {
            // Only three texels meet at a corner.
            let three = [inside, inside.with_x(texel.x), inside.with_y(texel.y)];
            return three.map(|texel| self.texel(texel, face)).iter().sum::<Vec3>() / 3.0;
        }
        let (at, face) = project(face_point(texel.as_vec2(), face, self.size), self.size);
        let at = (at + 0.5).as_uvec2();
        self.texels[((face * self.size + at.y) * self.size + at.x) as usize]
    }
}
