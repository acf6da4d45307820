//! A knot of radius 1 that deforms in each of the four ways.

use driftengine_model::{Material, Mesh, Model, MorphTarget, shapes};
use driftengine_scene::{AddedModel, Scene, Wind};
use glam::{Affine3A, DAffine3, Vec3, Vec4};

/// How far along X an `amount` of 1 takes a knot, besides bending it.
pub const STRIDE: f32 = 0.5;
/// The share of the wind's strength that blows at the origin when the time is 0.
const MEAN_GUST: f32 = 0.55;

/// A way to deform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// By two joints.
    Skinned,
    /// By two morph targets.
    Morphed,
    /// By rewriting its vertices.
    Dynamic,
    /// By the wind, above `y = 0` only.
    Swaying,
}

fn knot() -> Mesh {
    shapes::torus_knot(160, 16)
}

fn each<T>(mesh: &Mesh, attribute: impl Fn(Vec3) -> T) -> Vec<T> {
    mesh.positions.iter().copied().map(attribute).collect()
}

/// In steps that half floats hold exactly, since a gale would magnify their rounding.
fn sway(at: Vec3) -> f32 {
    ((at.y * 2.0).clamp(0.0, 1.0) * 256.0).round() / 256.0
}

impl Kind {
    /// Every way.
    pub const ALL: [Self; 4] = [Self::Skinned, Self::Morphed, Self::Dynamic, Self::Swaying];

    /// The knot at rest.
    pub fn mesh(self) -> Mesh {
        let mut mesh = knot();
        match self {
            Self::Skinned => {
                mesh.joints = Some(each(&mesh, |_| [0, 1, 0, 0]));
                mesh.weights = Some(each(&mesh, |at| {
                    let share = (at.x + 0.5).clamp(0.0, 1.0);
                    Vec4::new(1.0 - share, share, 0.0, 0.0)
                }));
            }
            Self::Morphed => {
                let shift = each(&mesh, |_| Vec3::X * STRIDE);
                let ripple = each(&mesh, |at| Vec3::Y * 0.3 * (3.0 * at.x).sin());
                let target = |positions| MorphTarget { positions, normals: None };
                mesh.morph_targets = [shift, ripple].map(target).into();
            }
            Self::Dynamic => mesh.dynamic = true,
            Self::Swaying => mesh.channels = Some(each(&mesh, |at| Vec3::ONE.with_x(sway(at)))),
        }
        mesh
    }

    /// Its joints and morph weights.
    pub fn pose(self, amount: f32) -> (Vec<Affine3A>, Vec<f32>) {
        let shift = Affine3A::from_translation(Vec3::X * STRIDE * amount);
        match self {
            Self::Skinned => (vec![shift, shift * Affine3A::from_rotation_z(amount.sin())], vec![]),
            Self::Morphed => (vec![], vec![amount, amount.sin()]),
            Self::Dynamic | Self::Swaying => Default::default(),
        }
    }

    /// A rigid mesh in the shape that [`Kind::deform`] gives an unturned knot at the origin.
    pub fn posed(self, amount: f32) -> Mesh {
        let ((joints, weights), rest) = (self.pose(amount), knot());
        match self {
            Self::Skinned | Self::Morphed => self.mesh().posed(&joints, &weights),
            Self::Dynamic => Self::Morphed.posed(amount),
            Self::Swaying => {
                let blown = |at| at + Vec3::X * STRIDE * amount * sway(at);
                Mesh { positions: each(&rest, blown), ..rest }
            }
        }
    }

    /// Adds a knot at each of `places`.
    pub fn add(self, scene: &mut Scene, material: Material, places: &[DAffine3]) -> AddedModel {
        let mut model = Model::from_mesh("knot", self.mesh(), material);
        model.nodes[0].instances = Some(places.into());
        scene.add_model(&model).unwrap()
    }

    /// Deforms the first knot by `amount`, and each later one that has its own pose by less.
    pub fn deform(self, scene: &mut Scene, added: &AddedModel, amount: f32) {
        match self {
            Self::Skinned | Self::Morphed => {
                for (&instance, number) in added.instances.iter().zip(1u16..) {
                    let (joints, weights) = self.pose(amount / f32::from(number));
                    scene.set_pose(instance, &joints, &weights).unwrap();
                }
            }
            Self::Dynamic => {
                let Mesh { positions, normals, .. } = self.posed(amount);
                scene.set_vertices(added.meshes[0], &positions, normals.as_deref()).unwrap();
            }
            Self::Swaying => {
                let strength = STRIDE * amount / MEAN_GUST;
                scene.set_wind(Wind { strength, ..Wind::default() }).unwrap();
            }
        }
    }
}

/// Knots of every kind.
#[derive(Debug)]
pub struct Troupe([(Kind, AddedModel); 4]);

impl Troupe {
    /// Deals `places` to the kinds in turn, and deforms all by 1.
    pub fn add(scene: &mut Scene, material: Material, places: &[DAffine3]) -> Self {
        let troupe = Self(Kind::ALL.map(|kind| {
            let own: Vec<_> = places.iter().copied().skip(kind as usize).step_by(4).collect();
            (kind, kind.add(scene, material, &own))
        }));
        troupe.deform(scene, 1.0);
        troupe
    }

    /// See [`Kind::deform`].
    pub fn deform(&self, scene: &mut Scene, amount: f32) {
        self.0.iter().for_each(|(kind, added)| kind.deform(scene, added, amount));
    }
}
