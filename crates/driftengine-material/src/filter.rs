//! Trilinear and anisotropic filtering. The twin of `material/filter.wgsl`.

use glam::{Vec2, Vec4};

use crate::{record::*, texture::ImagePoint};

/// The most taps along a footprint, in each of two levels.
pub const MOST_TAPS: f32 = 8.0;
/// How much longer than wide a footprint may be and still take one tap.
pub const TAP_SLACK: f32 = 0.25;

/// A pixel's footprint as a row of square taps. The last tap may be a fraction of one, so that
/// the result does not jump where their number changes.
struct TapRow {
    lod: f32,
    taps: f32,
    span: Vec2,
}

fn tap_row(dx: Vec2, dy: Vec2) -> TapRow {
    let squares = dx * dx + dy * dy;
    let skew = dx.x * dx.y + dy.x * dy.y;
    let half_gap = 0.5 * (squares.x - squares.y);
    let root = (half_gap * half_gap + skew * skew).sqrt();
    let major_squared = 0.5 * (squares.x + squares.y) + root;
    if major_squared <= 1.0 || major_squared.is_nan() {
        return TapRow { lod: 0.0, taps: 1.0, span: Vec2::ZERO };
    }
    let major = major_squared.sqrt();
    let minor = dx.perp_dot(dy).abs() / major;
    let width = minor.max(major / MOST_TAPS).max(1.0);
    let taps = major / width - TAP_SLACK;
    if taps <= 1.0 {
        return TapRow { lod: width.log2(), taps: 1.0, span: Vec2::ZERO };
    }
    let axis = if half_gap >= 0.0 { [root + half_gap, skew] } else { [skew, root - half_gap] };
    TapRow { lod: width.log2(), taps, span: Vec2::from(axis).normalize() * major }
}

impl MaterialData<'_> {
    pub(crate) fn filter_texture(
        &self,
        address: u32,
        texture: &TextureRecord,
        point: ImagePoint,
    ) -> Vec4 {
        let size = texture.image_size();
        let row = tap_row(texture.in_texels(point.dx), texture.in_texels(point.dy));
        let lod = row.lod.min(size.max_element().ilog2() as f32);
        let stride = row.span / (size.as_vec2() * row.taps);
        let taps = row.taps.ceil().min(MOST_TAPS) as u32;
        let mut sum = Vec4::ZERO;
        for level in lod as u32..=lod.ceil() as u32 {
            let mip = self.mip_level(address, texture, level);
            let level_weight = 1.0 - (lod - level as f32).abs();
            for tap in 0..taps {
                let share = (row.taps - tap as f32).min(1.0);
                let uv = point.uv + stride * (tap as f32 + 0.5 * (share - row.taps));
                let at = self.atlas_point(texture, &mip, uv, row.lod == 0.0);
                sum += self.atlas.sample(at, texture.has(TEXTURE_SRGB)) * (share * level_weight);
            }
        }
        sum / row.taps
    }
}
