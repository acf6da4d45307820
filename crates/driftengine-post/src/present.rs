//! The output step, in two halves with anti-aliasing between. The twin of `post/present.wgsl`.

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::tone::{MAX_RADIANCE, MIN_COVERAGE, sane_color, srgb_from_linear, tone_map};

/// The format that a kernel writes. As a `usize`, it indexes a table of variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PictureFormat {
    /// `Rgba8Unorm`: exposed, tone-mapped sRGB with straight alpha.
    Rgba8,
    /// `Rgba16Float`: premultiplied radiance, clamped to the format's range.
    Rgba16,
    /// `Rgba32Float`: premultiplied radiance.
    Rgba32,
}

impl PictureFormat {
    /// Every format, in order.
    pub const ALL: [Self; 3] = [Self::Rgba8, Self::Rgba16, Self::Rgba32];

    /// WGSL's `FOR_DISPLAY`: whether the picture is exposed and tone-mapped.
    pub fn for_display(self) -> bool {
        self == Self::Rgba8
    }

    /// WGSL's `PICTURE_MAX`: the largest value stored.
    pub fn picture_max(self) -> f32 {
        [1.0, 65504.0, MAX_RADIANCE][self as usize]
    }
}

/// Premultiplied radiance as the light that the picture should give off, still premultiplied.
pub fn develop(format: PictureFormat, color: Vec4, exposure: f32) -> Vec4 {
    let sane = sane_color(color);
    if !format.for_display() {
        return sane;
    }
    let radiance = sane.xyz() / sane.w.max(MIN_COVERAGE);
    (tone_map(radiance * exposure) * sane.w).extend(sane.w)
}

/// Puts the background, whose alpha is straight, under a developed colour and encodes the result.
pub fn composite(format: PictureFormat, developed: Vec4, background: Vec4) -> Vec4 {
    let color = developed + background.with_w(1.0) * (background.w * (1.0 - developed.w));
    let most = Vec3::splat(format.picture_max());
    if !format.for_display() {
        return color.xyz().min(most).extend(color.w);
    }
    let straight = if color.w > MIN_COVERAGE { color.xyz() / color.w } else { background.xyz() };
    srgb_from_linear(straight.min(most)).extend(color.w)
}

/// What to store in the picture for premultiplied radiance.
pub fn present(format: PictureFormat, color: Vec4, exposure: f32, background: Vec4) -> Vec4 {
    composite(format, develop(format, color, exposure), background)
}
