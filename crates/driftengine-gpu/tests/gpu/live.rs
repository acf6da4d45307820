//! Scenes that change and load while they are drawn.

use std::{
    collections::VecDeque,
    sync::{Arc, LazyLock},
};

use driftengine_gpu::{
    Camera, ClusterMesh, ImageId, InstanceId, MaterialId, MeshId, Scene, SceneError, Settings,
    Show, Tier, Viewport, Wind,
    model::{Alpha, Image, Material, Mesh, Texture, shapes},
    wgpu,
};
use driftengine_testkit::deforming::Kind;
use fastrand::Rng;
use glam::{DAffine3, DVec3, UVec2, Vec3, Vec4, uvec2};

use crate::stage::{Picture, Stage, card, knot, looking, matte, showing};

const SIZE: UVec2 = uvec2(48, 32);
const SMALL_BUDGET: u64 = 64 << 10;
/// The index in [`MESHES`] of one that takes several frames under [`SMALL_BUDGET`].
const LARGE: usize = 3;
/// The index from which [`MESHES`] has one of each [`Kind`].
const DEFORMING: usize = 4;

static MESHES: LazyLock<[(Mesh, Arc<ClusterMesh>); 8]> = LazyLock::new(|| {
    let [skinned, morphed, dynamic, swaying] = Kind::ALL.map(Kind::mesh);
    [
        card(),
        shapes::cuboid(Vec3::ONE),
        shapes::sphere(2),
        knot(),
        skinned,
        morphed,
        dynamic,
        swaying,
    ]
    .map(|mesh| {
        let baked = Arc::new(ClusterMesh::bake(&mesh).unwrap());
        (mesh, baked)
    })
});

fn camera() -> Camera {
    looking(DVec3::new(1.0, 2.0, 8.0), DVec3::ZERO)
}

