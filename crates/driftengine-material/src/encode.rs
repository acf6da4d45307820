//! From a material to its blocks.

use bytemuck::cast;
use driftengine_model::{Alpha, Image, Material, Texture, Wrap};
use glam::{Vec2, Vec3};

use crate::{Atlas, ImageId, MaterialError, mips::Encoding, packer::Tile, record::*};

/// A texture, and what a material takes from it.
pub(crate) struct Role {
    pub(crate) texture: Texture<ImageId>,
    pub(crate) encoding: Encoding,
    flags: u32,
}

/// The material's textures, base colour first. One that serves twice, as occlusion packed with
/// roughness does, comes once.
pub(crate) fn roles(material: &Material<ImageId>) -> Vec<Role> {
    use Encoding::{Linear, Srgb, SrgbWithOpacity};
    let base = if uses_alpha(material) { SrgbWithOpacity } else { Srgb };
    let all = [
        (material.base_color_texture, base, TEXTURE_BASE_COLOR),
        (material.metallic_roughness_texture, Linear, TEXTURE_METALLIC_ROUGHNESS),
        (material.normal_texture, Linear, TEXTURE_NORMAL),
        (material.occlusion_texture, Linear, TEXTURE_OCCLUSION),
        (material.emissive_texture, Srgb, TEXTURE_EMISSIVE),
        (material.specular_texture, Linear, TEXTURE_SPECULAR),
        (material.specular_color_texture, Srgb, TEXTURE_SPECULAR_COLOR),
    ];
    let mut roles = Vec::<Role>::new();
    for (texture, encoding, flags) in all {
        let Some(texture) = texture else { continue };
        match roles.iter_mut().find(|role| role.texture == texture && role.encoding == encoding) {
            Some(role) => role.flags |= flags,
            None => roles.push(Role { texture, encoding, flags }),
        }
    }
    roles
}

impl Atlas {
    /// The blocks of a material, with each factor clamped to its range. They can lie anywhere in
    /// the pool, and hold for as long as its images stay.
    pub fn encode(&mut self, material: &Material<ImageId>) -> Result<Vec<Block>, MaterialError> {
        validate(material)?;
        self.prepare(std::slice::from_ref(material))?;
        let roles = roles(material);
        let mut record = factors(material);
        record.flags |= roles.len() as u32;
        let first_level = MATERIAL_BLOCKS + roles.len() as u32 * TEXTURE_BLOCKS;
        let (mut textures, mut levels) = (Vec::<Block>::new(), Vec::new());
        for role in &roles {
            let stored = self.stored(role.texture.image)?;
            let chain = &stored.chains[&role.encoding];
            let mut alpha_scales = Vec::new();
            if role.encoding == Encoding::SrgbWithOpacity {
                alpha_scales = match material.alpha.cutoff() {
                    Some(cutoff) => chain.coverage.alpha_scales(cutoff / record.alpha),
                    None => vec![1.0; 1 + chain.levels.len()],
                };
                let last_level = alpha_scales.len() as u32 - 1;
                record.flags |= MATERIAL_ALPHA_TEXTURED | last_level << MATERIAL_ALPHA_LEVEL_SHIFT;
            }
            let texture = texture_record(role, &stored.source, first_level + levels.len() as u32);
            textures.extend(cast::<_, [Block; TEXTURE_BLOCKS as usize]>(texture));
            let tiles: Vec<_> = [&stored.tiles].into_iter().chain(&chain.levels).collect();
            levels.extend(level_records(&tiles, &alpha_scales).into_iter().map(cast::<_, Block>));
        }
        Ok([&cast::<_, [Block; MATERIAL_BLOCKS as usize]>(record)[..], &textures, &levels].concat())
    }
}

fn uses_alpha<I>(material: &Material<I>) -> bool {
    material.alpha == Alpha::Blend || material.alpha.cutoff().is_some()
}

