//! Deciding what a frame does, from the frame before.

use glam::{UVec2, Vec2};

use crate::{
    Exposure, PictureFormat, STILL_SAMPLES, Settings, SettingsError, jitter, layout::PostFrame,
};

/// The seconds in which automatic exposure closes all but 1/e of a gap.
const ADAPTATION_TIME: f32 = 0.4;

/// How a frame's samples reach the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// As they are: anti-aliasing is off.
    Direct,
    /// In a running mean with this many earlier samples. With 0 it starts afresh.
    Accumulate(u32),
    /// Not at all: the settled still is shown again, so the scene need not be drawn.
    Repeat,
    /// Blended with the history from where each point was.
    Reproject,
}

/// What one frame of one view does. Making a plan changes nothing, so one may be dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(crate) size: UVec2,
    pub(crate) format: PictureFormat,
    pub(crate) step: Step,
    pub(crate) frame: PostFrame,
    /// The number of this frame's jitter.
    phase: u32,
    changed: bool,
}

impl Plan {
    /// Plans the frame after `last`. `changed` is whether anything but the jitter would make its
    /// samples differ; changes of size, format and settings are noticed here.
    pub fn new(
        last: Option<&Self>,
        settings: &Settings,
        size: UVec2,
        format: PictureFormat,
        changed: bool,
    ) -> Result<Self, SettingsError> {
        settings.check()?;
        let last = last.filter(|last| (last.size, last.format) == (size, format));
        let chosen = if format.for_display() { settings.exposure } else { Exposure::Manual(1.0) };
        let exposure = chosen.multiplier();
        let automatic = u32::from(matches!(chosen, Exposure::Automatic { .. }));
        let exposed_otherwise =
            |last: &Self| (last.frame.exposure, last.frame.automatic) != (exposure, automatic);
        let changed = changed || last.is_some_and(exposed_otherwise);

        let (step, phase) = match last.filter(|last| last.step != Step::Direct) {
            _ if !settings.anti_aliasing => (Step::Direct, 0),
            Some(last) if changed => (Step::Reproject, (last.phase + 1) % STILL_SAMPLES),
            Some(last) if last.is_settled() => (Step::Repeat, 0),
            Some(last) if !last.changed => (Step::Accumulate(last.phase + 1), last.phase + 1),
            _ => (Step::Accumulate(0), 0),
        };
        let earlier_samples = if let Step::Accumulate(earlier) = step { earlier } else { 0 };
        // A still is metered once, so that all its samples are exposed alike.
        let adaptation = if automatic == 0 || earlier_samples > 0 || step == Step::Repeat {
            0.0
        } else if changed && last.is_some_and(|last| last.frame.automatic != 0) {
            1.0 - (-settings.time_step / ADAPTATION_TIME).exp()
        } else {
            1.0
        };
        let background = settings.background;
        let frame = PostFrame { background, exposure, automatic, adaptation, earlier_samples };
        Ok(Self { size, format, step, frame, phase, changed })
    }

    /// How far to shift this frame's samples, in pixels. Either sign convention serves.
    pub fn jitter(&self) -> Vec2 {
        jitter(self.phase)
    }

    /// How the samples reach the picture.
    pub fn step(&self) -> Step {
        self.step
    }

    /// Whether this frame's picture is final: unchanged frames after it will be the same.
    pub fn is_settled(&self) -> bool {
        match self.step {
            Step::Direct => self.frame.automatic == 0 || self.frame.adaptation == 1.0,
            Step::Accumulate(earlier) => earlier + 1 == STILL_SAMPLES,
            Step::Repeat => true,
            Step::Reproject => false,
        }
    }

    /// Whether the frame needs depth.
    pub fn reads_depth(&self) -> bool {
        self.meters() || self.writes_history()
    }

    /// Whether the frame needs motion vectors.
    pub fn reads_motion(&self) -> bool {
        self.step == Step::Reproject
    }

    pub(crate) fn meters(&self) -> bool {
        self.frame.adaptation > 0.0
    }

    pub(crate) fn writes_history(&self) -> bool {
        matches!(self.step, Step::Accumulate(_) | Step::Reproject)
    }
}
