//! From instances to groups to the clusters to draw. The twin of `cull/select.wgsl`.

use driftengine_cluster::layout::{CLUSTER_BLOCKS, Cluster, GROUP_BLOCKS, Group, NO_GROUP};
use glam::{Mat3, Vec3};

use crate::{
    Phase, View,
    bounds::{Occluders, OrientedBox, Seen},
    instance::{BLENDED, MASKED, NO_SHAPE, Placed, SceneData, Shape, TWO_SIDED},
    layout::{
        BLENDS, CUTOUTS, DRAWS, Entry, GROUP_ITEMS, GROUPS, HIDDEN_CLUSTERS, HIDDEN_INSTANCES,
        QUEUES, RUN_ITEMS, RUNS,
    },
    lod::{faces_away, group_run, needs_detail, padded_radius},
};

/// One view's queues after a phase, with no limit on their lengths and no labels.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The entries of each queue.
    pub queues: [Vec<Entry>; QUEUES as usize],
    /// Triangles in the clusters to draw.
    pub triangles: u32,
}

impl Selection {
    /// The early phase, given the last frame's depths.
    pub fn early(view: &View, scene: SceneData<'_>, occluders: &dyn Occluders) -> Self {
        let selector =
            Selector { view, scene, occluders, phase: Phase::Early, out: Self::default() };
        selector.run(0..scene.instances.len() as u32, &[])
    }

    /// The late phase after this early one, given this frame's depths.
    #[must_use]
    pub fn late(&self, view: &View, scene: SceneData<'_>, occluders: &dyn Occluders) -> Self {
        let selector =
            Selector { view, scene, occluders, phase: Phase::Late, out: Self::default() };
        let instances = self.queues[HIDDEN_INSTANCES as usize].iter().map(|entry| entry.instance);
        selector.run(instances, &self.queues[HIDDEN_CLUSTERS as usize])
    }

    /// The clusters to draw.
    pub fn draws(&self) -> impl Iterator<Item = Entry> {
        self.queues[DRAWS as usize..].iter().flatten().copied()
    }
}

struct Selector<'a> {
    view: &'a View,
    scene: SceneData<'a>,
    occluders: &'a dyn Occluders,
    phase: Phase,
    out: Selection,
}

