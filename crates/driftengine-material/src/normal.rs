//! Bending normals. The twin of `material/normal.wgsl`.

use glam::{Vec2, Vec3, Vec4};

use crate::texture::ImagePoint;

/// The direction of a vector of any length.
pub(crate) fn direction_or(vector: Vec3, otherwise: Vec3) -> Vec3 {
    let largest = vector.abs().max_element();
    if largest > 1e-30 && largest < 1e37 { (vector / largest).normalize() } else { otherwise }
}

/// The direction of +u, and the sign that points the bitangent along -v. Zero where UVs give none.
pub(crate) fn derived_tangent(
    normal: Vec3,
    position_dx: Vec3,
    position_dy: Vec3,
    at: ImagePoint,
) -> Vec4 {
    let scale = 1.0 / at.dx.abs().max(at.dy.abs()).max(Vec2::splat(1e-30));
    let (dx, dy) = (at.dx * scale, at.dy * scale);
    let area = dx.perp_dot(dy);
    if area.abs() <= 1e-6 || area.is_nan() {
        return Vec4::ZERO;
    }
    let along_u =
        direction_or((position_dx * dy.y - position_dy * dx.y) * area.signum(), Vec3::ZERO);
    let along_v =
        direction_or((position_dy * dx.x - position_dx * dy.x) * area.signum(), Vec3::ZERO);
    along_u.extend(if normal.cross(along_u).dot(along_v) > 0.0 { -1.0 } else { 1.0 })
}

/// Carries `bent` out of the frame of a unit normal and a tangent, which need not be square to it.
pub(crate) fn from_tangent_space(normal: Vec3, tangent: Vec4, bent: Vec3) -> Vec3 {
    let mut across = normal.cross(direction_or(tangent.truncate(), Vec3::X));
    if across.length_squared() < 1e-8 {
        across = normal.cross(if normal.x.abs() > 0.5 { Vec3::Y } else { Vec3::X });
    }
    across = across.normalize();
    let bitangent = if tangent.w < 0.0 { -across } else { across };
    direction_or(across.cross(normal) * bent.x + bitangent * bent.y + normal * bent.z, normal)
}

/// Tilts a normal on ground that rises by `slopes` along the two derivatives.
pub(crate) fn sloped_normal(
    normal: Vec3,
    position_dx: Vec3,
    position_dy: Vec3,
    slopes: Vec2,
) -> Vec3 {
    let x = direction_or(position_dx, Vec3::ZERO);
    let y = direction_or(position_dy, Vec3::ZERO);
    let face = x.cross(y);
    let uphill = (y.cross(face) * slopes.x + face.cross(x) * slopes.y) / face.dot(face).max(1e-8);
    direction_or(normal - uphill + normal * normal.dot(uphill), normal)
}
