//! What a material asks of the passes.

use driftengine_model::{Alpha, Material};

/// What a material asks of the passes. It is opaque if it is neither masked nor blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaterialClass {
    /// Back faces are drawn.
    pub two_sided: bool,
    /// It has a cutoff to test.
    pub masked: bool,
    /// What is behind it shows through, by its alpha or its transmission.
    pub blended: bool,
    /// It has a texture.
    pub textured: bool,
}

impl MaterialClass {
    /// The class of `material`.
    pub fn of<I>(material: &Material<I>) -> Self {
        Self {
            two_sided: material.two_sided,
            masked: material.alpha.cutoff().is_some(),
            blended: material.alpha == Alpha::Blend || material.transmission > 0.0,
            textured: material.textures().next().is_some(),
        }
    }
}