impl Selector<'_> {
    fn run(mut self, instances: impl Iterator<Item = u32>, hidden: &[Entry]) -> Selection {
        instances.for_each(|instance| self.select_instance(instance));
        for run in self.out.queues[RUNS as usize].clone() {
            for member in 0..run.count {
                self.select_group(run.instance, run.address + member * GROUP_BLOCKS);
            }
        }
        for entry in self.out.queues[GROUPS as usize].clone() {
            for member in 0..entry.count {
                let address = entry.address + member * CLUSTER_BLOCKS;
                self.select_cluster(entry.instance, address, entry.link);
            }
        }
        for entry in hidden {
            self.select_cluster(entry.instance, entry.address, NO_GROUP);
        }
        self.out
    }

    fn append(&mut self, queue: u32, entry: Entry) {
        let (items, blocks) =
            if queue == RUNS { (RUN_ITEMS, GROUP_BLOCKS) } else { (GROUP_ITEMS, CLUSTER_BLOCKS) };
        self.out.queues[queue as usize].extend((0..entry.count.div_ceil(items)).map(|part| {
            let count = (entry.count - part * items).min(items);
            Entry { address: entry.address + part * items * blocks, count, ..entry }
        }));
    }

    fn draw(&mut self, instance: u32, placed: &Placed, address: u32, header: &Cluster) {
        let lanes = header.triangles().max(header.vertices());
        let material = self.scene.material(placed, header);
        let queue = if material & BLENDED != 0 && self.view.light == 0 {
            BLENDS
        } else if material & (MASKED | BLENDED) != 0 {
            CUTOUTS
        } else {
            DRAWS + [64, 32, 16].iter().filter(|&&most| lanes <= most).count() as u32
        };
        self.out.triangles += header.triangles();
        self.append(queue, Entry { instance, address, count: 1, link: 0 });
    }

    fn test(&self, placed: &Placed, (center, half_extent): (Vec3, Vec3)) -> Seen {
        OrientedBox::new(placed.axes, placed.translation, center, half_extent).test(
            self.view,
            self.occluders,
            self.phase,
        )
    }

    /// A quick first test, of the cube round a sphere of the mesh.
    fn is_outside(&self, placed: &Placed, center: Vec3, radius: f32) -> bool {
        let half = Vec3::splat(padded_radius(placed, center, radius) * placed.scale());
        OrientedBox::new(Mat3::IDENTITY, placed.point(center), Vec3::ZERO, half)
            .is_beyond_frustum(self.view)
    }

    fn retry(&mut self, seen: Seen, queue: u32, instance: u32, address: u32) {
        if seen == Seen::Hidden && self.phase == Phase::Early {
            self.append(queue, Entry { instance, address, count: 1, link: 0 });
        }
    }

    fn select_instance(&mut self, instance: u32) {
        let placed = self.scene.place(self.view, instance);
        if placed.shape == NO_SHAPE {
            return;
        }
        let shape: Shape = self.scene.load(placed.shape);
        if shape.group_count == 0 {
            return;
        }
        if self.phase == Phase::Early && self.is_outside(&placed, shape.center, shape.radius) {
            return;
        }
        let blocks = (shape.group_count * GROUP_BLOCKS) as usize;
        let groups = bytemuck::cast_slice(&self.scene.pool[shape.groups as usize..][..blocks]);
        let run = group_run(self.view, &placed, &shape, groups);
        // The cut is never empty, so a lone candidate is the cut.
        let lone = Some(run.start).filter(|_| run.len() == 1).map(|group| groups[group as usize]);
        let cluster = lone.filter(|group| group.cluster_count() == 1);
        let header = cluster.map(|group| self.scene.load::<Cluster>(group.clusters));
        let seen = match header {
            Some(header) => {
                self.test(&placed, shape.deformed_box(header.center(), header.half_extent()))
            }
            None => self.test(&placed, (shape.box_center, shape.half_extent)),
        };
        match (lone, header) {
            _ if seen != Seen::Visible => self.retry(seen, HIDDEN_INSTANCES, instance, 0),
            (Some(group), Some(header)) => self.draw(instance, &placed, group.clusters, &header),
            (Some(group), None) => {
                let (address, count) = (group.clusters, group.cluster_count());
                self.append(GROUPS, Entry { instance, address, count, link: NO_GROUP });
            }
            (None, _) => {
                let address = shape.groups + run.start * GROUP_BLOCKS;
                self.append(RUNS, Entry { instance, address, count: run.end - run.start, link: 0 });
            }
        }
    }

    fn select_group(&mut self, instance: u32, address: u32) {
        let (view, placed) = (self.view, self.scene.place(self.view, instance));
        let mut group: Group = self.scene.load(address);
        let mut shape: Shape = self.scene.load(placed.shape);
        shape.radius = padded_radius(&placed, shape.center, shape.radius);
        group.radius = padded_radius(&placed, group.center, group.radius);
        if needs_detail(view, &placed, &shape, &group)
            && !self.is_outside(&placed, group.center, group.radius + shape.reach)
        {
            let count = group.cluster_count();
            self.append(GROUPS, Entry { instance, address: group.clusters, count, link: address });
        }
    }

    fn select_cluster(&mut self, instance: u32, address: u32, group: u32) {
        let (view, scene) = (self.view, self.scene);
        let placed = scene.place(view, instance);
        let header: Cluster = scene.load(address);
        let shape: Shape = scene.load(placed.shape);
        if group != NO_GROUP {
            let needs = |address| needs_detail(view, &placed, &shape, &scene.load(address));
            let finer = header.finer_group;
            if !needs(group) || (finer != NO_GROUP && needs(shape.groups + finer * GROUP_BLOCKS)) {
                return;
            }
        }
        let one_sided = view.light == 0 && scene.material(&placed, &header) < TWO_SIDED;
        if one_sided && shape.reach <= 0.0 && faces_away(view, &placed, &header) {
            return;
        }
        match self.test(&placed, shape.deformed_box(header.center(), header.half_extent())) {
            Seen::Visible => self.draw(instance, &placed, address, &header),
            seen => self.retry(seen, HIDDEN_CLUSTERS, instance, address),
        }
    }
}
