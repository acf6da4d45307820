//! What the passes keep from one frame of a viewport to the next.

use driftengine_cull::View;
use driftengine_gi::Gi;
use driftengine_pass::wgpu;
use driftengine_post::Post;
use driftengine_raster::{Drawing, FrameStats};
use driftengine_scene::SceneFeatures;
use driftengine_shade::{Previous, Shade, Show};
use driftengine_shadow::Shadows;
use glam::{UVec2, Vec2};

use crate::{
    Outputs, Settings,
    frame::Passes,
    outputs::{id_texture, pixels},
};

#[derive(Debug)]
pub(crate) struct State {
    pub(crate) drawing: Drawing,
    pub(crate) shadows: Option<Shadows>,
    pub(crate) gi: Option<Gi>,
    pub(crate) shade: Shade,
    pub(crate) post: Post,
    pub(crate) outputs: Option<Outputs>,
    pub(crate) ids: Option<wgpu::Texture>,
    pub(crate) depth: Option<wgpu::Texture>,
    pub(crate) last: Option<(Content, Previous)>,
    /// What its kernels were last started for.
    pub(crate) compiled_for: Option<(Settings, SceneFeatures)>,
    /// The last frame lacked something that was still loading.
    pub(crate) loading: bool,
    /// The frames since anything changed.
    pub(crate) unchanged: u32,
}

/// All that decides what a frame shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Content {
    pub(crate) view: View,
    pub(crate) settings: Settings,
    pub(crate) scene_version: u64,
    pub(crate) environment_version: u64,
}

impl State {
    pub(crate) fn new(passes: &Passes) -> Self {
        Self {
            drawing: Drawing::default(),
            shadows: None,
            gi: None,
            shade: Shade::new(&passes.device),
            post: passes.post.prepare(),
            outputs: None,
            ids: None,
            depth: None,
            last: None,
            compiled_for: None,
            loading: false,
            unchanged: 0,
        }
    }

    /// Begins a frame of `content`, and says whether its picture differs from the last one's.
    pub(crate) fn turn_to(&mut self, content: &Content) -> bool {
        let last = self.last.map(|(last, _)| last);
        let changed = last.is_some_and(|last| last != *content)
            || self.stats().is_some_and(|stats| stats.overflowed);
        // The view of the field traces no light, so what the GI had would go stale under it.
        if last.is_some_and(|last| last.settings.show.is_lit() != content.settings.show.is_lit()) {
            self.gi = None;
        }
        self.unchanged = if changed { 0 } else { self.unchanged.saturating_add(1) };
        changed
    }

    /// Whether the outputs hold the last frame's whole radiance and depth, and will be kept.
    pub(crate) fn has_screen(&self, size: UVec2) -> bool {
        let shaded = self.last.is_some_and(|(last, _)| last.settings.show == Show::Shaded);
        shaded && self.outputs.as_ref().is_some_and(|outputs| pixels(&outputs.color) == size)
    }

    /// Keeps or makes the textures that `settings` need at `size`, and frees the others.
    pub(crate) fn fit_textures(
        &mut self,
        device: &wgpu::Device,
        settings: &Settings,
        (size, jitter): (UVec2, Vec2),
    ) {
        let staged = settings.is_staged();
        self.outputs.take_if(|outputs| !staged || pixels(&outputs.color) != size);
        if staged {
            self.outputs.get_or_insert_with(|| Outputs::new(device, size)).jitter = jitter;
        }
        let identifies = settings.ids && settings.keeps_surfaces();
        self.ids.take_if(|ids| !identifies || pixels(ids) != size);
        if identifies {
            self.ids.get_or_insert_with(|| id_texture(device, size));
        }
    }

    /// The frames that the GI needs until what was last shown of it has settled.
    pub(crate) fn gi_frames_left(&self) -> u32 {
        let lit = self.last.is_some_and(|(content, _)| content.settings.show.is_lit());
        let left = |gi: &Gi| if lit { gi.frames_left() } else { u32::from(!gi.is_field_current()) };
        self.gi.as_ref().map_or(0, left)
    }

    pub(crate) fn stats(&mut self) -> Option<FrameStats> {
        let camera = self.drawing.stats()?;
        Some(self.shadows.as_mut().map_or(camera, |shadows| shadows.add_stats(camera)))
    }

    /// Whether the scene had loaded, and the light and the anti-aliasing are done.
    pub(crate) fn is_finished(&self) -> bool {
        let averaged = self.outputs.is_none() || self.post.is_settled();
        !self.loading && self.gi_frames_left() == 0 && averaged
    }
}
