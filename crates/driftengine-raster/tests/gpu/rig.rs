//! Runs the rasterisers on a case's clusters, which stand in for what culling would queue.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, OnceLock},
};

use driftengine_cluster::ClusterRef;
use driftengine_cull::{
    Cull, CullInputs, CullPass, Phase,
    capacity::{Capacity, Lengths},
    layout::{Batch, Entry, NO_LABEL, SIZE_CLASSES, Surfaces, WORKGROUP_CLUSTERS},
};
use driftengine_pass::{Recorder, Timer, buffer, indirect::DispatchArguments, wgpu};
use driftengine_raster::{
    LargeTriangles, Pixel, RasterInputs, RasterOptions, RasterPass, Writes,
    capacity::LargeCapacity,
    large::hardware_draw,
    layout::{FRAGMENT_HEADS, FRAGMENT_WORDS, LargeCounters},
    visibility_buffer,
};
use driftengine_testkit::{Gpu, Tier, gpu, read, submit};
use glam::{UVec2, UVec4};

use crate::case::{Case, Lists};

/// More than any case queues.
pub const AMPLE: LargeCapacity = LargeCapacity(Lengths([1 << 12, 1 << 15]));
/// What an earlier frame left in every byte, for `clear` to remove.
const STALE: u8 = 0x3f;

/// The size classes of solid clusters, then the alpha-tested ones and the blended ones.
pub type Queues = [Vec<Entry>; SIZE_CLASSES as usize + 2];

pub struct Rig {
    gpu: Gpu,
    options: RasterOptions,
    /// The blended fragments that there is room for.
    pub fragments: u32,
    /// The fewest clusters that a workgroup takes, which culling raises only for very long queues.
    pub together: u32,
}

pub struct Drawn {
    pub pixels: Vec<Pixel>,
    /// For each kind of surface that was drawn, starting with the solid.
    pub counters: Vec<[LargeCounters; 2]>,
    /// Empty if nothing is blended.
    pub lists: Lists,
    /// The fragments that asked for room.
    pub demand: u32,
}

/// Each solid cluster is in the smallest size class that holds it.
pub fn queues(case: &Case) -> Queues {
    let mut queues = Queues::default();
    for &entry in &case.entries {
        let header = ClusterRef::new(&case.scene.pool, entry.address).header;
        let size = header.triangles().max(header.vertices());
        let queue = match case.surfaces(entry) {
            Surfaces::Solid => (128 / size).ilog2().min(SIZE_CLASSES - 1),
            kind => SIZE_CLASSES - 1 + kind as u32,
        };
        queues[queue as usize].push(entry);
    }
    queues
}

/// A visibility buffer's pixels, with no ids for a light's.
pub fn read_pixels(gpu: &Gpu, buffer: &wgpu::Buffer, size: UVec2, writes: Writes) -> Vec<Pixel> {
    let mut pixels: Vec<Pixel> = match writes {
        Writes::Depths => {
            read(gpu, buffer).into_iter().map(|depth| Pixel { id: 0, depth }).collect()
        }
        _ => read(gpu, buffer),
    };
    let spare = pixels.split_off(size.element_product() as usize);
    assert!(spare.iter().all(|&pixel| pixel == Pixel::default()), "a write past the last pixel");
    pixels
}

/// Follows each pixel's links.
pub fn unlink(words: &[u32], size: UVec2) -> Lists {
    let first = FRAGMENT_HEADS + size.element_product();
    let follow = |&head: &u32| {
        let (mut list, mut word) = (Vec::new(), head);
        while word != 0 {
            assert!(
                word >= first && (word - first).is_multiple_of(FRAGMENT_WORDS),
                "a link to {word}"
            );
            assert!(list.len() < words[0] as usize, "a list that never ends");
            let fragment = &words[word as usize..];
            list.push(Pixel { id: fragment[0], depth: f32::from_bits(fragment[1]) });
            word = fragment[2];
        }
        list.sort_by_key(|fragment| fragment.id);
        list
    };
    words[FRAGMENT_HEADS as usize..first as usize].iter().map(follow).collect()
}

impl Rig {
    pub fn new(tier: Tier, large: LargeTriangles, writes: Writes) -> Self {
        let options =
            RasterOptions { tier, large, writes, surfaces: Surfaces::Solid, deforms: false };
        Self { gpu: gpu(tier), options, fragments: 1 << 18, together: WORKGROUP_CLUSTERS }
    }

    /// Shared, because a software driver takes seconds to compile the kernels.
    fn pass(&self, surfaces: Surfaces, deforms: bool) -> RasterPass {
        static PASSES: LazyLock<Mutex<HashMap<RasterOptions, RasterPass>>> =
            LazyLock::new(Mutex::default);
        let options = RasterOptions { surfaces, deforms, ..self.options };
        let compile = || RasterPass::new(&self.gpu.device, options);
        PASSES.lock().unwrap().entry(options).or_insert_with(compile).clone()
    }

    /// Draws all of a case, with room for its large triangles.
    pub fn draw_whole(&self, case: &Case) -> Drawn {
        let frame = self.draw(case, &queues(case), &AMPLE);
        for counters in &frame.counters {
            assert!(AMPLE.held(counters), "{}: {counters:?}", case.name);
            if self.options.large == LargeTriangles::Hardware {
                for phase in counters {
                    assert_eq!(phase.draw, hardware_draw(phase.triangles), "{}", case.name);
                }
            }
        }
        frame
    }

