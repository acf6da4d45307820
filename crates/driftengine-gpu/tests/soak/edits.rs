//! Random edits of a scene.

use std::sync::Arc;

use driftengine_gpu::{
    AddedModel, ClusterMesh, Scene, SceneError, Wind,
    model::{Alpha, Image, Light, LightKind, Material, Texture, shapes},
};
use driftengine_testkit::deforming::Kind;
use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec4};

/// Of each kind of thing.
const MOST: usize = 6;
const ALPHAS: [Alpha; 3] = [Alpha::Opaque, Alpha::Mask(0.5), Alpha::Blend];

/// Edits that use the same kernels as the scene that they start from: a new kernel is not a leak.
pub struct Editor {
    baked: [Arc<ClusterMesh>; 3],
    added: AddedModel,
}

pub fn place(random: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.f64() * 6.0 - 3.0))
}

fn image(random: &mut Rng) -> Image {
    Image::from_fn(random.u32(1..32), random.u32(1..32), |x, y| [x as u8, y as u8, 99, 255])
}

impl Editor {
    /// Adds what stays: a sun, a mesh with extra attributes, and a textured instance that deforms
    /// for each kind of surface.
    pub fn new(scene: &mut Scene, random: &mut Rng) -> Self {
        let meshes = [shapes::sphere(1), Kind::Skinned.mesh(), Kind::Swaying.mesh()];
        let baked = meshes.map(|mesh| Arc::new(ClusterMesh::bake(&mesh).unwrap()));
        let base_color_texture = Some(Texture::new(scene.add_image(image(random)).unwrap()));
        scene.add_mesh(baked[2].clone()).unwrap();
        let mesh = scene.add_mesh(baked[1].clone()).unwrap();
        for alpha in ALPHAS {
            let material = Material { base_color_texture, alpha, ..Default::default() };
            let material = scene.add_material(&material).unwrap();
            scene.add_instance(mesh, &[material], DAffine3::IDENTITY).unwrap();
        }
        scene.add_light(&Light::new(LightKind::Directional, 1.0), DAffine3::IDENTITY).unwrap();
        Self { baked, added: AddedModel::default() }
    }

    /// Adds more than the edits ever will. The pool, the atlas and the queues never shrink.
    pub fn crowd(&mut self, scene: &mut Scene) {
        let AddedModel { meshes, images, materials, instances, lights, .. } = &mut self.added;
        images.push(scene.add_image(Image::from_fn(1024, 256, |_, _| [0; 4])).unwrap());
        for index in 0..2 * MOST {
            meshes.push(scene.add_mesh(self.baked[1 + index % 2].clone()).unwrap());
            materials.push(scene.add_material(&Material::default()).unwrap());
            let added = scene.add_instance(meshes[index], &[materials[index]], DAffine3::IDENTITY);
            instances.push(added.unwrap());
        }
        let lamp = Light::new(LightKind::Point, 1.0);
        lights.extend((0..MOST).map(|_| scene.add_light(&lamp, DAffine3::IDENTITY).unwrap()));
    }

    pub fn edit(&mut self, scene: &mut Scene, random: &mut Rng) {
        match self.try_edit(scene, random) {
            Some(Err(SceneError::InUse(_))) => {}
            // The instance that was to be posed has no joints.
            Some(Err(SceneError::Rigid | SceneError::Baking | SceneError::Pose(_))) => {}
            other => other.unwrap_or(Ok(())).unwrap(),
        }
    }

    /// Removes all that the edits have added.
    pub fn clear(&mut self, scene: &mut Scene) {
        scene.wait_for_baking();
        scene.remove_model(std::mem::take(&mut self.added)).unwrap();
    }

    /// `None` if there is nothing yet for the edit to act on.
    fn try_edit(&mut self, scene: &mut Scene, random: &mut Rng) -> Option<Result<(), SceneError>> {
        let AddedModel { meshes, images, materials, instances, lights, .. } = &mut self.added;
        let at = DAffine3::from_translation(place(random));
        let spot = LightKind::Spot { inner: 0.1, outer: 0.6 };
        let light =
            Light::new(random.choice([LightKind::Directional, LightKind::Point, spot])?, 2.0);
        let material = Material {
            base_color_texture: any(images, random).map(Texture::new),
            roughness: random.f32(),
            two_sided: random.bool(),
            alpha: random.choice(ALPHAS)?,
            ..Material::default()
        };
        Some(match random.u32(..21) {
            0 if meshes.len() < MOST => {
                scene.add_mesh(random.choice(&self.baked)?.clone()).map(|id| meshes.push(id))
            }
            1 if meshes.len() < MOST => {
                scene.add_mesh_later(shapes::sphere(random.u32(..3))).map(|id| meshes.push(id))
            }
            0..=2 => remove(meshes, random, |id| scene.remove_mesh(id))?,
            3 if images.len() < MOST => scene.add_image(image(random)).map(|id| images.push(id)),
            3 | 4 => remove(images, random, |id| scene.remove_image(id))?,
            5 => scene.set_image(any(images, random)?, image(random)),
            6 if materials.len() < MOST => {
                scene.add_material(&material).map(|id| materials.push(id))
            }
            6 | 7 => remove(materials, random, |id| scene.remove_material(id))?,
            8 => scene.set_material(any(materials, random)?, &material),
            9 | 10 if instances.len() < MOST => scene
                .add_instance(any(meshes, random)?, &[any(materials, random)?], at)
                .map(|id| instances.push(id)),
            9..=11 => remove(instances, random, |id| scene.remove_instance(id))?,
            12 => scene.set_transform(any(instances, random)?, at),
            13 => scene.set_visible(any(instances, random)?, random.bool()),
            14 => scene.set_tint(any(instances, random)?, Vec4::ONE.with_x(random.f32())),
            15 => {
                let (joints, weights) = Kind::Skinned.pose(random.f32());
                scene.set_pose(any(instances, random)?, &joints, &weights)
            }
            16 => scene.set_mesh(
                any(instances, random)?,
                any(meshes, random)?,
                &[any(materials, random)?],
            ),
            17 if lights.len() < MOST => scene.add_light(&light, at).map(|id| lights.push(id)),
            17 | 18 => remove(lights, random, |id| scene.remove_light(id))?,
            19 => scene.set_wind(Wind { strength: random.f32(), ..Wind::default() }),
            _ => scene.set_light(any(lights, random)?, &light, at),
        })
    }
}

fn any<T: Copy>(handles: &[T], random: &mut Rng) -> Option<T> {
    random.choice(handles).copied()
}

fn remove<T: Copy>(
    handles: &mut Vec<T>,
    random: &mut Rng,
    from_scene: impl FnOnce(T) -> Result<(), SceneError>,
) -> Option<Result<(), SceneError>> {
    let index = random.choice(0..handles.len())?;
    Some(from_scene(handles[index]).map(|()| _ = handles.swap_remove(index)))
}
