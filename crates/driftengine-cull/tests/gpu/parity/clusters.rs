//! The kernels that select clusters.

use std::{array::from_fn, sync::OnceLock};

use bytemuck::Zeroable;
use driftengine_cluster::layout::{CLUSTER_BLOCKS, Cluster, GROUP_BLOCKS};
use driftengine_cull::{
    Cull, CullInputs, CullPass, Phase,
    bounds::Depths,
    capacity::{Capacity, Lengths, SceneTotals},
    instance::Instance,
    label::{claim_label, cluster_key},
    layout::*,
    select::Selection,
};
use driftengine_pass::{buffer, wgpu};
use driftengine_scene::CpuScene;
use driftengine_shaders::cull::{CASTERS, CLUSTERS};
use driftengine_testkit::{Gpu, Parity, Tier, compute, gpu, read};
use glam::UVec4;

use super::cases::{self, Case, Frame};
use crate::{BORDERLINE, Tally};

const PHASES: [Phase; 2] = [Phase::Early, Phase::Late];

/// Shared, because a software driver takes seconds to compile the kernels.
fn cull_pass(tier: Tier, lights: bool) -> &'static CullPass {
    static PASSES: [[OnceLock<CullPass>; 2]; Tier::ALL.len()] =
        [const { [const { OnceLock::new() }; _] }; _];
    let compile = if lights { CullPass::for_lights } else { CullPass::new };
    PASSES[tier as usize][usize::from(lights)].get_or_init(|| compile(&gpu(tier).device))
}

/// A check of some entry points of the camera's program or of the lights'.
fn parity(lights: bool, entries: &[&str], tier: Tier, tolerance: f64) -> Parity {
    let program = if lights { CASTERS.name } else { CLUSTERS.name };
    let kernels: Vec<_> = entries.iter().map(|entry| format!("{program}/{entry}")).collect();
    Parity::new(&kernels.iter().map(String::as_str).collect::<Vec<_>>(), tier, tolerance)
}

/// A case's buffers on a device.
struct Rig<'a> {
    gpu: &'a Gpu,
    scene: &'a CpuScene,
    pyramid: wgpu::Buffer,
    depths: wgpu::Buffer,
    cull: Cull,
}

/// What the GPU holds after a phase.
struct State {
    counters: Counters,
    plan: Vec<Batch>,
    queues: [Vec<Entry>; QUEUES as usize],
    /// The room left after each queue's entries.
    spare: [Vec<Entry>; QUEUES as usize],
}

impl<'a> Rig<'a> {
    fn new(gpu: &'a Gpu, pass: &CullPass, case: &'a Case, capacity: &Capacity) -> Self {
        let (device, scene) = (&gpu.device, &case.scene);
        let pool = &buffer::storage_from(device, "pool", &scene.pool);
        // Nothing may read past the last slot, where a copy of the first would be drawn again.
        let beyond = scene.instances.first().unwrap_or(&Instance::VACANT);
        let instances = [&scene.instances[..], &[*beyond]].concat();
        let instances = &buffer::storage_from(device, "instances", &instances);
        let first = case.frames[0].depths(Phase::Early);
        let pyramid = buffer::storage_from(device, "pyramid", &first.pyramid.to_words());
        let depths =
            buffer::array::<[f32; 2]>(device, "depths", first.pixels.len() as u32).unwrap();
        let page_numbers = case.page_numbers;
        let inputs =
            CullInputs { pool, instances, pyramid: &pyramid, depths: &depths, page_numbers };
        let cull = pass.prepare(inputs, capacity);
        Self { gpu, scene, pyramid, depths, cull: cull.unwrap() }
    }

    fn run(&mut self, frame: &Frame) -> [State; 2] {
        let gpu = self.gpu;
        self.cull.update(&gpu.queue, &frame.views, self.scene.instances.len() as u32);
        PHASES.map(|phase| {
            self.show(frame, phase);
            compute(gpu, |pass| self.cull.record(pass, phase));
            self.show(frame, Phase::Late);
            compute(gpu, |pass| self.cull.record_wishes(pass, phase));
            self.state(phase)
        })
    }

    /// Uploads the depths that a phase meets.
    fn show(&self, frame: &Frame, phase: Phase) {
        let gpu = self.gpu;
        let Depths { pyramid, pixels } = frame.depths(phase);
        gpu.queue.write_buffer(&self.pyramid, 0, bytemuck::cast_slice(&pyramid.to_words()));
        // A camera's depths each follow an id.
        let words: Vec<f32> = match frame.views[0].light {
            0 => pixels.iter().flat_map(|&depth| [1.0, depth]).collect(),
            _ => pixels.into(),
        };
        gpu.queue.write_buffer(&self.depths, 0, bytemuck::cast_slice(&words));
    }

