//! The passes that fill one view's visibility buffer, in order.

use driftengine_cull::{Cull, CullInputs, CullPass, Phase, View, capacity::Capacity};
use driftengine_depth::{GpuPyramid, PyramidPass, PyramidSource};
use driftengine_pass::{Recorder, wgpu};
use driftengine_raster::{
    Raster, RasterInputs, RasterOptions, RasterPass, capacity::LargeCapacity, visibility_buffer,
};
use driftengine_scene::SceneBuffers;
use glam::UVec2;

use crate::RenderError;

/// What a [`Frame`] was made for. When any of it changes, it is made again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameKey {
    pub(crate) size: UVec2,
    pub(crate) scene: SceneBuffers,
    pub(crate) raster: RasterOptions,
    pub(crate) capacity: Capacity,
    pub(crate) large: LargeCapacity,
}

pub(crate) struct Frame {
    pub(crate) key: FrameKey,
    pub(crate) visibility: wgpu::Buffer,
    pub(crate) cull: Cull,
    pub(crate) raster: Raster,
    pyramid: GpuPyramid,
    /// The view that the pyramid was last built from.
    previous: Option<View>,
}

impl Frame {
    pub(crate) fn new(
        device: &wgpu::Device,
        (pyramid, cull, raster): (&PyramidPass, &CullPass, &RasterPass),
        key: FrameKey,
    ) -> Result<Self, RenderError> {
        let (size, SceneBuffers { pool, instances, .. }) = (key.size, &key.scene);
        let visibility = visibility_buffer(device, size)?;
        let pyramid =
            pyramid.prepare(PyramidSource::Buffer { buffer: &visibility, size, stride: 2 })?;
        let inputs = CullInputs { pool, instances, pyramid: pyramid.buffer() };
        let cull = cull.prepare(inputs, &key.capacity)?;
        let inputs = RasterInputs { pool, instances, cull: &cull, visibility: &visibility, size };
        let raster = raster.prepare(inputs, &key.large)?;
        Ok(Self { key, visibility, cull, raster, pyramid, previous: None })
    }

    pub(crate) fn update(
        &mut self,
        queue: &wgpu::Queue,
        mut view: View,
        instances: u32,
        occlusion: bool,
    ) {
        if occlusion {
            view = view.with_occlusion(self.previous.as_ref());
            self.previous = Some(view);
        }
        self.cull.update(queue, &view, instances);
    }

    pub(crate) fn record(&self, recorder: &mut Recorder<'_>, occlusion: bool) {
        let pass = recorder.compute("visibility/early_cull");
        self.raster.clear(pass);
        self.cull.record(pass, Phase::Early);
        self.raster.record(recorder, Phase::Early);
        if occlusion {
            // The next frame guesses from this pyramid too. All that is seen passes it, so a
            // second one after the late phase would gain little.
            self.pyramid.record(recorder.compute("visibility/pyramid"));
            self.cull.record(recorder.compute("visibility/late_cull"), Phase::Late);
            self.raster.record(recorder, Phase::Late);
        }
        self.raster.resolve(recorder);
    }
}
