//! A triangle's opacity decides which of its pixels are drawn. The twin of `raster/cutout.wgsl`.

use driftengine_cluster::ClusterRef;
use driftengine_cull::{View, instance::MATERIAL_ADDRESS, layout::Entry};
use driftengine_scene::CpuScene;
use glam::{IVec2, Vec2, Vec3, Vec4Swizzles};

use crate::interpolate::{corner_areas, corner_weights, triangle_points};

/// Tells apart the layers of a stack: by instance, and by plane for those square to an axis of
/// their mesh. Nothing is rounded, so a flat layer has one pattern, and so has a curved one.
fn layer_shift(instance: u32, [a, b, c]: [Vec3; 3]) -> u32 {
    let plane = Vec3::select(a.cmpeq(b) & a.cmpeq(c) & a.cmpne(Vec3::ZERO), a, Vec3::ZERO);
    let mut bits = instance;
    for word in plane.to_array().map(f32::to_bits) {
        bits = (bits ^ word).wrapping_mul(0x9e37_79b1);
        bits ^= bits >> 15;
    }
    bits.wrapping_mul(0x9e37_79b1) >> 28
}

/// A 4x4 ordered dither, from 1/32 to 31/32, with its ranks rotated by `shift`.
pub fn dither(pixel: IVec2, shift: u32) -> f32 {
    let (mixed, y) = (pixel.x ^ pixel.y, pixel.y);
    let rank = (mixed & 1) << 3 | (y & 1) << 2 | (mixed & 2) | (y >> 1) & 1;
    (((rank as u32 + shift) & 15) as f32 + 0.5) / 16.0
}

/// Whether a `pixel` of a cluster's `triangle` is drawn.
pub fn keeps(view: &View, scene: &CpuScene, entry: Entry, triangle: u32, pixel: IVec2) -> bool {
    let placed = scene.data().place(view, entry.instance);
    let cluster = ClusterRef::new(&scene.pool, entry.address);
    let corners = cluster.triangle(triangle);
    let materials = scene.materials();
    let cutout = materials
        .material_cutout(scene.data().material(&placed, &cluster.header) & MATERIAL_ADDRESS);
    let areas = corner_areas(
        view,
        &triangle_points(&placed, &scene.data().present_stance(entry.instance), &cluster, corners),
        pixel.as_vec2(),
    );
    let weights = corner_weights(&areas, Vec2::ZERO);

    let uvs = corners.map(|corner| cluster.uvs(corner));
    let [a, b, c] = uvs.map(|uvs| if cutout.uv_set == 0 { uvs.xy() } else { uvs.zw() });
    let uv = |weights: Vec3| a * weights.x + b * weights.y + c * weights.z;
    let opacity = |corner| cluster.color(corner).w * cluster.details(corner).channels.z;
    let alphas = Vec3::from(corners.map(opacity)) * scene.looks[entry.instance as usize].tint().w;
    // The weights' sum is rounded, which must not take a uniform alpha below an equal cutoff.
    let between = alphas.x + (alphas - alphas.x).dot(weights.z_axis);
    let alpha =
        materials.cutout_alpha(&cutout, uv(weights.z_axis), uv(weights.x_axis), uv(weights.y_axis))
            * between;

    let opacity = if cutout.blends { alpha } else { 1.0 };
    let shift = || layer_shift(entry.instance, corners.map(|corner| cluster.position(corner)));
    // Filtering a shadow turns the dither into a shade.
    let casts = || opacity * (1.0 - cutout.transmission) > dither(pixel, shift());
    let dithers = view.light != 0 && (cutout.blends || cutout.transmission > 0.0);
    alpha >= cutout.cutoff && if dithers { casts() } else { opacity > 0.0 }
}
