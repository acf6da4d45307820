//! Filters a panorama into cube maps. The twin of `lighting/filter.wgsl`.
//!
//! Random samples of a lobe hit or miss a small sun, which sparkles. Here every texel sums the
//! whole sphere instead. The sharpest level becomes the leaves of a quadtree, in which a [`Patch`]
//! knows its power and the centre of that power, so a sun keeps its place and energy at any depth.
//! The sum takes whole those patches over which the lobe is nearly flat, and opens the rest.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec3, Vec4, uvec2, vec3};

use crate::{
    Panorama,
    cube::{Cube, cube_point},
    panorama_uv,
    texel::to_half_precision,
};

/// The invocations in a workgroup.
pub const FILTER_GROUP: u32 = 64;
/// The patches at the top of the tree. The children of patch `i` start at `4 * i + ROOTS`.
pub const ROOTS: u32 = 6 * ROOT_SIZE * ROOT_SIZE;
/// The radius of the sharpest level's kernel, in radians times its faces' size.
pub const RESAMPLE_RADIUS: f32 = 4.6;
/// A patch is opened when its solid angle, times this, is over its squared distance from the
/// lobe's centre plus the lobe's squared width.
pub const OPENING: f32 = 6.0;
/// The faces' size in the irradiance map.
pub const DIFFUSE_SIZE: u32 = 32;
/// The faces' size at the top of the tree, and in the roughest level.
pub(crate) const ROOT_SIZE: u32 = 8;

/// What one dispatch makes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct FilterStep {
    /// The faces' size in the result.
    pub size: u32,
    /// The faces' size in the sharpest level.
    pub leaf_size: u32,
    /// GGX's alpha. At 1 the lobe is a clamped cosine, which gives irradiance.
    pub alpha: f32,
}

/// A square of a cube's face.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Patch {
    /// Radiance, integrated over it.
    pub power: Vec3,
    /// Its area on the unit sphere.
    pub solid_angle: f32,
    /// The unit vector to the centre of its power.
    pub centre: Vec3,
    /// Its say in its parent's centre: its power, plus a little so that black has a centre too.
    pub pull: f32,
}

impl FilterStep {
    /// One for each level of the specular map, from a mirror to a roughness of 1. The roughness
    /// grows so that a lobe is never much narrower than two of its level's texels.
    pub fn specular(panorama: &Panorama) -> Vec<Self> {
        Self::specular_within(panorama, u64::MAX)
    }

    /// The same, made coarser if the tree of patches would take more than `bytes`.
    pub(crate) fn specular_within(panorama: &Panorama, bytes: u64) -> Vec<Self> {
        let width = (panorama.size().x / 2).max(panorama.size().y);
        let mut leaf_size = (width / 2).clamp(64, 256).next_power_of_two();
        while leaf_size > 2 * ROOT_SIZE && tree_bytes(leaf_size) > bytes {
            leaf_size /= 2;
        }
        let last = (leaf_size / ROOT_SIZE).ilog2();
        let step = |level: u32| {
            let along = level as f32 / last as f32;
            let roughness = 0.5 * (along + along * along);
            Self { size: leaf_size >> level, leaf_size, alpha: roughness * roughness }
        };
        (0..=last).map(step).collect()
    }

    pub(crate) fn diffuse(leaf_size: u32) -> Self {
        Self { size: DIFFUSE_SIZE, leaf_size, alpha: 1.0 }
    }
}

/// The panorama in its stored unit, at the size that faces of `leaf_size` are made from.
pub(crate) fn source(panorama: &Panorama, leaf_size: u32) -> Vec<Vec4> {
    let texels = panorama.resized(uvec2(4, 2) * leaf_size);
    texels.iter().map(|&texel| (texel / panorama.unit()).extend(0.0)).collect()
}

/// The levels of the specular map, and the irradiance map.
pub(crate) fn filter(panorama: &Panorama) -> (Vec<Cube>, Cube) {
    let steps = FilterStep::specular(panorama);
    let leaf_size = steps[0].size;
    let mut tree = vec![Patch::default(); first_patch(2 * leaf_size) as usize];
    let mut levels = vec![resample(&source(panorama, leaf_size), leaf_size, &mut tree)];
    for parent in (0..first_patch(leaf_size) as usize).rev() {
        tree[parent] = merge(&tree[4 * parent + ROOTS as usize..][..4]);
    }
    levels.extend(steps[1..].iter().map(|&stage| convolve(&tree, stage)));
    (levels, convolve(&tree, FilterStep::diffuse(leaf_size)))
}

/// The largest buffer that filtering binds.
pub(crate) fn tree_bytes(leaf_size: u32) -> u64 {
    u64::from(first_patch(2 * leaf_size)) * size_of::<Patch>() as u64
}

