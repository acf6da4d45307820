//! Vertex attributes as numbers that can be blended and compared.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::{Vec3, Vec3A, Vec4};

use crate::codec::{WHITE, decode_color, decode_normal, encode_color, encode_normal};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub normal: Vec3A,
    /// Linear RGBA less white, so that a mesh without colours stays exactly white.
    pub tint: Vec4,
}

impl Look {
    #[inline]
    pub fn decode(normal: u32, color: u32) -> Self {
        let tint = if color == WHITE { Vec4::ZERO } else { decode_color(color) - 1.0 };
        Self { normal: decode_normal(normal).into(), tint }
    }

    /// The packed normal and colour.
    pub fn encode(self) -> (u32, u32) {
        let color = if self.tint == Vec4::ZERO { WHITE } else { encode_color(self.tint + 1.0) };
        (encode_normal(self.normal.into()), color)
    }

    pub fn blend([a, b, c]: [Self; 3], weights: Vec3) -> Self {
        a * weights.x + b * weights.y + c * weights.z
    }

    pub fn normalized(self) -> Self {
        Self { normal: self.normal.normalize_or_zero(), ..self }
    }

    /// How visible a difference of this much is, squared.
    pub fn contrast_squared(self) -> f32 {
        const COLOR_WEIGHT: f32 = 4.0;
        self.normal.length_squared() + COLOR_WEIGHT * self.tint.length_squared()
    }
}

impl Add for Look {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, tint: self.tint + other.tint }
    }
}

impl AddAssign for Look {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Look {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { normal: self.normal - other.normal, tint: self.tint - other.tint }
    }
}

impl Mul<f32> for Look {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self { normal: self.normal * factor, tint: self.tint * factor }
    }
}