    fn state(&self, phase: Phase) -> State {
        let counters: Counters = read(self.gpu, &self.cull.counters)[0];
        let entries: Vec<Entry> = read(self.gpu, &self.cull.entries);
        let wanted = wanted(&counters, phase);
        let split = |queue: usize| {
            let span = self.cull.queues().spans[queue];
            entries[span.x as usize..][..span.y as usize]
                .split_at(wanted[queue].min(span.y) as usize)
        };
        State {
            counters,
            plan: read(self.gpu, &self.cull.plan),
            queues: from_fn(|queue| split(queue).0.to_vec()),
            spare: from_fn(|queue| split(queue).1.to_vec()),
        }
    }

    /// The plan that the twin makes from the queues' lengths.
    fn expected_plan(&self, [early, late]: &[State; 2]) -> Vec<Batch> {
        let batches = |(queue, classes): (u32, u32)| {
            let of_class = |class: usize| (queue + class as u32 % classes) as usize;
            let first =
                UVec4::from_array(from_fn(|class| self.cull.queues().spans[of_class(class)].x));
            let [early, all] = [early, late].map(|state| {
                let length = |class| state.queues[of_class(class)].len() as u32;
                UVec4::from_array(from_fn(|class| {
                    length(class) * u32::from(classes > class as u32)
                }))
            });
            [
                Batch::new(first, early),
                Batch::new(first + early, all - early),
                Batch::new(first, all),
            ]
        };
        [(DRAWS, SIZE_CLASSES), (CUTOUTS, 1), (BLENDS, 1)].into_iter().flat_map(batches).collect()
    }

    /// How many labels are not as the twin would give them, or are left from an earlier frame.
    fn label_faults(&self, late: &State) -> usize {
        let claims: Vec<u32> = read(self.gpu, &self.cull.claims);
        let is_taken =
            |label: usize| claims[label % claims.len()] >> (label / claims.len()) & 1 != 0;
        let table = read::<Label>(self.gpu, &self.cull.labels).into_iter().enumerate();
        let mut labels: Vec<_> = table.map(|(at, label)| is_taken(at).then_some(label)).collect();
        let taken = labels.iter().flatten().count();
        if labels.len() == 1 {
            // Lights take none.
            let linked = late.draws().filter(|entry| entry.link != 0).count();
            return taken + linked + late.counters.unlabelled as usize;
        }
        let (mut faults, mut labelled, mut unlabelled) = (0, 0, 0);
        for entry in late.draws() {
            // With every other claim as the GPU made it, the twin has one label to arrive at.
            let held = labels.get_mut(entry.link as usize).map(std::mem::take);
            let key = cluster_key(&self.scene.data().load(entry.address));
            let claimed = claim_label(&mut labels, entry.instance, entry.address, key);
            faults +=
                usize::from(claimed != entry.link || held != labels.get(claimed as usize).copied());
            *(if entry.link == NO_LABEL { &mut unlabelled } else { &mut labelled }) += 1;
        }
        faults + taken.abs_diff(labelled) + unlabelled.abs_diff(late.counters.unlabelled as usize)
    }

    fn triangles(&self, late: &State) -> u32 {
        late.draws().map(|entry| self.scene.data().load::<Cluster>(entry.address).triangles()).sum()
    }
}

impl State {
    fn draws(&self) -> impl Iterator<Item = &Entry> {
        self.queues[DRAWS as usize..].iter().flatten()
    }
}

/// The entries that each queue was asked to hold when `phase` ended.
fn wanted(counters: &Counters, phase: Phase) -> [u32; QUEUES as usize] {
    let mut wanted = counters.wanted;
    if phase == Phase::Early {
        (wanted[RUNS as usize], wanted[GROUPS as usize]) =
            (counters.early_runs, counters.early_groups);
    }
    wanted
}

/// What the twin expects in `queue` after `phase`. All but two carry on from the early phase.
fn expected(twin: &[Selection; 2], phase: Phase, queue: u32) -> Vec<Entry> {
    let first = if matches!(queue, RUNS | GROUPS) { phase as usize } else { 0 };
    twin[first..=phase as usize].iter().flat_map(|of| &of.queues[queue as usize]).copied().collect()
}

/// The most that each queue holds in any frame.
fn demand(twins: &[[Selection; 2]]) -> [u32; QUEUES as usize] {
    from_fn(|queue| {
        let lengths = twins
            .iter()
            .flat_map(|twin| PHASES.map(|phase| expected(twin, phase, queue as u32).len()));
        lengths.max().unwrap() as u32
    })
}

