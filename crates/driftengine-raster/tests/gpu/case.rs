//! A scene and its views, for the twin and for each device.

use std::sync::OnceLock;

use driftengine_cluster::{
    ClusterRef,
    layout::{GROUP_BLOCKS, Group, NO_GROUP},
};
use driftengine_cull::{
    View,
    instance::{BLENDED, MASKED, Shape},
    layout::{Entry, Surfaces, VIEW_SHIFT},
};
use driftengine_model::{Material, Model};
use driftengine_raster::{Pixel, Visibility, Writes};
use driftengine_scene::{CpuScene, GpuScene, Scene, SceneBuffers};
use driftengine_testkit::{Gpu, Tier, deforming::Troupe, gpu};
use glam::{DAffine3, UVec2, Vec4, uvec2};

/// Some views, and in each the source clusters of all that is in a scene.
pub struct Case {
    pub name: String,
    pub views: Vec<View>,
    /// Of the buffer that the views share.
    pub size: UVec2,
    pub scene: CpuScene,
    pub entries: Vec<Entry>,
    models: Vec<Model>,
    tints: Vec<f32>,
    /// The materials and places of knots that deform.
    pub troupes: Vec<Deformed>,
    uploads: [OnceLock<SceneBuffers>; Tier::ALL.len()],
}

pub type Deformed = (Material, Vec<DAffine3>);

/// Each pixel's blended fragments, by id.
pub type Lists = Vec<Vec<Pixel>>;

fn build(models: &[Model], tints: &[f32], troupes: &[Deformed]) -> Scene {
    let (mut scene, mut tints) = (Scene::new(1 << 27), tints.iter().cycle());
    for model in models {
        for (instance, &alpha) in
            scene.add_model(model).unwrap().instances.into_iter().zip(&mut tints)
        {
            scene.set_tint(instance, Vec4::ONE.with_w(alpha)).unwrap();
        }
    }
    for (material, places) in troupes {
        Troupe::add(&mut scene, *material, places);
    }
    scene
}

/// Makes them lights' views, in rows of eight with a gap around each.
pub fn side_by_side(views: &[View]) -> Vec<View> {
    let cell = views.iter().fold(UVec2::ZERO, |most, view| most.max(view.size)) + 3;
    let pitch = cell.x * views.len().min(8) as u32 + 1;
    let place = |(at, view): (u32, &View)| view.of_light(uvec2(at % 8, at / 8) * cell + 1, pitch);
    (0..).zip(views).map(place).collect()
}

impl Case {
    pub fn new(name: &str, view: View, models: &[Model]) -> Self {
        Self::tinted(name, vec![view], models, &[])
    }

    /// The instances take the alphas of `tints` in turn.
    pub fn tinted(name: &str, views: Vec<View>, models: &[Model], tints: &[f32]) -> Self {
        Self::deformed(name, views, models, tints, Vec::new())
    }

    pub fn deformed(
        name: &str,
        views: Vec<View>,
        models: &[Model],
        tints: &[f32],
        troupes: Vec<Deformed>,
    ) -> Self {
        let mut scene = CpuScene::default();
        scene.sync(&mut build(models, tints, &troupes));
        let mut entries = Vec::new();
        for instance in 0..scene.instances.len() as u32 {
            let shape: Shape = scene.data().load(scene.data().place(&views[0], instance).shape);
            let group = |at| scene.data().load::<Group>(shape.groups + at * GROUP_BLOCKS);
            for address in (0..shape.group_count).flat_map(|at| group(at).cluster_addresses()) {
                if ClusterRef::new(&scene.pool, address).header.finer_group == NO_GROUP {
                    // Labels are scattered over all their bits, so queue order does not settle ties.
                    let link = (entries.len() as u32).wrapping_mul(0x9e37_79b1) % (1 << 25);
                    let entry = |view: u32| Entry {
                        instance,
                        address,
                        count: 1 | view << VIEW_SHIFT,
                        link,
                    };
                    entries.extend((0..views.len() as u32).map(entry));
                }
            }
        }
        // Below lights' views is a row that none of them covers.
        let rows = views.iter().map(|view| view.origin.y + view.size.y + view.light).max();
        let size = uvec2(views[0].pitch, rows.unwrap());
        let (name, uploads) = (format!("{name} at {size}"), Default::default());
        Self {
            name,
            views,
            size,
            scene,
            entries,
            models: models.into(),
            tints: tints.into(),
            troupes,
            uploads,
        }
    }

    /// The scene again, since each copy can be uploaded only once, and its buffers.
    pub fn upload(&self, Gpu { device, queue }: &Gpu) -> (Scene, SceneBuffers) {
        let mut scene = build(&self.models, &self.tints, &self.troupes);
        let buffers = GpuScene::new(device).sync(device, queue, &mut scene).unwrap();
        (scene, buffers)
    }

    /// Its buffers on a tier's shared device.
    pub fn buffers(&self, tier: Tier) -> &SceneBuffers {
        self.uploads[tier as usize].get_or_init(|| self.upload(&gpu(tier)).1)
    }

    /// The rasteriser that culling would send a cluster to.
    pub fn surfaces(&self, entry: Entry) -> Surfaces {
        let (data, view) = (self.scene.data(), &self.views[0]);
        let material = data.material(&data.place(view, entry.instance), &data.load(entry.address));
        match material & (MASKED | BLENDED) {
            0 => Surfaces::Solid,
            flags if flags & BLENDED != 0 && view.light == 0 => Surfaces::Blended,
            _ => Surfaces::Cutout,
        }
    }

    /// The whole buffer as the twin draws it.
    pub fn expected(&self, writes: Writes) -> Vec<Pixel> {
        let mut pixels = vec![Pixel::default(); self.size.element_product() as usize];
        for (number, view) in self.views.iter().enumerate() {
            let mut visibility = Visibility::new(view, writes);
            self.draw(&mut visibility, number, false);
            for (y, row) in (view.origin.y..).zip(visibility.pixels.chunks(view.size.x as usize)) {
                pixels[(y * view.pitch + view.origin.x) as usize..][..row.len()]
                    .copy_from_slice(row);
            }
        }
        pixels
    }

    /// A camera's blended fragments as the twin draws them.
    pub fn expected_lists(&self) -> Lists {
        let mut visibility = Visibility::new(&self.views[0], Writes::Ids);
        self.draw(&mut visibility, 0, false);
        visibility.start_fragments();
        self.draw(&mut visibility, 0, true);
        let mut lists = visibility.fragments.unwrap();
        lists.iter_mut().for_each(|list| list.sort_by_key(|fragment| fragment.id));
        lists
    }

    fn draw(&self, visibility: &mut Visibility, view: usize, blended: bool) {
        for &entry in self.entries.iter().skip(view).step_by(self.views.len()) {
            if (self.surfaces(entry) == Surfaces::Blended) == blended {
                visibility.draw_cluster(&self.views[view], &self.scene, entry);
            }
        }
    }
}