    /// Draws a third of each queue in the early phase, and the rest in the late one.
    pub fn draw(&self, case: &Case, queues: &Queues, capacity: &LargeCapacity) -> Drawn {
        let (Gpu { device, queue }, RasterOptions { tier, writes, .. }) = (&self.gpu, self.options);
        let (scene, size, cull) = (case.buffers(tier), case.size, &self.queued(case, queues));
        let [.., cutouts, blends] = queues.each_ref().map(|queue| !queue.is_empty());
        let visibility = &visibility_buffer(device, size, writes).unwrap();
        // There is nearly room for one more.
        let words =
            |fragments| FRAGMENT_HEADS + size.element_product() + fragments * FRAGMENT_WORDS;
        let lists =
            || buffer::array::<u32>(device, "lists", words(self.fragments + 1) - 1).unwrap();
        let fragments = blends.then(lists);
        let inputs = RasterInputs { scene, cull, visibility, fragments: fragments.as_ref(), size };
        let kinds =
            Surfaces::ALL.into_iter().filter(|&kind| [true, cutouts, blends][kind as usize]);
        let rasters: Vec<_> = kinds
            .map(|kind| {
                self.pass(kind, !case.troupes.is_empty()).prepare(inputs, capacity).unwrap()
            })
            .collect();
        let large: Vec<_> =
            rasters.iter().map(|raster| raster.counters().buffer().clone()).collect();
        for stale in large.iter().chain([visibility]).chain(&fragments) {
            queue.write_buffer(stale, 0, &vec![STALE; stale.size() as usize]);
        }

        submit(&self.gpu, |encoder| {
            let mut timer = Timer::default();
            let mut recorder = Recorder::new(encoder, &mut timer);
            rasters.iter().for_each(|raster| raster.clear(recorder.compute("clear")));
            for phase in [Phase::Early, Phase::Late] {
                rasters.iter().for_each(|raster| raster.record(&mut recorder, "draw", phase));
            }
            rasters.iter().for_each(|raster| raster.resolve(&mut recorder, "resolve"));
        });

        let (lists, demand) = fragments.map_or_else(Default::default, |fragments| {
            let held: Vec<u32> = read(&self.gpu, &fragments);
            let used = words(held[0].min(self.fragments)).max(words(0).next_multiple_of(4));
            let stale = u32::from_ne_bytes([STALE; 4]);
            assert!(held[used as usize..].iter().all(|&word| word == stale), "a stray fragment");
            (unlink(&held, size), held[0])
        });
        let counters = large.iter().map(|large| read(&self.gpu, large)[0]).collect();
        Drawn { pixels: read_pixels(&self.gpu, visibility, size, writes), counters, lists, demand }
    }

    fn batch(&self, first: UVec4, count: UVec4) -> Batch {
        let groups =
            |class: usize| count[class].div_ceil(self.together.max(WORKGROUP_CLUSTERS << class));
        let workgroup_ends =
            UVec4::from_array([0, 1, 2, 3].map(|last| (0..=last).map(groups).sum()));
        let arguments = bytemuck::cast(DispatchArguments::covering(workgroup_ends.w, 1));
        Batch { arguments, together: self.together, first, count, workgroup_ends }
    }

    fn queued(&self, case: &Case, queues: &Queues) -> Cull {
        static PASSES: [OnceLock<CullPass>; Tier::ALL.len()] = [const { OnceLock::new() }; _];
        let (solid, others) = queues.split_at(SIZE_CLASSES as usize);
        let (mut entries, mut plan) = (Vec::new(), Vec::new());
        for classes in [solid, &others[..1], &others[1..]] {
            let (mut first, mut count) = (UVec4::ZERO, UVec4::ZERO);
            for (class, clusters) in classes.iter().enumerate() {
                first[class] = entries.len() as u32;
                // Neither a cluster with no label nor an entry past the end may be drawn. What is
                // decoded of the first must not serve the same cluster after it.
                let unlabelled = clusters.first().map(|&entry| Entry { link: NO_LABEL, ..entry });
                entries.extend(unlabelled.iter().chain(clusters).chain(&unlabelled));
                count[class] = entries.len() as u32 - first[class];
                entries.extend(clusters.first());
            }
            let early = count / 3;
            let batches = [(first, early), (first + early, count - early), (first, count)];
            plan.extend(batches.map(|(first, count)| self.batch(first, count)));
        }

        let (Gpu { device, queue }, tier) = (&self.gpu, self.options.tier);
        let scene = case.buffers(tier);
        let (pool, instances) = (&scene.pool, &scene.instances);
        let inputs = CullInputs { pool, instances, pyramid: pool, depths: pool, page_numbers: 0 };
        let mut capacity = Capacity::default();
        capacity.queues.0[0] = entries.len() as u32;
        let pass = PASSES[tier as usize].get_or_init(|| CullPass::new(device));
        let mut cull = pass.prepare(inputs, &capacity).unwrap();
        cull.update(queue, &case.views, case.scene.instances.len() as u32);
        queue.write_buffer(&cull.entries, 0, bytemuck::cast_slice::<Entry, u8>(&entries));
        queue.write_buffer(&cull.plan, 0, bytemuck::cast_slice(&plan));
        cull
    }
}