fn roomy(demand: [u32; QUEUES as usize], lights: bool) -> Capacity {
    let clusters: u32 = demand[DRAWS as usize..].iter().sum();
    let labels = if lights { 1 } else { (clusters * 4 + 2).next_power_of_two() };
    Capacity { queues: Lengths(demand.map(|length| length + length / 64 + 64)), labels }
}

/// Each group or cluster that the entries name and its view, without the labels, which depend on timing.
fn items(entries: &[Entry], queue: u32) -> Vec<[u32; 4]> {
    let stride = if queue == RUNS { GROUP_BLOCKS } else { CLUSTER_BLOCKS };
    let members = |&Entry { instance, address, count, link }| {
        let link = if queue < DRAWS { link } else { 0 };
        let (view, count) = (count >> VIEW_SHIFT, count % (1 << VIEW_SHIFT));
        (0..count).map(move |member| [instance, address + member * stride, link, view])
    };
    entries.iter().flat_map(members).collect()
}

#[test]
fn every_kernel_on_random_and_edge_inputs() {
    compare_every_kernel(&cases::for_a_camera());
}

#[test]
fn every_kernel_for_many_lights_at_once() {
    compare_every_kernel(&cases::for_lights());
}

#[test]
fn wishes_for_pages() {
    for lights in [0, 3] {
        let cases = cases::that_stream(lights);
        for tier in Tier::ALL {
            let (gpu, pass) = (gpu(tier), cull_pass(tier, lights > 0));
            // An allowed error that is rounded differently can fall in the next step of urgency.
            let mut check = parity(lights > 0, &["wish_pages"], tier, 1.0);
            let (mut wished, mut unwished) = (0, 0);
            for case in &cases {
                for (number, frame) in case.frames.iter().enumerate() {
                    let capacity = roomy(demand(&[frame.twin(&case.scene)]), lights > 0);
                    let mut rig = Rig::new(&gpu, pass, case, &capacity);
                    rig.run(frame);
                    let found: Vec<u32> = read(&gpu, rig.cull.wishes.as_ref().unwrap());
                    let (name, twin) =
                        (format!("{}, frame {number}", case.name), frame.urgencies(case));
                    check.compare(&name, &found, &twin, |a, b| a.abs_diff(*b).into());
                    wished += twin.iter().filter(|&&urgency| urgency > 1).count();
                    unwished += twin.iter().filter(|&&urgency| urgency == 0).count();
                }
            }
            check.finish();
            assert!(wished > 200 && unwished > 200, "{wished} and {unwished}");
        }
    }
}

fn compare_every_kernel(cases: &[Case]) {
    let lights = cases[0].has_lights();
    let twins: Vec<Vec<_>> = cases
        .iter()
        .map(|case| case.frames.iter().map(|frame| frame.twin(&case.scene)).collect())
        .collect();
    let fillers: [(&str, &[u32]); 3] = [
        ("select_instances", &[RUNS, HIDDEN_INSTANCES]),
        ("select_groups", &[GROUPS]),
        (
            "select_clusters",
            &[HIDDEN_CLUSTERS, DRAWS, DRAWS + 1, DRAWS + 2, DRAWS + 3, CUTOUTS, BLENDS],
        ),
    ];
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let pass = cull_pass(tier, lights);
        let mut selects = fillers.map(|(kernel, _)| parity(lights, &[kernel], tier, BORDERLINE));
        let mut begin = parity(lights, &["begin_frame"], tier, 0.0);
        let mut together = 0;
        let mut end = parity(lights, &["end_phase"], tier, 0.0);
        for (case, twins) in cases.iter().zip(&twins) {
            let capacity = roomy(demand(twins), lights);
            let mut rig = Rig::new(&gpu, pass, case, &capacity);
            let mut tallies = [Tally::default(); 3];
            for (number, (frame, twin)) in case.frames.iter().zip(twins).enumerate() {
                let (name, states) = (format!("{}, frame {number}", case.name), rig.run(frame));
                let [early, late] = &states;
                for (tally, (_, queues)) in tallies.iter_mut().zip(fillers) {
                    for (&queue, phase) in
                        queues.iter().flat_map(|queue| PHASES.map(|phase| (queue, phase)))
                    {
                        let found = &states[phase as usize].queues[queue as usize];
                        tally
                            .same(items(found, queue), items(&expected(twin, phase, queue), queue));
                    }
                }
                assert!(capacity.held(&late.counters), "{name}: {:?}", late.counters);
                begin.case(&format!("{name}, labels"), rig.label_faults(late) as f64);
                begin.equal(
                    &format!("{name}, triangles"),
                    &[late.counters.triangles],
                    &[rig.triangles(late)],
                );
                let plan = rig.expected_plan(&states);
                let of_early = |plan: &[Batch]| {
                    Surfaces::ALL.map(|kind| plan[kind.batch(Phase::Early as u32) as usize])
                };
                end.equal(&format!("{name}, early"), &of_early(&early.plan), &of_early(&plan));
                end.equal(&name, &late.plan, &plan);
                together = plan.iter().fold(together, |most, batch| most.max(batch.together));
            }
            for (check, tally) in selects.iter_mut().zip(tallies) {
                check.case(&case.name, tally.share());
            }
        }
        selects.into_iter().chain([begin, end]).for_each(Parity::finish);
        assert!(lights || together > WORKGROUP_CLUSTERS, "no case has a long queue of draws");
    }

    for queue in 0..QUEUES as usize {
        let most = twins.iter().map(|twins| demand(twins)[queue]).max().unwrap();
        if lights && queue == BLENDS as usize {
            assert_eq!(most, 0, "a light draws blended surfaces with the cut-outs");
        } else {
            assert!(most > 100, "no case fills queue {queue}");
        }
    }
    let late_draws = twins.iter().flatten().flat_map(|[_, late]| late.draws()).count();
    assert!(late_draws > 10_000, "the late phases draw only {late_draws} clusters");
}

