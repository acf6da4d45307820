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
    /// In a running mean with this many earlier samples. With 0 it starts afresh. After
    /// motion, the picture fades into that mean.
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
    /// How many of the [`STILL_SAMPLES`] steps from a moving picture to a still have been taken.
    eased: u32,
    /// The share of this frame's picture that predates the still.
    lingering: f32,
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
        let direct = step == Step::Direct;
        let continued = last.filter(|last| (last.step == Step::Direct) == direct);
        let adapts = automatic != 0 && last.is_some_and(|last| last.frame.automatic != 0);
        let eased = match continued.filter(|_| adapts || !direct) {
            None => STILL_SAMPLES,
            Some(_) if changed => 0,
            Some(last) => (last.eased + 1).min(STILL_SAMPLES),
        };
        // Each step closes more of the gap that is left, and the last all of it.
        let fade = eased as f32 / STILL_SAMPLES as f32;
        // A still is metered once, so that all its samples are exposed alike.
        let adaptation = if automatic == 0 || earlier_samples > 0 || step == Step::Repeat {
            0.0
        } else if changed && adapts {
            1.0 - (-settings.time_step / ADAPTATION_TIME).exp()
        } else if direct {
            fade
        } else {
            1.0
        };
        let lingered = last.map_or(0.0, |last| last.lingering);
        let lingering = match step {
            Step::Accumulate(0) => 1.0 - fade,
            Step::Accumulate(_) => lingered * (1.0 - fade),
            _ => 0.0,
        };
        let frame = PostFrame {
            background: settings.background,
            exposure,
            automatic,
            adaptation,
            earlier_samples,
            fade,
            lingering: if changed && adapts { lingered } else { 0.0 },
            padding: [0; 2],
        };
        Ok(Self { size, format, step, frame, phase, changed, eased, lingering })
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
        self.frame.adaptation > 0.0 || self.frame.lingering > 0.0
    }

    pub(crate) fn writes_history(&self) -> bool {
        matches!(self.step, Step::Accumulate(_) | Step::Reproject)
    }
}