/// Where the patches of faces of `size` start in the tree.
pub(crate) fn first_patch(size: u32) -> u32 {
    2 * size * size - ROOTS / 3
}

/// The inverse of WGSL's `cube_texel`: each face is in Morton order.
fn cube_index(texel: UVec3, size: u32) -> u32 {
    let spread = |value: u32| (0..8).map(|bit| (value >> bit & 1) << (2 * bit)).sum::<u32>();
    texel.z * size * size + spread(texel.x) + 2 * spread(texel.y)
}

/// A smooth, round kernel of one size everywhere, so each source texel is shared out in full.
fn resampled(source: &[Vec4], direction: Vec3, size: u32) -> Vec3 {
    let rows = 2 * size as i32;
    let pitch = PI / rows as f32;
    let radius = RESAMPLE_RADIUS / size as f32;
    let across = direction.x.hypot(direction.z);
    let [column, row] = (panorama_uv(direction) * (UVec2::new(4, 2) * size).as_vec2()).to_array();
    let reach =
        if across > 1.01 * radius { ((radius / across).asin() / pitch) as i32 + 2 } else { rows };
    let mut sum = Vec4::ZERO;
    for y in ((row - radius / pitch) as i32).max(0)..((row + radius / pitch) as i32 + 1).min(rows) {
        let middle = (y as f32 + 0.5) * pitch;
        let area = middle.sin();
        // A texel's centre of area, which near a pole is off its middle.
        let ring = (middle + pitch * pitch / 12.0 * middle.cos() / area).sin_cos();
        for x in column as i32 - reach..column as i32 + reach {
            let wrapped = (x + 2 * rows) & (2 * rows - 1);
            let (sin, cos) = (((wrapped - rows) as f32 + 0.5) * pitch).sin_cos();
            let offset = vec3(ring.0 * cos, ring.1, ring.0 * sin) - direction;
            let closeness = (1.0 - offset.length_squared() / (radius * radius)).max(0.0);
            let texel = source[(y * 2 * rows + wrapped) as usize];
            sum += texel.with_w(1.0) * (closeness.powi(4) * area);
        }
    }
    sum.truncate() / sum.w
}

fn resample(source: &[Vec4], size: u32, growing_tree: &mut [Patch]) -> Cube {
    Cube::from_fn(size, |texel| {
        let point = cube_point(texel, size);
        let shrink = point.length_recip();
        let radiance = resampled(source, point * shrink, size);
        let solid_angle = 4.0 * shrink.powi(3) / (size * size) as f32;
        let pull = (radiance.element_sum() + 1e-9) * solid_angle;
        growing_tree[(first_patch(size) + cube_index(texel, size)) as usize] =
            Patch { power: radiance * solid_angle, solid_angle, centre: point * shrink, pull };
        radiance.map(to_half_precision)
    })
}

fn merge(children: &[Patch]) -> Patch {
    let mut sum = Patch::default();
    for child in children {
        sum.power += child.power;
        sum.solid_angle += child.solid_angle;
        sum.centre += child.centre * child.pull;
        sum.pull += child.pull;
    }
    Patch { centre: (sum.centre / sum.pull).normalize(), ..sum }
}

/// With the eye on the normal, GGX of the halfway vector is proportional to `1 / spread²`.
fn convolved(tree: &[Patch], stage: FilterStep, direction: Vec3) -> Vec3 {
    // The leaves are already blurred, so the lobe's squared width, 4 alpha², gives up that much.
    let radius = RESAMPLE_RADIUS / stage.leaf_size as f32;
    let squared = stage.alpha * stage.alpha - radius * radius / 24.0;
    let leaves = first_patch(stage.leaf_size);
    let mut sum = Vec4::ZERO;
    for root in 0..ROOTS {
        let mut at = root;
        loop {
            let here = &tree[at as usize];
            let chord = here.centre.distance_squared(direction);
            let spread = chord * (1.0 - squared) + 4.0 * squared;
            if at < leaves && here.solid_angle * OPENING > spread {
                at = 4 * at + ROOTS;
            } else {
                let weight = (1.0 - 0.5 * chord).max(0.0) / (spread * spread);
                sum += here.power.extend(here.solid_angle) * weight;
                while at >= ROOTS && at % 4 == 3 {
                    at = (at - ROOTS) / 4;
                }
                if at < ROOTS {
                    break;
                }
                at += 1;
            }
        }
    }
    sum.truncate() / sum.w
}

fn convolve(tree: &[Patch], stage: FilterStep) -> Cube {
    Cube::from_fn(stage.size, |texel| {
        convolved(tree, stage, cube_point(texel, stage.size).normalize()).map(to_half_precision)
    })
}
