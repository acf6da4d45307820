//! Culling, rasterising and the pyramid, in order.

use std::{
    collections::HashMap,
    sync::{Mutex, OnceLock, PoisonError},
};

use driftengine_cull::{
    Cull, CullInputs, CullPass, Phase, View, layout::Surfaces, view::MAX_VIEWS,
};
use driftengine_depth::{GpuPyramid, PyramidError, PyramidPass, PyramidSource};
use driftengine_pass::{
    Cover, Recorder, Tier,
    buffer::{self, TooLarge},
    wgpu,
};
use driftengine_scene::SceneBuffers;
use glam::UVec2;

use crate::{
    LargeTriangles, Raster, RasterInputs, RasterOptions, RasterPass, Writes, budget::Budget,
    visibility_buffer,
};

/// Why a picture's buffers could not be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DrawingError {
    /// One is too large for the device.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The pyramid is.
    #[error(transparent)]
    Pyramid(#[from] PyramidError),
    /// It has no view, or too many.
    #[error("it has {0} views, and a buffer takes a camera's one or up to {MAX_VIEWS} of lights")]
    Views(usize),
}

/// Every pipeline of a [`Drawing`](crate::Drawing): one set for each device. Each is compiled when
/// it is first needed.
#[derive(Debug)]
pub struct DrawingPass {
    pub(crate) device: wgpu::Device,
    tier: Tier,
    pyramid: PyramidPass,
    camera_cull: OnceLock<CullPass>,
    light_cull: OnceLock<CullPass>,
    rasters: Mutex<HashMap<RasterOptions, RasterPass>>,
    pub(crate) depth_copier: OnceLock<Cover>,
}

/// What a [`Frame`] was made for. When any of it changes, it is made again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameKey {
    pub(crate) size: UVec2,
    pub(crate) scene: SceneBuffers,
    pub(crate) writes: Writes,
    pub(crate) large: LargeTriangles,
    pub(crate) surfaces: Vec<Surfaces>,
    pub(crate) deforms: bool,
    pub(crate) budget: Budget,
    pub(crate) page_numbers: u32,
}

/// The buffers that a [`Drawing`](crate::Drawing) fills.
#[derive(Debug)]
pub struct Frame {
    /// The views, and what the pixels' labels stand for.
    pub cull: Cull,
    /// The nearest solid or alpha-tested surface at each pixel.
    pub visibility: wgpu::Buffer,
    /// The blended surfaces in front of those, if the scene has any.
    pub fragments: Option<wgpu::Buffer>,
    pub(crate) key: FrameKey,
    pub(crate) rasters: Vec<Raster>,
    pyramid: GpuPyramid,
    /// The culling view's pixels, while `visibility` holds an onlooker's.
    pub(crate) set_aside: Option<wgpu::Buffer>,
}

const CAMERA_STEPS: [&str; 6] = [
    "visibility/early_cull",
    "visibility/early_raster",
    "visibility/pyramid",
    "visibility/late_cull",
    "visibility/late_raster",
    "visibility/last_raster",
];
const LIGHT_STEPS: [&str; 6] = [
    "shadows/early_cull",
    "shadows/early_raster",
    "shadows/pyramid",
    "shadows/late_cull",
    "shadows/late_raster",
    "shadows/last_raster",
];

impl DrawingPass {
    /// Compiles nothing yet. `device` must run `tier`.
    pub fn new(device: &wgpu::Device, tier: Tier) -> Self {
        Self {
            device: device.clone(),
            tier,
            pyramid: PyramidPass::new(device),
            camera_cull: OnceLock::new(),
            light_cull: OnceLock::new(),
            rasters: Mutex::default(),
            depth_copier: OnceLock::new(),
        }
    }

    /// The most bytes that one of its buffers can have.
    pub fn storage_limit(&self) -> u64 {
        buffer::storage_limit(&self.device)
    }