fn anywhere(rng: &mut Rng) -> DAffine3 {
    let place = (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * 5.0;
    let scale = DVec3::new(if rng.bool() { 1.0 } else { -1.0 }, 1.5, 1.0);
    let turn = DAffine3::from_rotation_y(rng.f64() * 6.0);
    DAffine3::from_translation(place) * turn * DAffine3::from_scale(scale)
}

fn place(
    scene: &mut Scene,
    mesh: usize,
    material: MaterialId,
    at: DAffine3,
) -> (MeshId, InstanceId) {
    let mesh = scene.add_mesh(MESHES[mesh].1.clone()).unwrap();
    (mesh, scene.add_instance(mesh, &[material], at).unwrap())
}

fn with_material(mut stage: Stage) -> (Stage, MaterialId) {
    stage.renderer.set_environment(None);
    let material = stage.renderer.scene_mut().add_material(&Material::default()).unwrap();
    (stage, material)
}

fn normals(stage: &mut Stage) -> Picture {
    stage.still(showing(Show::Normal, 0.0), &camera(), SIZE)
}

#[test]
fn a_mesh_is_drawn_whole_or_not_at_all_and_restarts_the_picture() {
    let [(mut stage, material), (mut fresh, its_material)] =
        [0; 2].map(|_| with_material(Stage::new(Tier::Native)));
    place(fresh.renderer.scene_mut(), LARGE, its_material, DAffine3::IDENTITY);
    let scene = stage.renderer.scene_mut();
    scene.set_upload_budget(SMALL_BUDGET);
    let mesh = scene.add_mesh_later(knot()).unwrap();
    scene.add_instance(mesh, &[material], DAffine3::IDENTITY).unwrap();
    scene.wait_for_baking();

    let settings = Settings { anti_aliasing: true, ..showing(Show::Shaded, 0.0) };
    let mut viewport = Viewport::new(settings);
    let mut frames = 0;
    while !stage.renderer.scene().is_ready(mesh).unwrap() {
        let covered = stage.frame(&mut viewport, &camera(), SIZE).covered();
        assert_eq!(covered > 0, stage.renderer.scene().is_ready(mesh).unwrap());
        assert!(!viewport.is_settled());
        frames += 1;
    }
    assert_eq!(frames, MESHES[LARGE].1.bytes().div_ceil(SMALL_BUDGET));
    let settled = stage.whole_frame(&mut viewport, &camera(), SIZE);
    assert!(settled.pixels.iter().any(|pixel| pixel.w > 0.999), "empty frames are in the mean");
    normals(&mut stage).assert_same(&normals(&mut fresh), "in one go");
}

#[test]
fn a_viewport_is_not_settled_while_the_scene_loads_and_a_still_waits() {
    let (mut stage, material) = with_material(Stage::new(Tier::Native));
    stage.renderer.scene_mut().set_upload_budget(SMALL_BUDGET);
    place(stage.renderer.scene_mut(), LARGE, material, DAffine3::IDENTITY);
    let mut viewport = Viewport::new(showing(Show::Normal, 1.0));
    assert_eq!(stage.frame(&mut viewport, &camera(), SIZE).covered(), 0);
    assert!(!viewport.is_settled());
    let later = stage.renderer.scene_mut().add_mesh_later(knot()).unwrap();
    assert!(stage.whole_frame(&mut viewport, &camera(), SIZE).covered() > 0);
    let scene = stage.renderer.scene();
    assert!(viewport.is_settled() && scene.is_ready(later).unwrap());
    assert_eq!(scene.upload_budget(), SMALL_BUDGET);
}

#[test]
fn twenty_meshes_come_and_go_in_each_of_two_thousand_frames() {
    let (mut stage, material) = with_material(Stage::new(Tier::Native));
    let start = stage.renderer.scene().geometry_bytes();
    stage.renderer.scene_mut().set_upload_budget(SMALL_BUDGET);
    let (mut rng, mut live) = (Rng::with_seed(1), VecDeque::new());
    let mut viewport = Viewport::new(showing(Show::Normal, 0.0));
    let mut removed_half_way = 0;
    for frame in 0..2000 {
        let scene = stage.renderer.scene_mut();
        for number in 0..20 {
            let (index, at) =
                (if number == 0 { LARGE } else { rng.usize(..LARGE) }, anywhere(&mut rng));
            live.push_back((place(scene, index, material, at), index, at));
        }
        for ((mesh, instance), ..) in live.drain(..live.len().saturating_sub(40)) {
            let was_drawn = frame % 20 == 1;
            removed_half_way += u32::from(was_drawn && !scene.is_ready(mesh).unwrap());
            scene.remove_instance(instance).unwrap();
            scene.remove_mesh(mesh).unwrap();
            assert!(matches!(scene.remove_mesh(mesh), Err(SceneError::Stale("mesh"))));
            assert!(matches!(scene.set_id(instance, 1), Err(SceneError::Stale("instance"))));
        }
        // A software driver is too slow to draw them all.
        if frame % 20 == 0 {
            stage.frame(&mut viewport, &camera(), SIZE);
        }
    }
    assert!(removed_half_way >= 99);
    let (mut fresh, its_material) = with_material(Stage::new(Tier::Native));
    for &(_, index, at) in &live {
        place(fresh.renderer.scene_mut(), index, its_material, at);
    }
    let last = stage.whole_frame(&mut viewport, &camera(), SIZE);
    last.assert_same(&normals(&mut fresh), "the last frame");
    let scene = stage.renderer.scene_mut();
    for ((mesh, instance), ..) in live {
        scene.remove_instance(instance).unwrap();
        scene.remove_mesh(mesh).unwrap();
    }
    assert_eq!(scene.geometry_bytes(), start);
}

#[test]
fn a_device_that_binds_four_mebibytes_keeps_drawing_when_it_is_full() {
    const LIMIT: u64 = 4 << 20;
    let limits = wgpu::Limits { max_storage_buffer_binding_size: LIMIT, ..Default::default() };
    let (mut stage, material) =
        with_material(Stage::on(driftengine_testkit::gpu_with(Tier::Portable, limits)));
    let scene = stage.renderer.scene_mut();
    let (mesh, instance) = place(scene, LARGE, material, DAffine3::IDENTITY);
    let later = |scene: &mut Scene| scene.add_mesh_later(shapes::sphere(2)).unwrap();
    let expected = normals(&mut stage);

    let scene = stage.renderer.scene_mut();
    let spare: Vec<_> =
        std::iter::from_fn(|| scene.add_mesh(MESHES[LARGE].1.clone()).ok()).collect();
    normals(&mut stage).assert_same(&expected, "just under");

    let scene = stage.renderer.scene_mut();
    while scene.add_material(&Material::default()).is_ok() {}
    assert!(LIMIT - scene.geometry_bytes() <= 96);
    let behind = DAffine3::from_translation(DVec3::Z * 99.0);
    let others: Vec<_> =
        std::iter::from_fn(|| scene.add_instance(mesh, &[material], behind).ok()).collect();
    assert_eq!(others.len() + 1, 65_536);
    normals(&mut stage).assert_same(&expected, "at the limit");

    let scene = stage.renderer.scene_mut();
    assert!(matches!(scene.add_mesh(MESHES[2].1.clone()), Err(SceneError::Full(_))));
    let refused = later(scene);
    for other in others {
        scene.set_transform(other, behind * behind).unwrap();
    }
    normals(&mut stage).assert_same(&expected, "over it");
    let scene = stage.renderer.scene_mut();
    assert!(matches!(scene.is_ready(refused), Err(SceneError::Full(_))));

    scene.remove_mesh(spare[0]).unwrap();
    let ball = later(scene);
    scene.set_mesh(instance, ball, &[material]).unwrap();
    let picture = normals(&mut stage);
    assert!(picture.covered() > 0 && picture.differences(&expected, 0.0) > 0);
}

/// An instance, with indices for its mesh and material.
#[derive(Clone, Copy)]
struct Thing {
    mesh: usize,
    material: usize,
    transform: DAffine3,
    tint: Vec4,
    visible: bool,
    /// The amount that it was posed by, since it got its mesh.
    pose: Option<f32>,
}

/// What a scene should hold.
struct World {
    images: Vec<Image>,
    materials: Vec<Material>,
    meshes: Vec<usize>,
    /// For each mesh, the amount that its vertices were rewritten by.
    rewritten: [Option<f32>; KINDS],
    things: Vec<Thing>,
    wind: Wind,
}

/// The handles of a [`World`]'s parts.
struct Handles {
    images: Vec<ImageId>,
    materials: Vec<MaterialId>,
    meshes: Vec<MeshId>,
    things: Vec<InstanceId>,
}

/// The number of images, of materials and of meshes in a [`World`].
const KINDS: usize = 5;

fn any_image(rng: &mut Rng) -> Image {
    let ([width, height], [red, blue]) =
        ([0; 2].map(|_| rng.u32(1..200)), [0; 2].map(|_| rng.u8(..)));
    Image::from_fn(width, height, |x, y| {
        [red, (255 * y / height) as u8, blue, (255 - 255 * x / width) as u8]
    })
}

fn any_material(rng: &mut Rng) -> Material {
    Material {
        base_color_texture: rng.bool().then(|| Texture::new(rng.usize(..KINDS))),
        alpha: [Alpha::Opaque, Alpha::Mask(0.3), Alpha::Blend][rng.usize(..3)],
        two_sided: rng.bool(),
        ..matte(Vec4::new(rng.f32(), rng.f32(), 1.0, 0.8))
    }
}

fn any_thing(rng: &mut Rng) -> Thing {
    let [mesh, material] = [0; 2].map(|_| rng.usize(..KINDS));
    let tint = Vec4::new(1.0, rng.f32(), rng.f32(), 1.0);
    Thing { mesh, material, transform: anywhere(rng), tint, visible: rng.u8(..4) > 0, pose: None }
}

impl World {
    fn any(rng: &mut Rng) -> Self {
        Self {
            images: (0..KINDS).map(|_| any_image(rng)).collect(),
            materials: (0..KINDS).map(|_| any_material(rng)).collect(),
            meshes: [1].into_iter().chain(DEFORMING..MESHES.len()).collect(),
            rewritten: [None; KINDS],
            wind: Wind::default(),
            things: (0..12).map(|_| any_thing(rng)).collect(),
        }
    }

    fn build(&self, scene: &mut Scene) -> Handles {
        let images: Vec<_> =
            self.images.iter().map(|of| scene.add_image(of.clone()).unwrap()).collect();
        let add = |of: &Material| scene.add_material(&of.map_images(|&at| images[at])).unwrap();
        let materials = self.materials.iter().map(add).collect();
        let meshes = self.meshes.iter().map(|&at| scene.add_mesh(MESHES[at].1.clone()).unwrap());
        let mut ids = Handles { images, materials, meshes: meshes.collect(), things: Vec::new() };
        ids.things = self.things.iter().map(|thing| ids.add(scene, thing)).collect();
        for (thing, &id) in self.things.iter().zip(&ids.things) {
            self.pose(scene, thing, id).unwrap();
        }
        (0..KINDS).for_each(|mesh| self.rewrite(scene, mesh, &ids).unwrap());
        scene.set_wind(self.wind).unwrap();
        ids
    }

    fn deformation(&self, mesh: usize) -> Option<Kind> {
        self.meshes[mesh].checked_sub(DEFORMING).map(|index| Kind::ALL[index])
    }

    fn pose(&self, scene: &mut Scene, thing: &Thing, id: InstanceId) -> Result<(), SceneError> {
        self.deformation(thing.mesh).zip(thing.pose).map_or(Ok(()), |(kind, amount)| {
            let (joints, weights) = kind.pose(amount);
            scene.set_pose(id, &joints, &weights)
        })
    }

    fn rewrite(&self, scene: &mut Scene, mesh: usize, ids: &Handles) -> Result<(), SceneError> {
        self.rewritten[mesh].map_or(Ok(()), |amount| {
            scene.set_vertices(ids.meshes[mesh], &Kind::Dynamic.posed(amount).positions, None)
        })
    }

    /// Makes one random edit both to itself and to `scene`.
    fn edit(
        &mut self,
        rng: &mut Rng,
        scene: &mut Scene,
        ids: &mut Handles,
    ) -> Result<(), SceneError> {
        let (kind, which, new) =
            (rng.usize(..KINDS), rng.usize(..self.things.len()), any_thing(rng));
        let (thing, id) = (&mut self.things[which], ids.things[which]);
        match rng.u8(..14) {
            0 => {
                self.images[kind] = any_image(rng);
                scene.set_image(ids.images[kind], self.images[kind].clone())
            }
            1 => {
                self.materials[kind] = any_material(rng);
                let material = self.materials[kind].map_images(|&at| ids.images[at]);
                scene.set_material(ids.materials[kind], &material)
            }
            2 => {
                self.meshes[kind] = rng.usize(..MESHES.len());
                self.rewritten[kind] = None;
                let (source, baked) = MESHES[self.meshes[kind]].clone();
                let mesh =
                    if rng.bool() { scene.add_mesh(baked) } else { scene.add_mesh_later(source) }?;
                for (thing, &id) in
                    self.things.iter_mut().zip(&ids.things).filter(|of| of.0.mesh == kind)
                {
                    thing.pose = None;
                    scene.set_mesh(id, mesh, &[ids.materials[thing.material]])?;
                }
                scene.remove_mesh(std::mem::replace(&mut ids.meshes[kind], mesh))
            }
            3 => {
                thing.pose = thing.pose.filter(|_| thing.mesh == new.mesh);
                (thing.mesh, thing.material) = (new.mesh, new.material);
                scene.set_mesh(id, ids.meshes[new.mesh], &[ids.materials[new.material]])
            }
            4 => {
                thing.material = kind;
                scene.set_materials(id, &[ids.materials[kind]])
            }
            5 => {
                thing.transform = new.transform;
                scene.set_transform(id, new.transform)
            }
            6 => {
                thing.tint = new.tint;
                scene.set_tint(id, new.tint)
            }
            7 => {
                thing.visible = new.visible;
                scene.set_visible(id, new.visible)
            }
            8..11 => {
                thing.pose = Some(0.1 + rng.f32());
                scene.wait_for_baking();
                self.pose(scene, &self.things[which], id)
            }
            11 => {
                scene.wait_for_baking();
                (0..KINDS).try_for_each(|mesh| {
                    let is_dynamic = self.deformation(mesh) == Some(Kind::Dynamic);
                    self.rewritten[mesh] = is_dynamic.then(|| rng.f32());
                    self.rewrite(scene, mesh, ids)
                })
            }
            12 => {
                self.wind = Wind { strength: rng.f32(), time: rng.f64(), ..Wind::default() };
                scene.set_wind(self.wind)
            }
            _ => {
                scene.remove_instance(id)?;
                (*thing, ids.things[which]) = (new, ids.add(scene, &new));
                Ok(())
            }
        }
    }
}

impl Handles {
    fn add(&self, scene: &mut Scene, thing: &Thing) -> InstanceId {
        let (mesh, material) = (self.meshes[thing.mesh], self.materials[thing.material]);
        let id = scene.add_instance(mesh, &[material], thing.transform).unwrap();
        scene.set_tint(id, thing.tint).unwrap();
        scene.set_visible(id, thing.visible).unwrap();
        id
    }
}

#[test]
fn an_edited_scene_looks_like_a_fresh_one() {
    for seed in 0..6 {
        let (mut rng, tier) = (Rng::with_seed(seed), Tier::ALL[seed as usize % Tier::ALL.len()]);
        let (mut world, mut stage) = (World::any(&mut rng), Stage::dark(tier));
        let mut ids = world.build(stage.renderer.scene_mut());
        stage.renderer.scene_mut().set_upload_budget(SMALL_BUDGET);
        let mut viewport = Viewport::new(showing(Show::Shaded, 0.0));
        for round in 0..3 {
            for _ in 0..45 {
                world.edit(&mut rng, stage.renderer.scene_mut(), &mut ids).unwrap();
                if rng.u8(..8) == 0 {
                    stage.frame(&mut viewport, &camera(), SIZE);
                }
            }
            let mut fresh = Stage::dark(tier);
            world.build(fresh.renderer.scene_mut());
            let expected = fresh.still(viewport.settings, &camera(), SIZE);
            let found = stage.whole_frame(&mut viewport, &camera(), SIZE);
            assert!(expected.covered() > 0, "seed {seed}, round {round} shows nothing");
            // Images lie elsewhere in the atlas, so the sampler's 8-bit weights round differently.
            assert_eq!(found.differences(&expected, 1e-3), 0, "seed {seed}, round {round}");
            let facts = |of: &Scene| (of.bounds(), of.features(), of.geometry_bytes());
            assert_eq!(facts(stage.renderer.scene()), facts(fresh.renderer.scene()));
        }
    }
}
