//! How many frames the means hold: few just after a change, and more the longer nothing changes.

use driftengine_model::LightKind;
use driftengine_scene::SceneLight;
use glam::DVec3;

/// The frames from a change until the light has found its level.
pub const WARM_UP_FRAMES: u32 = 48;
/// The frames after those until it is averaged enough to be left as it is.
pub const SETTLING_FRAMES: u32 = 31;
/// Of the first, those for which the camera must be still too.
const STILL_FRAMES: u32 = 16;
/// An edit this soon after the last of its kind is part of an animation.
const ANIMATION_GAP: u32 = 8;
/// An animation leaves the means as long as they would be this many frames after a change.
const ANIMATED_CALM: u32 = 64;
/// While a still warms up, its screen is renewed once in this many frames.
const WARM_UP_TURNS: u32 = 8;

/// Whether a frame of a still's warm-up, this many after the last change, should draw the picture.
/// The others need only trace.
pub fn renews_screen(unchanged: u32) -> bool {
    unchanged % WARM_UP_TURNS <= 1
}

/// The versions of what changes the light, apart from the lights themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    /// [`Scene::surface_version`](driftengine_scene::Scene::surface_version).
    pub scene: u64,
    /// [`Scene::material_version`](driftengine_scene::Scene::material_version).
    pub materials: u64,
    /// The number of instances.
    pub instances: u64,
    /// Any number that changes when the environment does.
    pub environment: u64,
}

/// What a frame's light depends on.
#[derive(Clone, Copy, Debug)]
pub struct Conditions<'a> {
    /// Of the scene and the environment.
    pub versions: Versions,
    /// The lights that shine.
    pub lights: &'a [SceneLight],
    /// Where the light matters most.
    pub focus: DVec3,
    /// Whether the camera has changed.
    pub moved: bool,
    /// Whether it has jumped, or the settings or size have changed.
    pub cut: bool,
    /// Whether the field is still being built.
    pub building: bool,
}

/// Counts the frames since things changed.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    versions: Option<Versions>,
    lights: Vec<SceneLight>,
    /// The frames since each of the versions changed.
    unedited: [u32; 4],
    /// The frames since the light last changed, as if it had changed all at once.
    calm: u32,
    /// Those since anything at all did.
    still: u32,
    warm: u32,
    is_cut: bool,
}

impl Pace {
    /// Takes in a frame.
    pub fn advance(&mut self, now: &Conditions<'_>) {
        let listed = |of: Versions| [of.scene, of.materials, of.instances, of.environment];
        let Some(before) = self.versions.replace(now.versions) else {
            (self.lights, self.unedited) = (now.lights.to_vec(), [ANIMATION_GAP; 4]);
            return;
        };
        let change = light_change(&self.lights, now.lights, now.focus);
        now.lights.clone_into(&mut self.lights);
        self.is_cut = now.cut;
        let mut most_calm = if self.is_cut { 0 } else { (0.5 / change) as u32 };
        let versions = listed(before).into_iter().zip(listed(now.versions));
        for (unedited, (before, after)) in self.unedited.iter_mut().zip(versions) {
            if before != after {
                most_calm = most_calm.min(ANIMATED_CALM * u32::from(*unedited < ANIMATION_GAP));
            }
            *unedited = if before == after { unedited.saturating_add(1) } else { 0 };
        }
        self.calm = self.calm.saturating_add(1).min(most_calm);
        let is_still = most_calm == u32::MAX && !now.moved && !now.building;
        self.still = if is_still { self.still.saturating_add(1) } else { 0 };
        let is_warm = self.calm >= WARM_UP_FRAMES && self.still >= STILL_FRAMES;
        self.warm = if is_warm { self.warm.saturating_add(1) } else { 0 };
    }

    /// At first each frame adds a whole bounce.
    pub fn cache_history(&self) -> f32 {
        (1.0 + (self.calm as f32 / 24.0).powi(2)).min(12.0)
    }

    /// The mean forgets the frames before a change as the fourth power of the time since.
    pub fn gather_history(&self) -> f32 {
        if self.is_cut { 1.0 } else { (self.calm as f32 / 4.0).clamp(4.0, 32.0) }
    }

    /// Whether the camera has just jumped, so that the last picture says nothing of this one.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Whether the light has found its level, so that a still may start to be averaged.
    pub fn is_warm(&self) -> bool {
        self.warm > 0
    }

    /// The frames until it has settled, if nothing changes.
    pub fn frames_left(&self) -> u32 {
        let cold = WARM_UP_FRAMES.saturating_sub(self.calm);
        cold.max(STILL_FRAMES.saturating_sub(self.still))
            + SETTLING_FRAMES.saturating_sub(self.warm)
    }
}

/// Roughly the share of the light about `focus` that has changed or moved.
fn light_change(before: &[SceneLight], after: &[SceneLight], focus: DVec3) -> f32 {
    if before.len() != after.len() {
        return 1.0;
    }
    // A sun may be far the brightest and yet not reach indoors, so lamps are judged on their own.
    let of_kind = |suns: bool| {
        let is_kind = |source: &SceneLight| (source.light.kind == LightKind::Directional) == suns;
        let (mut changed, mut total) = (0.0, f64::MIN_POSITIVE);
        for (old, new) in before.iter().zip(after).filter(|(_, new)| is_kind(new)) {
            let [was, is] = [old, new].map(|of| of.light.color * of.light.intensity);
            let brightest = was.max(is).max_element().max(f32::MIN_POSITIVE);
            let distance = if suns { f64::from(f32::MAX) } else { new.position.distance(focus) };
            let distance = distance.max(1.0);
            let reshaped = (old.light.kind, old.light.range) != (new.light.kind, new.light.range);
            let share = (was - is).abs().max_element() / brightest
                + old.direction.distance(new.direction)
                + (old.position.distance(new.position) / distance) as f32
                + f32::from(reshaped);
            let weight = f64::from(brightest) / (distance * distance);
            (changed, total) = (changed + weight * f64::from(share.min(1.0)), total + weight);
        }
        (changed / total) as f32
    };
    of_kind(true).max(of_kind(false))
}
