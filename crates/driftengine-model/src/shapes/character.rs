//! A skinned, walking figure.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};

use super::grid_indices;
use crate::{
    Animation, Channel, Interpolation, Keyframes, Material, Mesh, Model, MorphTarget, Node, Skin,
};

/// How far to either side of a joint its two bones share the skin.
const BLEND: f32 = 0.08;
const KEYS: u32 = 24;

/// The start of a bone, on the figure's left.
struct Bone {
    name: &'static str,
    at: [f32; 3],
    radius: f32,
    /// The walk's angle about X, in radians: its mean, its amplitude, and its lag in cycles.
    swing: [f64; 3],
}

/// A chain of bones, and the tube around it. The last bone only marks the tip.
struct Limb {
    bones: &'static [Bone],
    /// The joint that it hangs from.
    parent: Option<usize>,
    /// A direction across every bone.
    across: Vec3,
    /// Its part of the triangles.
    share: f32,
}

const fn bone(name: &'static str, at: [f32; 3], radius: f32, swing: [f64; 3]) -> Bone {
    Bone { name, at, radius, swing }
}

const TRUNK: Limb = Limb {
    bones: &[
        bone("pelvis", [0.0, 0.82, 0.0], 0.18, [0.0, 0.03, 0.0]),
        bone("spine", [0.0, 1.1, 0.0], 0.13, [0.05, 0.05, 0.1]),
        bone("chest", [0.0, 1.38, 0.0], 0.19, [0.0, 0.05, 0.2]),
        bone("neck", [0.0, 1.54, 0.0], 0.02, [0.0, 0.05, 0.5]),
        bone("head", [0.0, 1.66, 0.0], 0.11, [0.0, 0.1, 0.6]),
        bone("", [0.0, 1.8, 0.0], 0.1, [0.0; 3]),
    ],
    parent: None,
    across: Vec3::Z,
    share: 0.36,
};

const ARM: Limb = Limb {
    bones: &[
        bone("shoulder", [0.13, 1.45, 0.0], 0.07, [0.0, 0.8, 0.5]),
        bone("elbow", [0.3, 1.13, 0.0], 0.045, [-0.6, 0.5, 0.55]),
        bone("wrist", [0.36, 0.88, 0.0], 0.03, [0.0, 0.3, 0.6]),
        bone("", [0.38, 0.72, 0.0], 0.045, [0.0; 3]),
    ],
    parent: Some(2),
    across: Vec3::Z,
    share: 0.12,
};

const LEG: Limb = Limb {
    bones: &[
        bone("hip", [0.09, 1.0, 0.0], 0.1, [-0.15, 0.65, 0.0]),
        bone("knee", [0.11, 0.5, 0.0], 0.065, [0.6, 0.55, 0.2]),
        bone("ankle", [0.11, 0.06, -0.02], 0.045, [0.0, 0.3, 0.1]),
        bone("", [0.11, 0.04, 0.2], 0.04, [0.0; 3]),
    ],
    parent: Some(0),
    across: Vec3::X,
    share: 0.2,
};

/// A smoothly skinned figure about 1.8 tall, which stands on y = 0 and faces +Z.
///
/// It is one mesh with normals, made of five closed tubes that overlap at the hips and shoulders.
/// It has 17 joints, two morph targets (a belly and a large head), and one animation: a walk on
/// the spot that loops after a second and also blends the targets. Node 0 holds the mesh and is
/// the skeleton's parent, so its transform places the figure.
///
/// It has at least 200 triangles, and from 10,000 upwards is within 1% of `triangles`.
pub fn character(triangles: u32) -> Model {
    let mut model = Model::from_mesh("character", Mesh::default(), Material::default());
    let (mut mesh, mut skin, mut channels) = (Mesh::default(), Skin::default(), Vec::new());
    for (limb, side) in [(TRUNK, 0.0), (ARM, 1.0), (ARM, -1.0), (LEG, 1.0), (LEG, -1.0)] {
        let points: Vec<_> =
            limb.bones.iter().map(|bone| Vec3::from(bone.at) * Vec3::new(side, 1.0, 1.0)).collect();
        add_tube(&mut mesh, &limb, &points, skin.joints.len(), triangles.max(250));
        let mut parent = limb.parent;
        for (bone, point) in limb.bones.iter().zip(&points[..points.len() - 1]) {
            let bind = DAffine3::from_translation(point.as_dvec3());
            let suffix = [".right", "", ".left"][(side + 1.0) as usize];
            let node = model.nodes.len();
            model.nodes.push(Node {
                name: format!("{}{suffix}", bone.name),
                parent: Some(parent.map_or(0, |joint| skin.joints[joint])),
                transform: parent.map_or(bind, |joint| skin.inverse_binds[joint] * bind),
                ..Node::default()
            });
            parent = Some(skin.joints.len());
            skin.joints.push(node);
            skin.inverse_binds.push(bind.inverse());
            let [mean, amplitude, lag] = bone.swing;
            let lag = if side < 0.0 { lag + 0.5 } else { lag };
            let turn = |time| DQuat::from_rotation_x(mean + amplitude * wave(time - lag));
            channels.push(channel(node, Keyframes::Rotation(times().map(turn).collect())));
        }
    }
    let pelvis = model.nodes[1].transform.translation;
    let bob = |time| pelvis - DVec3::Y * 0.05 * wave(time).powi(2);
    channels.push(channel(1, Keyframes::Translation(times().map(bob).collect())));
    let blend = |time| [0.0, 0.25].map(|lag| (0.5 + 0.5 * wave(time - lag)) as f32);
    channels.push(channel(0, Keyframes::Weights(times().flat_map(blend).collect())));

    let sole = mesh.positions.iter().map(|point| point.y).fold(f32::INFINITY, f32::min);
    mesh.positions.iter_mut().for_each(|point| point.y -= sole);
    let normals = smooth_normals(&mesh.positions, &mesh.indices);
    let swellings = [Vec3::new(0.0, 1.12, 0.04), Vec3::new(0.0, 1.7, 0.0)];
    mesh.morph_targets = swellings.map(|center| swelling(&mesh, &normals, center)).into();
    mesh.normals = Some(normals);
    model.meshes[0].mesh = mesh;
    model.nodes[0].skin = Some(0);
    model.skins = vec![skin];
    model.animations = vec![Animation { name: "walk".into(), channels }];
    model
}

