//! Asking what is at a pixel, and hearing back some frames later.

use driftengine_cull::View;
use driftengine_pass::{Enquiry, Recorder, buffer};
use driftengine_scene::{Found, Scene};
use driftengine_shade::identify::Picked;
use glam::{DVec3, IVec2};

use crate::{Viewport, frame::Frame, state::State};

/// The answer to [`Viewport::pick`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    /// The pixel that was asked about.
    pub pixel: IVec2,
    /// What the frame showed there.
    pub found: Found,
}

/// A viewport's question of a pixel.
pub(crate) type Picking = Enquiry<IVec2, Picked, Asked>;

/// A pixel, and the frame that was asked about it.
#[derive(Debug)]
pub(crate) struct Asked {
    pixel: IVec2,
    /// With its jitter.
    view: View,
    eye: DVec3,
    scene_version: u64,
}

impl Frame<'_> {
    /// Puts a waiting question to the frame that `state` holds, which a settled picture keeps.
    pub(crate) fn pick(&self, recorder: &mut Recorder<'_>, state: &State, picking: &mut Picking) {
        let Some((asked, (content, _))) = picking.waiting().zip(state.last) else { return };
        let jitter = state.outputs.as_ref().map(|outputs| outputs.jitter);
        let view = content.view.jittered(jitter.unwrap_or_default());
        // A negative coordinate wraps, to beyond any picture.
        let (device, pixel) = (&self.passes.device, asked.as_uvec2());
        let picked =
            buffer::storage_from(device, "picked", &[Picked { pixel, ..Picked::default() }]);
        if self.settings.keeps_surfaces()
            && pixel.cmplt(view.size).all()
            && let Some(inputs) = self.inputs(&state.drawing, None, None)
        {
            self.passes.shade.record_pick(recorder, &inputs, &picked);
        }
        let (eye, scene_version) = (self.camera.position, content.scene_version);
        let asked = Asked { pixel: asked, view, eye, scene_version };
        picking.request(device, recorder.encoder(), &picked, asked);
    }
}

impl Viewport {
    /// Asks the next frame what is at a pixel, counted from the top left. It replaces a question
    /// that no frame has taken yet. A settled picture answers without being drawn again.
    ///
    /// With anti-aliasing, the pixel is sampled up to half a pixel from its centre.
    pub fn pick(&mut self, pixel: IVec2) {
        self.picking.ask(pixel);
    }

    /// The newest answer since the last call, given the scene that this viewport draws. It never
    /// waits: answers arrive when the device is polled or the queue is submitted to.
    pub fn take_pick(&mut self, scene: &Scene) -> Option<Pick> {
        let (picked, Asked { pixel, view, eye, scene_version }) = self.picking.take_answer()?;
        let found = picked.owner.checked_sub(1).map_or(Found::Nothing, |slot| {
            let on_screen = picked.pixel.as_dvec2().extend(picked.depth.into());
            let relative = view.screen_from_relative.as_dmat4().inverse().project_point3(on_screen);
            scene.found(slot, scene_version, picked.id, eye + relative)
        });
        Some(Pick { pixel, found })
    }
}
