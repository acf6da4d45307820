//! The scenes and frames that the cluster kernels are compared on.

use driftengine_cull::{Phase, View, select::Selection};
use driftengine_depth::Pyramid;
use driftengine_scene::CpuScene;
use fastrand::Rng;
use glam::{DAffine3, DVec3, UVec2, uvec2};

use crate::inputs::{self, CUBE, EMPTY, FAR_AWAY, KNOT, Placement, SPHERE};

/// A view, and the pyramid that each phase meets.
pub struct Frame {
    pub view: View,
    pub pyramids: [Pyramid; 2],
}

impl Frame {
    pub fn pyramid(&self, phase: Phase) -> &Pyramid {
        &self.pyramids[phase as usize]
    }

    /// What the twin selects in each phase.
    pub fn twin(&self, scene: &CpuScene) -> [Selection; 2] {
        let early = Selection::early(&self.view, scene.data(), self.pyramid(Phase::Early));
        let late = early.late(&self.view, scene.data(), self.pyramid(Phase::Late));
        [early, late]
    }
}

/// How a case's scene is looked at.
#[derive(Clone, Copy)]
pub struct Shot {
    pub target: DVec3,
    pub distance: f64,
    pub size: UVec2,
    pub lod_error: f32,
}

impl Default for Shot {
    fn default() -> Self {
        Self { target: DVec3::ZERO, distance: 20.0, size: uvec2(641, 359), lod_error: 1.0 }
    }
}

impl Shot {
    /// One frame without occlusion and then one with it for each kind of projection, each after a
    /// jump of the camera.
    pub fn frames(&self, random: &mut Rng) -> Vec<Frame> {
        let projections = inputs::projections(self.distance);
        let mut frames: Vec<Frame> = Vec::new();
        for projection in projections[..1].iter().chain(&projections) {
            let camera = inputs::camera(random, self.target, self.distance, *projection);
            let view = View::new(&camera, self.size, self.lod_error).unwrap();
            let depth = inputs::tiled_depth(random, &camera, &view, self.distance);
            let late = Pyramid::build(&depth, self.size);
            frames.push(match frames.last() {
                None => Frame { view, pyramids: [late.clone(), late] },
                Some(last) => Frame {
                    view: view.with_occlusion(Some(&last.view)),
                    pyramids: [last.pyramid(Phase::Late).clone(), late],
                },
            });
        }
        frames
    }
}

pub struct Case {
    pub name: String,
    pub scene: CpuScene,
    pub frames: Vec<Frame>,
}

impl Case {
    fn new(name: &str, copies: Vec<Placement>, shot: Shot, random: &mut Rng) -> Self {
        Self { name: name.into(), scene: inputs::scene(copies), frames: shot.frames(random) }
    }

    /// A scene with something of everything.
    pub fn mixed(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let copies = crowd(random, DVec3::ZERO, 400);
        Self::new(&format!("seed {seed}"), copies, Shot::default(), random)
    }
}

fn crowd(random: &mut Rng, center: DVec3, count: usize) -> Vec<Placement> {
    let copy = |_| {
        let position = center + inputs::point(random, 15.0);
        Placement {
            mesh: random.usize(..=EMPTY),
            transform: inputs::transform(random, position),
            two_sided: [random.bool(), random.bool()],
            removed: random.u32(..10) == 0,
        }
    };
    (0..count).map(copy).collect()
}

pub fn all() -> Vec<Case> {
    let (random, shot) = (&mut Rng::with_seed(0), Shot::default());
    let alone = |mesh| vec![Placement::new(mesh, DAffine3::IDENTITY)];
    let mut vacant = crowd(random, DVec3::ZERO, 300);
    vacant.iter_mut().for_each(|copy| copy.removed = true);
    let mut flattened = crowd(random, DVec3::ZERO, 300);
    for copy in &mut flattened {
        let kept = random.u32(..7);
        copy.transform *=
            DAffine3::from_scale(DVec3::from([0, 1, 2].map(|axis| (kept >> axis & 1).into())));
    }
    let mut inside = alone(SPHERE);
    inside[0].two_sided = [true, false];
    inside.extend(alone(KNOT));
    // More than a dispatch has invocations, so that they stride.
    let many = (0..270_000).map(|index| {
        let mesh = if index % 20 == 0 { random.usize(..CUBE) } else { CUBE };
        Placement::new(mesh, DAffine3::from_translation(inputs::point(random, 300.0)))
    });
    let many = many.collect();

    let edges = [
        ("no instances", Vec::new(), shot),
        ("an empty mesh", alone(EMPTY), shot),
        ("vacant slots", vacant, shot),
        ("flattened", flattened, shot),
        ("inside a mesh", inside, Shot { distance: 0.5, ..shot }),
        ("far from the origin", crowd(random, FAR_AWAY, 300), Shot { target: FAR_AWAY, ..shot }),
        ("LOD error 0", crowd(random, DVec3::ZERO, 100), Shot { lod_error: 0.0, ..shot }),
        ("one pixel", crowd(random, DVec3::ZERO, 300), Shot { size: UVec2::ONE, ..shot }),
        ("a strip", crowd(random, DVec3::ZERO, 300), Shot { size: uvec2(4097, 3), ..shot }),
        ("270,000 instances", many, Shot { distance: 600.0, ..shot }),
    ];
    let edges = edges.map(|(name, copies, shot)| Case::new(name, copies, shot, random));
    edges.into_iter().chain((1..=4).map(Case::mixed)).collect()
}