fn validate(material: &Material<ImageId>) -> Result<(), MaterialError> {
    let Material { base_color, emissive, specular_color, .. } = *material;
    let scalars = [
        material.metalness,
        material.roughness,
        material.normal_scale,
        material.occlusion_strength,
        material.specular,
        material.ior,
        material.transmission,
        material.reflectivity,
        material.pattern_scale,
    ];
    let finite = (base_color.is_finite() && emissive.is_finite() && specular_color.is_finite())
        && scalars.iter().all(|scalar| scalar.is_finite())
        && material.textures().all(|texture| texture.transform.is_finite());
    match material.textures().find(|texture| texture.uv_set > 1) {
        Some(texture) => Err(MaterialError::UvSet(texture.uv_set)),
        None if finite => Ok(()),
        None => Err(MaterialError::NotFinite),
    }
}

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

fn factors(material: &Material<ImageId>) -> MaterialRecord {
    let unit = |value: f32| value.clamp(0.0, 1.0);
    // glTF lets an index of 0 stand for infinity, and both reflect everything.
    let ior = material.ior.max(0.0);
    MaterialRecord {
        flags: flag(material.unlit, MATERIAL_UNLIT)
            | flag(material.alpha == Alpha::Blend, MATERIAL_BLENDS)
            | flag(material.metallic_roughness_texture.is_some(), MATERIAL_METALNESS_TEXTURED),
        alpha: if uses_alpha(material) { unit(material.base_color.w) } else { 1.0 },
        // The GPU need not honour infinity or subnormal numbers.
        cutoff: material.alpha.cutoff().map_or(0.0, |at| at.clamp(f32::MIN_POSITIVE, f32::MAX)),
        transmission: unit(material.transmission),
        base_color: material.base_color.truncate().map(unit),
        metalness: unit(material.metalness),
        emissive: material.emissive.max(Vec3::ZERO),
        roughness: unit(material.roughness),
        f0: material.specular_color.max(Vec3::ZERO) * ((ior - 1.0) / (ior + 1.0)).powi(2),
        specular: unit(material.specular),
        reflectivity: unit(material.reflectivity),
        normal_scale: material.normal_scale,
        occlusion_strength: unit(material.occlusion_strength),
        pattern_scale: material.pattern_scale.abs(),
    }
}

fn texture_record(role: &Role, image: &Image, levels: u32) -> TextureRecord {
    let Texture { sampler, uv_set, transform, .. } = role.texture;
    let [wrap_u, wrap_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::Clamp => TEXTURE_CLAMP_U,
        Wrap::Mirror => TEXTURE_CLAMP_U | TEXTURE_MIRROR_U,
    });
    TextureRecord {
        u_axis: transform.matrix2.x_axis,
        v_axis: transform.matrix2.y_axis,
        offset: transform.translation,
        size: image.width | image.height << 16,
        flags: role.flags
            | flag(role.encoding != Encoding::Linear, TEXTURE_SRGB)
            | flag(uv_set == 1, TEXTURE_SECOND_UV)
            | flag(sampler.nearest, TEXTURE_NEAREST)
            | wrap_u
            | wrap_v << 1
            | levels << TEXTURE_LEVELS_SHIFT,
    }
}

/// A record for each level, then one for each tile of the levels that have several.
fn level_records(levels: &[&Vec<Tile>], alpha_scales: &[f32]) -> Vec<LevelRecord> {
    let (mut records, mut tile_records) = (Vec::new(), Vec::new());
    for (level, tiles) in levels.iter().enumerate() {
        let alpha_scale = alpha_scales.get(level).copied().unwrap_or(1.0);
        let record = |tile: &Tile| LevelRecord {
            origin: tile.corner.truncate().as_vec2() + 1.0,
            layer: tile.corner.z,
            alpha_scale,
        };
        if let [tile] = &tiles[..] {
            records.push(record(tile));
        } else {
            let layer = (levels.len() - level + tile_records.len()) as u32;
            records.push(LevelRecord { origin: Vec2::ZERO, layer, alpha_scale });
            tile_records.extend(tiles.iter().map(record));
        }
    }
    [records, tile_records].concat()
}