#[test]
fn a_short_queue_stays_in_its_span_and_reports_its_demand() {
    shorten_each_queue(&Case::mixed(5, 0), QUEUES);
}

#[test]
fn so_does_one_that_many_lights_share() {
    shorten_each_queue(&Case::mixed(5, 3), BLENDS);
}

fn shorten_each_queue(case: &Case, queues: u32) {
    let (lights, queues) = (case.has_lights(), queues as usize);
    let twins: Vec<_> = case.frames.iter().map(|frame| frame.twin(&case.scene)).collect();
    let demands = twins.chunks(1).map(demand);
    let (number, demand) =
        demands.enumerate().max_by_key(|(_, of)| of[..queues].iter().min().copied()).unwrap();
    let (frame, twin) = (&case.frames[number], &twins[number]);
    let kernels = ["select_instances", "select_groups", "select_clusters"];
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let pass = cull_pass(tier, lights);
        let mut check = parity(lights, &kernels, tier, BORDERLINE);
        for (short, length) in
            (0..queues).flat_map(|queue| [(queue, 0), (queue, demand[queue] / 2)])
        {
            let name = format!("queue {short} holds {length} of {}", demand[short]);
            let mut capacity = roomy(demand, lights);
            capacity.queues.0[short] = length;
            let mut rig = Rig::new(&gpu, pass, case, &capacity);
            let states = rig.run(frame);
            let [early, late] = &states;
            assert!(!capacity.held(&late.counters), "{name}");
            assert_eq!(late.plan, rig.expected_plan(&states), "{name}");
            assert_eq!(rig.label_faults(late), 0, "{name}");

            let mut tally = Tally::default();
            for (queue, phase) in (0..QUEUES).flat_map(|queue| PHASES.map(|phase| (queue, phase))) {
                let found = &states[phase as usize].queues[queue as usize];
                tally.within(items(found, queue), items(&expected(twin, phase, queue), queue));
            }
            tally.wrong += late.counters.demand()[short].abs_diff(demand[short]) as usize;
            check.case(&name, tally.share());
            for (early, late) in early.spare.iter().zip(&late.spare) {
                let unused = if early.len() < late.len() { early } else { late };
                assert!(
                    unused.iter().all(|&entry| entry == Entry::zeroed()),
                    "{name}: a stray write"
                );
            }
        }
        check.finish();
    }
}

#[test]
fn the_least_capacity_grows_until_it_holds_the_frame() {
    let case = Case::mixed(6, 0);
    let frame = &case.frames[1];
    let totals = SceneTotals { instances: case.scene.instances.len() as u32, clusters: u64::MAX };
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let pass = cull_pass(tier, false);
        let mut capacity = Capacity { queues: Lengths([8; QUEUES as usize]), labels: 2 };
        let held = (0..8).find_map(|attempt| {
            let mut rig = Rig::new(&gpu, pass, &case, &capacity);
            let [_, late] = rig.run(frame);
            assert_eq!(rig.label_faults(&late), 0);
            assert!(attempt > 0 || late.counters.unlabelled > 0);
            let held = capacity.held(&late.counters);
            capacity.fit(totals, &Surfaces::ALL, &late.counters, Some(8), 128 << 20);
            held.then_some(late)
        });
        let found: Vec<_> = held.expect("it should settle").draws().copied().collect();
        let twin: Vec<_> = frame.twin(&case.scene).iter().flat_map(Selection::draws).collect();
        let mut tally = Tally::default();
        tally.same(items(&found, DRAWS), items(&twin, DRAWS));
        assert!(tally.share() <= BORDERLINE, "{tally:?}");
    }
}