    pub(crate) fn frame(&self, key: FrameKey) -> Result<Frame, DrawingError> {
        let FrameKey { size, ref scene, writes, large, ref surfaces, deforms, budget, .. } = key;
        let device = &self.device;
        let visibility = visibility_buffer(device, size, writes)?;
        let (cull, stride) = match writes {
            Writes::Depths => (self.light_cull.get_or_init(|| CullPass::for_lights(device)), 1),
            _ => (self.camera_cull.get_or_init(|| CullPass::new(device)), 2),
        };
        let pyramid =
            self.pyramid.prepare(PyramidSource::Buffer { buffer: &visibility, size, stride })?;
        let inputs = CullInputs {
            pool: &scene.pool,
            instances: &scene.instances,
            pyramid: pyramid.buffer(),
            depths: &visibility,
            page_numbers: key.page_numbers,
        };
        let cull = cull.prepare(inputs, &budget.cull)?;
        let lists = || buffer::storage(device, "blended fragments", budget.fragment_bytes(size));
        let fragments = surfaces.contains(&Surfaces::Blended).then(lists).transpose()?;

        let inputs = RasterInputs {
            scene,
            cull: &cull,
            visibility: &visibility,
            fragments: fragments.as_ref(),
            size,
        };
        let mut passes = self.rasters.lock().unwrap_or_else(PoisonError::into_inner);
        let prepare = |&surfaces: &Surfaces| {
            let options = RasterOptions { tier: self.tier, large, writes, surfaces, deforms };
            let pass = passes.entry(options).or_insert_with(|| RasterPass::new(device, options));
            pass.prepare(inputs, &budget.large[surfaces as usize])
        };
        let rasters = surfaces.iter().map(prepare).collect::<Result<_, _>>()?;
        Ok(Frame { cull, visibility, fragments, key, rasters, pyramid, set_aside: None })
    }
}

impl Frame {
    pub(crate) fn record(&self, recorder: &mut Recorder<'_>, occlusion: bool) {
        let [early_cull, early_raster, pyramid, late_cull, late_raster, last_raster] =
            if self.key.writes == Writes::Depths { LIGHT_STEPS } else { CAMERA_STEPS };
        if let Some(own) = &self.set_aside {
            recorder.encoder().copy_buffer_to_buffer(own, 0, &self.visibility, 0, None);
        }
        self.cull.record(recorder.compute(early_cull), Phase::Early);
        if !occlusion {
            self.cull.record_wishes(recorder.compute(early_cull), Phase::Early);
        }
        self.rasters.iter().for_each(|raster| raster.clear(recorder.compute(early_cull)));
        self.rasters.iter().for_each(|raster| raster.record(recorder, early_raster, Phase::Early));
        if occlusion {
            // The next frame guesses from this pyramid too. All that is seen passes it, so a
            // second one after the late phase would gain little.
            self.pyramid.record(recorder.compute(pyramid));
            self.cull.record_wishes(recorder.compute(late_cull), Phase::Early);
            self.cull.record(recorder.compute(late_cull), Phase::Late);
            self.cull.record_wishes(recorder.compute(late_cull), Phase::Late);
            self.rasters
                .iter()
                .for_each(|raster| raster.record(recorder, late_raster, Phase::Late));
        }
        self.rasters.iter().for_each(|raster| raster.resolve(recorder, last_raster));
    }

    /// Draws the clusters that were just chosen again, for another view of the same size.
    pub(crate) fn record_onlooker(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder<'_>,
        view: &View,
    ) {
        const STEP: &str = "visibility/onlooker";
        let copies = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let make = || buffer::zeroed(device, "culling view", self.visibility.size(), copies);
        let own = self.set_aside.get_or_insert_with(make);
        let encoder = recorder.encoder();
        encoder.copy_buffer_to_buffer(&self.visibility, 0, own, 0, None);
        let view = buffer::storage_from(device, "onlooker", &[*view]);
        encoder.copy_buffer_to_buffer(&view, 0, &self.cull.view, 0, None);
        self.rasters.iter().for_each(|raster| raster.clear(recorder.compute(STEP)));
        for phase in [Phase::Early, Phase::Late] {
            self.rasters.iter().for_each(|raster| raster.record(recorder, STEP, phase));
        }
        self.rasters.iter().for_each(|raster| raster.resolve(recorder, STEP));
    }
}
