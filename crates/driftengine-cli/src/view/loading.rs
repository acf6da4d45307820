//! Reading and baking on another thread.

use std::{
    panic::resume_unwind,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, anyhow};
use driftengine_gpu::{OwnLight, Renderer};

use super::shown::Shown;
use crate::{
    args::{AnimationArgs, CameraArgs, DrawArgs},
    input::Input,
    sky::Sky,
    stage,
    start::Start,
};

/// A model to open, and how to start showing it.
pub struct Request {
    /// `None` for the demo scene.
    pub path: Option<PathBuf>,
    pub camera: CameraArgs,
    pub animation: AnimationArgs,
}

pub struct Loaded {
    /// What `--env` would say of the sky.
    pub env: Option<PathBuf>,
    pub sky: Sky,
    pub model: Option<LoadedModel>,
}

pub struct LoadedModel {
    pub renderer: Renderer,
    pub own_light: Option<OwnLight>,
    pub shown: Shown,
}

/// Work on its way. Dropping it stops a bake at the end of its current round.
pub struct Loading {
    pub name: String,
    /// The sky that it brings.
    pub env: Option<PathBuf>,
    /// The bits of the share that is baked.
    share: Arc<AtomicU32>,
    thread: JoinHandle<Result<Loaded>>,
}

impl Loading {
    /// A model, into an empty `renderer`, with the sky of `args`. Nothing is submitted: a window
    /// cannot be resized while another thread submits.
    pub fn model(request: Request, renderer: Renderer, args: DrawArgs, size: [u32; 2]) -> Self {
        let name = name(request.path.as_deref(), "the demo scene");
        Self::start(name, args.env.clone(), move |progress| {
            let mut input = Input::open_to_draw(request.path.as_deref(), &args, progress)?;
            // A bad camera or sky is refused before the long bake.
            let start = Start::new(&input, &request.animation, &request.camera, size)
                .with_context(|| input.name.clone())?;
            let (own_light, mut renderer) = (start.own_light, stage::budgeted(renderer, &args)?);
            let sky = Sky::load(&args, own_light)?;
            let added =
                input.add_to(&mut renderer, progress).with_context(|| input.name.clone())?;
            let model = LoadedModel { renderer, own_light, shown: Shown::new(input, added, start) };
            Ok(Loaded { sky, env: args.env, model: Some(model) })
        })
    }

    /// Only the sky of `args`.
    pub fn sky(args: DrawArgs, own_light: Option<OwnLight>) -> Self {
        Self::start(name(args.env.as_deref(), "the sky"), args.env.clone(), move |_| {
            Ok(Loaded { sky: Sky::load(&args, own_light)?, env: args.env, model: None })
        })
    }

    fn start(
        name: String,
        env: Option<PathBuf>,
        work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> Result<Loaded> + Send + 'static,
    ) -> Self {
        let share = Arc::new(AtomicU32::new(0));
        let wanted = Arc::downgrade(&share);
        let progress = move |done: f64| {
            // A bake has no other way out. Unlike a panic this prints nothing, and all that it
            // leaves half done is this thread's own.
            let share = wanted.upgrade().unwrap_or_else(|| resume_unwind(Box::new("replaced")));
            // The bits of positive floats are in the floats' order.
            share.fetch_max((done as f32).to_bits(), Relaxed);
        };
        Self { name, env, share, thread: thread::spawn(move || work(&progress)) }
    }

    /// From 0, while it is being read, to 1.
    pub fn share(&self) -> f32 {
        f32::from_bits(self.share.load(Relaxed))
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<Loaded> {
        self.thread.join().map_err(|_| anyhow!("{}: loading it panicked", self.name))?
    }
}

fn name(path: Option<&Path>, otherwise: &str) -> String {
    path.map_or(otherwise.into(), |path| path.display().to_string())
}

#[test]
fn a_load_that_is_dropped_does_not_finish_its_bake() {
    use std::sync::mpsc::channel;

    use driftengine_gpu::{ClusterMesh, model};

    let ((go, wait), (report, shares)) = (channel(), channel());
    drop(Loading::start(String::new(), None, move |progress| {
        let ball = model::Model::from_mesh("", model::shapes::sphere(4), Default::default());
        wait.recv()?;
        ClusterMesh::bake_all(&ball.meshes, |share| {
            report.send(share).unwrap();
            progress(share);
        })?;
        Err(anyhow!("nobody is listening"))
    }));
    go.send(()).unwrap();
    let last = shares.iter().last();
    assert!(last.is_some_and(|share| share < 1.0), "{last:?}");
}
