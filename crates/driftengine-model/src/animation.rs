//! Keyframes that move nodes and blend morph targets, as glTF defines them.

use glam::{DQuat, DVec3, DVec4};

use crate::Trs;

/// Channels that play together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// Empty when the file gives none.
    pub name: String,
    /// If two set the same property of a node, the later one wins.
    pub channels: Vec<Channel>,
}

/// One property of one node over time. It holds its first and last values outside its times.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// An index into [`Model::nodes`](crate::Model::nodes).
    pub node: usize,
    /// How the value changes between keys.
    pub interpolation: Interpolation,
    /// The time of each key in seconds: at least one, finite and increasing.
    pub times: Vec<f64>,
    /// A value for each key. A cubic spline has three: the tangent in, the value, the tangent out.
    pub values: Keyframes,
}

/// How a value changes between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds until the next key.
    Step,
    /// At a steady rate. A rotation takes the shorter arc.
    Linear,
    /// Along a Hermite spline, whose tangents are rates per second.
    CubicSpline,
}

/// A channel's property, and its values.
#[derive(Clone, Debug, PartialEq)]
pub enum Keyframes {
    /// The node's translation.
    Translation(Vec<DVec3>),
    /// The node's rotation. The quaternions need not be of unit length.
    Rotation(Vec<DQuat>),
    /// The node's scale.
    Scale(Vec<DVec3>),
    /// The node's morph weights. Each value is a run of one weight for each target.
    Weights(Vec<f32>),
}

/// Why a channel is not well formed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ChannelError {
    /// There are no times.
    #[error("it has no keys")]
    Empty,
    /// A time is not finite, or not later than the one before it.
    #[error("key {key} is at {time} s, but times should be finite and increasing")]
    Time {
        /// The first key at fault.
        key: usize,
        /// Its time.
        time: f64,
    },
    /// The values do not match the times.
    #[error("`values` has length {length}, but should have length {expected}")]
    Length {
        /// Their length.
        length: usize,
        /// The length they should have.
        expected: usize,
    },
}

impl Animation {
    /// The time of the last key in seconds, or 0 if that is later. Playing starts at 0.
    pub fn duration(&self) -> f64 {
        let ends = self.channels.iter().filter_map(|channel| channel.times.last().copied());
        ends.fold(0.0, f64::max)
    }
}

impl Interpolation {
    /// How many values a key has.
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

impl Channel {
    /// Checks the times, and the number of values.
    pub fn validate(&self) -> Result<(), ChannelError> {
        self.width()?;
        let mut before = f64::NEG_INFINITY;
        for (key, &time) in self.times.iter().enumerate() {
            if !time.is_finite() || time <= before {
                return Err(ChannelError::Time { key, time });
            }
            before = time;
        }
        Ok(())
    }

    /// How many entries of `values` make one value.
    fn width(&self) -> Result<usize, ChannelError> {
        let count = self.times.len() * self.interpolation.values_per_key();
        let (length, width) = match &self.values {
            _ if count == 0 => return Err(ChannelError::Empty),
            Keyframes::Translation(values) | Keyframes::Scale(values) => (values.len(), 1),
            Keyframes::Rotation(values) => (values.len(), 1),
            Keyframes::Weights(values) => (values.len(), values.len().div_ceil(count)),
        };
        let expected = count * width;
        if length == expected { Ok(width) } else { Err(ChannelError::Length { length, expected }) }
    }

    /// Sets the property to its value at `time`. A change of transform starts from `rest`.
    pub(crate) fn apply(&self, time: f64, rest: impl Fn() -> Trs, node: &mut AnimatedNode) {
        let Ok(width) = self.width() else { return };
        let vector = |values: &[DVec3]| {
            self.sample(time, |at| values[at].extend(0.0), DVec4::lerp).truncate()
        };
        match &self.values {
            Keyframes::Translation(values) => {
                node.trs.get_or_insert_with(rest).translation = vector(values);
            }
            Keyframes::Scale(values) => node.trs.get_or_insert_with(rest).scale = vector(values),
            Keyframes::Rotation(values) => {
                let arc = |from, to, t| unit_rotation(from).slerp(unit_rotation(to), t).into();
                let rotation = self.sample(time, |at| values[at].into(), arc);
                node.trs.get_or_insert_with(rest).rotation = DQuat::from_vec4(rotation);
            }
            Keyframes::Weights(values) => {
                let weight = |target| {
                    let value = |at: usize| DVec4::splat(f64::from(values[at * width + target]));
                    self.sample(time, value, DVec4::lerp).x as f32
                };
                node.weights = Some((0..width).map(weight).collect());
            }
        }
    }

    fn sample(
        &self,
        time: f64,
        value: impl Fn(usize) -> DVec4,
        linear: impl Fn(DVec4, DVec4, f64) -> DVec4,
    ) -> DVec4 {
        let stride = self.interpolation.values_per_key();
        let at_key = |key: usize| value(key * stride + stride / 2);
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return at_key(next.saturating_sub(1));
        }
        let (from, to) = (at_key(next - 1), at_key(next));
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear => linear(from, to, t),
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (value(3 * next - 1), value(3 * next));
                let bend = (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t));
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + bend
            }
        }
    }
}

/// What channels have set on one node.
#[derive(Default)]
pub(crate) struct AnimatedNode {
    pub trs: Option<Trs>,
    pub weights: Option<Vec<f32>>,
}

/// Rounded, quantised and interpolated rotations are not quite of unit length.
pub(crate) fn unit_rotation(rotation: DVec4) -> DQuat {
    rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