fn times() -> impl Iterator<Item = f64> {
    (0..=KEYS).map(|key| f64::from(key) / f64::from(KEYS))
}

fn wave(cycles: f64) -> f64 {
    (TAU * cycles).sin()
}

fn channel(node: usize, values: Keyframes) -> Channel {
    Channel { node, interpolation: Interpolation::Linear, times: times().collect(), values }
}

/// A cross-section of a tube.
#[derive(Default)]
struct Section {
    center: Vec3,
    direction: Vec3,
    radius: f32,
    /// Each bone's weight, the largest first.
    weights: Vec<(usize, f32)>,
}

/// The section at a distance `along` the chain of `points`, which is `length` long.
fn section(limb: &Limb, points: &[Vec3], along: f32, length: f32) -> Section {
    let past = |joint: f32| {
        let t = (0.5 + (along - joint) / (2.0 * BLEND)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    let (mut section, mut start, mut left) = (Section::default(), 0.0, 1.0);
    for (bone, pair) in points.windows(2).enumerate() {
        let span = pair[0].distance(pair[1]);
        let beyond = if bone + 2 == points.len() { 0.0 } else { past(start + span) };
        let (weight, t) = ((left - beyond).max(0.0), (along - start) / span);
        let (from, to) = (limb.bones[bone].radius, limb.bones[bone + 1].radius);
        section.center += pair[0].lerp(pair[1], t) * weight;
        section.direction += (pair[1] - pair[0]) / span * weight;
        section.radius += (from + (to - from) * t.clamp(0.0, 1.0)) * weight;
        section.weights.push((bone, weight));
        (start, left) = (start + span, beyond);
    }
    let cap = (1.0 - along.min(length - along) / section.radius).clamp(0.0, 1.0);
    section.radius *= (1.0 - cap * cap).sqrt();
    section.weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    section
}

fn add_tube(mesh: &mut Mesh, limb: &Limb, points: &[Vec3], first_joint: usize, triangles: u32) {
    let quads = triangles as f32 * limb.share / 2.0;
    let sides = ((quads / 2.0).sqrt() as u32).max(3);
    let rings = (quads / sides as f32).round() as u32;
    let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let first = mesh.positions.len() as u32;
    for ring in 0..rings + 2 {
        // Rings crowd towards the ends, where the caps curve.
        let along = length * (0.5 - 0.5 * (PI * ring as f32 / (rings + 1) as f32).cos());
        let Section { center, direction, radius, weights } = section(limb, points, along, length);
        let is_pole = ring == 0 || ring > rings;
        let other = direction.cross(limb.across).normalize();
        let [a, b, c] = [0, 1, 2].map(|rank| weights[rank]);
        for side in 0..if is_pole { 1 } else { sides } {
            let (sin, cos) = (2.0 * PI * side as f32 / sides as f32).sin_cos();
            let outward = if is_pole { Vec3::ZERO } else { limb.across * cos + other * sin };
            mesh.positions.push(center + outward * radius);
            let joints = [a.0, b.0, c.0, a.0].map(|bone| (first_joint + bone) as u16);
            mesh.joints.get_or_insert_default().push(joints);
            mesh.weights.get_or_insert_default().push(Vec4::new(a.1, b.1, c.1, 0.0));
        }
    }
    let vertex = |ring: u32, side: u32| match ring {
        0 => first,
        _ if ring > rings => first + 1 + rings * sides,
        _ => first + 1 + (ring - 1) * sides + side % sides,
    };
    let indices = grid_indices(rings + 1, sides, vertex);
    let triangles = indices.as_chunks().0.iter().filter(|[a, b, c]| a != b && b != c && c != a);
    mesh.indices.extend(triangles.flatten());
}

fn smooth_normals(positions: &[Vec3], indices: &[u32]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}

/// Pushes what is near `center` away from it.
fn swelling(mesh: &Mesh, normals: &[Vec3], center: Vec3) -> MorphTarget {
    const REACH: f32 = 0.3;
    let push = |&point: &Vec3| {
        let nearness = (1.0 - point.distance_squared(center) / (REACH * REACH)).max(0.0);
        (point - center) * 0.8 * nearness * nearness
    };
    let positions: Vec<_> = mesh.positions.iter().map(push).collect();
    let moved: Vec<_> = mesh.positions.iter().zip(&positions).map(|(a, b)| *a + *b).collect();
    let turned = smooth_normals(&moved, &mesh.indices);
    let normals = turned.iter().zip(normals).map(|(after, before)| *after - *before).collect();
    MorphTarget { positions, normals: Some(normals) }
}
