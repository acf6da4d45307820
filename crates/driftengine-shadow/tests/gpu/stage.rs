//! Scenes whose maps are culled and rasterised on the CPU.

use driftengine_cull::select::Selection;
use driftengine_depth::{Camera, Projection, Pyramid};
use driftengine_lighting::PunctualLight;
use driftengine_model::{Light, LightKind, Material, Mesh, Model};
use driftengine_raster::{Visibility, Writes};
use driftengine_scene::{CpuScene, Scene, SceneLight};
use driftengine_shadow::{
    Extent, Plan, ShadowSettings,
    lookup::{Lookup, Receiver},
};
use glam::{DAffine3, DVec3, UVec2, Vec3};

pub const PICTURE: UVec2 = UVec2::new(640, 360);
pub const SPOT: LightKind = LightKind::Spot { inner: 0.0, outer: 0.9 };
pub const KINDS: [LightKind; 3] = [LightKind::Directional, LightKind::Point, SPOT];

pub fn light(kind: LightKind, position: DVec3, direction: DVec3) -> SceneLight {
    let direction = direction.normalize().as_vec3();
    SceneLight { light: Light::new(kind, 1.0), position, direction }
}

/// Meshes and a camera. Its methods take places from before the scaling.
pub struct Stage {
    scene: CpuScene,
    extent: Extent,
    camera: Camera,
    scale: f64,
}

/// One light's maps.
pub struct Drawn<'a> {
    stage: &'a Stage,
    pub light: PunctualLight,
    pub plan: Plan,
    pub depths: Vec<f32>,
}

impl Stage {
    pub fn new(meshes: &[(&Mesh, DVec3)], eye: DVec3, scale: f64) -> Self {
        let (mut source, mut scene) = (Scene::new(1 << 26), CpuScene::default());
        for &(mesh, place) in meshes {
            let mut model = Model::from_mesh("mesh", mesh.clone(), Material::default());
            model.nodes[0].transform =
                DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_translation(place);
            source.add_model(&model).unwrap();
        }
        scene.sync(&mut source);
        let instance_radius = source.typical_instance_radius().into();
        let extent = Extent { bounds: source.bounds().unwrap(), instance_radius };
        let lens = Projection::perspective(0.9, 0.01 * scale);
        Self { scene, extent, camera: Camera::looking_at(eye * scale, DVec3::ZERO, lens), scale }
    }

    /// The maps of a light at `place` that shines at the origin.
    pub fn draw(&self, kind: LightKind, place: DVec3) -> Drawn<'_> {
        let source = light(kind, place * self.scale, -place);
        let settings =
            ShadowSettings { resolution: 256, local_resolution: 256, ..Default::default() };
        let plan =
            Plan::new(&settings, &self.camera, PICTURE, &[source], &self.extent, 1 << 27).unwrap();
        let mut depths = vec![0.0; plan.size.element_product() as usize];
        let pyramid = Pyramid::build(&[0.0], UVec2::ONE);
        for view in &plan.views {
            let mut map = Visibility::new(view, Writes::Depths);
            for entry in Selection::early(view, self.scene.data(), &pyramid).draws() {
                map.draw_cluster(view, &self.scene, entry);
            }
            for (index, pixel) in (0..).zip(map.pixels) {
                let at = view.origin + UVec2::new(index % view.size.x, index / view.size.x);
                depths[(at.y * view.pitch + at.x) as usize] = pixel.depth;
            }
        }
        let light = match kind {
            LightKind::Directional => PunctualLight::directional(source.direction, Vec3::ONE),
            _ => PunctualLight::point(self.relative(place), Vec3::ONE, None),
        };
        let light = PunctualLight { shadow_view: plan.light_maps[0], ..light.unwrap() };
        Drawn { stage: self, light, plan, depths }
    }

    fn relative(&self, point: DVec3) -> Vec3 {
        (point * self.scale - self.camera.position).as_vec3()
    }

    pub fn receiver(&self, point: DVec3, normal: DVec3) -> Receiver {
        Receiver { point: self.relative(point), normal: normal.as_vec3(), error: 0.0, bulge: 0.0 }
    }
}

impl Drawn<'_> {
    pub fn to_light(&self, point: DVec3) -> DVec3 {
        self.light.incoming(self.stage.relative(point)).to_light.as_dvec3()
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { maps: &self.plan.maps, depths: &self.depths }
    }

    pub fn lit(&self, point: DVec3, normal: DVec3) -> f32 {
        let receiver = self.stage.receiver(point, normal);
        self.lookup().shadow(&self.light, self.to_light(point).as_vec3(), &receiver)
    }

    /// The width of a texel at `point`, in the first map that holds it well inside.
    pub fn texel(&self, point: DVec3) -> Option<f64> {
        self.plan.maps.iter().find_map(|map| {
            let screen = map.screen_from_relative * self.stage.relative(point).extend(1.0);
            let inside = map.band + 2.0..map.side - map.band - 3.0;
            let holds = [screen.x, screen.y].iter().all(|at| inside.contains(&(at / screen.w)));
            (holds && screen.z > 0.0 && screen.w > 0.0)
                .then(|| f64::from(map.texel * screen.w) / self.stage.scale)
        })
    }
}
