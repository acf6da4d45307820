//! MTL's materials as metallic-roughness ones.

use std::collections::{BTreeMap, HashMap};

use driftengine_model::{Alpha, Image, Material, Texture};
use glam::Vec3;

use super::map::Map;
use super::mtl::{Entry, Name, Role};
use crate::companion::Source;
use crate::context::Context;
use crate::images::{Channel, Images, Plane, Recipe};

/// The material of each name. Those with no entry are `plain`.
pub(super) fn materials(
    names: &[Name],
    entries: &HashMap<Name, Entry>,
    plain: Material,
    images: &mut Images,
    context: &mut Context,
) -> Vec<Material> {
    let used = names.iter().filter_map(|name| entries.get(name));
    let requests = used.flat_map(|entry| entry.maps.values().map(move |map| (entry, map)));
    let request = |(entry, map): (&Entry, &Map)| {
        let beside_library = context.finder.search_in(&entry.folder, &map.file);
        let path = beside_library.or_else(|_| context.finder.search(&map.file));
        (format!("`{}`", map.file), path.map(Source::File))
    };
    let mut loaded = images.load(requests.map(request).collect(), context).into_iter();
    let convert = |name| {
        let Some(entry) = entries.get(name) else { return plain };
        let maps = entry.maps.iter().zip(loaded.by_ref());
        let maps = maps.filter_map(|((&role, map), image)| Some((role, (map, image?)))).collect();
        Converter { entry, maps, images, context }.material(plain)
    };
    names.iter().map(convert).collect()
}

struct Converter<'a, 'b> {
    entry: &'a Entry,
    /// Those whose image was read.
    maps: BTreeMap<Role, (&'a Map, usize)>,
    images: &'a mut Images,
    context: &'a mut Context<'b>,
}

impl Converter<'_, '_> {
    fn material(mut self, plain: Material) -> Material {
        let entry = self.entry;
        let diffuse = self.color(Role::Diffuse, entry.diffuse, plain.base_color.truncate());
        // `Tr` is 1 - `d`, but MeshLab writes `Tr 1` for opaque, and nobody means invisible.
        let clear = entry.transparency.filter(|&clear| clear < 1.0).unwrap_or(0.0);
        let opacity = entry.opacity.unwrap_or(1.0 - clear);
        let mut material = Material {
            base_color: diffuse.extend(opacity),
            base_color_texture: self.texture(Role::Diffuse),
            alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
            emissive: self.color(Role::Emission, entry.emission, Vec3::ZERO),
            emissive_texture: self.texture(Role::Emission),
            occlusion_texture: self.texture(Role::Occlusion),
            // Exporters write `Ks 0.5` for an ordinary highlight.
            specular: (2.0 * self.color(Role::Specular, entry.specular, Vec3::ONE).max_element())
                .min(1.0),
            specular_color_texture: self.texture(Role::Specular),
            // `Ni 1` is what exporters write for no setting, and it would reflect nothing.
            ior: entry.ior.filter(|&ior| ior > 1.0).unwrap_or(plain.ior).min(10.0),
            ..plain
        };
        if entry.maps.contains_key(&Role::Emission) && material.emissive_texture.is_none() {
            material.emissive = Vec3::ZERO;
        }
        self.set_finish(&mut material);
        self.set_normals(&mut material);
        self.set_opacity_map(&mut material);
        material
    }

    /// A map multiplies its colour, but exporters leave that out or black when the map replaces it.
    fn color(&self, role: Role, color: Option<Vec3>, default: Vec3) -> Vec3 {
        let meant = color.filter(|&color| color != Vec3::ZERO);
        match (self.maps.contains_key(&role), self.entry.maps.contains_key(&role)) {
            (true, _) => meant.unwrap_or(Vec3::ONE),
            (false, true) => meant.unwrap_or(default),
            (false, false) => color.unwrap_or(default),
        }
    }

    /// Roughness and metalness. A map replaces its factor.
    fn set_finish(&mut self, material: &mut Material) {
        let entry = self.entry;
        let from_exponent = entry.exponent.map(|exponent| match entry.from_blender {
            true => 1.0 - (exponent / 1000.0).min(1.0).sqrt(),
            false => roughness_of_exponent(exponent),
        });
        material.roughness = entry.roughness.or(from_exponent).unwrap_or(material.roughness);
        material.metalness = entry.metalness.unwrap_or(material.metalness);

        let highest = entry.exponent.unwrap_or(1000.0);
        let exponents = self.plane(Role::Exponent).filter(|_| entry.roughness.is_none());
        let exponents = exponents.map(|plane| plane.map(|at| roughness_of_exponent(at * highest)));
        let roughness = self.plane(Role::Roughness).or(exponents);
        let metalness = self.plane(Role::Metalness);
        let (has_roughness, has_metalness) = (roughness.is_some(), metalness.is_some());
        if has_roughness || has_metalness {
            let roles = [Role::Roughness, Role::Metalness, Role::Exponent];
            let texture = self.make(&roles, Recipe::metallic_roughness(metalness, roughness));
            material.metallic_roughness_texture = texture;
            if texture.is_some() && has_roughness {
                material.roughness = 1.0;
            }
            if texture.is_some() && has_metalness {
                material.metalness = 1.0;
            }
        }
    }

    /// `bump` is meant for heights, but as often holds normals.
    fn set_normals(&mut self, material: &mut Material) {
        let role = if self.maps.contains_key(&Role::Normal) { Role::Normal } else { Role::Bump };
        let Some(&(map, image)) = self.maps.get(&role) else { return };
        material.normal_scale = map.bump_scale;
        material.normal_texture = match self.plane(role) {
            Some(heights) if role == Role::Bump && !holds_normals(&self.images[image]) => {
                self.make(&[role], Recipe::Normals(heights))
            }
            _ => self.texture(role),
        };
    }

    /// Moves `map_d` into the alpha of the base colour.
    fn set_opacity_map(&mut self, material: &mut Material) {
        let Some(&(map, image)) = self.maps.get(&Role::Opacity) else { return };
        let color = material.base_color_texture.map(|texture| texture.image);
        let texels = self.images[image].texels();
        // A colour image that serves as its own mask means its alpha, even if it has none.
        let has_alpha = color == Some(image) || texels.iter().any(|texel| texel[3] < 255);
        let channel = map.channel.unwrap_or(if has_alpha { Channel::Alpha } else { Channel::Grey });
        let count = |range: std::ops::Range<u8>| {
            texels.iter().filter(|&&texel| range.contains(&channel.of(texel))).count()
        };
        if material.alpha == Alpha::Opaque && count(0..255) > 0 {
            // A cut-out is partly clear only along its edges.
            let is_cut_out = count(32..224) <= count(0..32).min(texels.len() / 4);
            material.alpha =
                if is_cut_out && count(0..32) > 0 { Alpha::Mask(0.5) } else { Alpha::Blend };
        }
        if (color, channel) != (Some(image), Channel::Alpha) {
            let [red, green, blue] = [Channel::Red, Channel::Green, Channel::Blue]
                .map(|channel| color.map(|color| Plane::new(color, channel)));
            let recipe = Recipe::Pack([red, green, blue, Some(Plane::new(image, channel))]);
            let packed = self.make(&[Role::Diffuse, Role::Opacity], recipe);
            material.base_color_texture = packed.or(material.base_color_texture);
        }
    }

    fn texture(&self, role: Role) -> Option<Texture> {
        self.maps.get(&role).map(|&(map, image)| map.texture(image))
    }

    fn plane(&self, role: Role) -> Option<Plane> {
        let &(map, image) = self.maps.get(&role)?;
        Some(Plane::new(image, map.channel.unwrap_or(Channel::Grey)))
    }

    /// A new image, placed like the first of these maps that there is.
    fn make(&mut self, roles: &[Role], recipe: Recipe) -> Option<Texture> {
        let placed = roles.iter().find_map(|&role| self.texture(role))?;
        Some(placed.with_image(self.images.make(recipe, self.context)?))
    }
}

/// Normals average to the pale blue of a flat surface. Heights are grey, or a copy of the colour.
fn holds_normals(image: &Image) -> bool {
    let texels = image.texels();
    let samples = texels.iter().step_by((texels.len() / 4096) | 1);
    let sum: Vec3 = samples.clone().map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from))).sum();
    let mean = sum / samples.count() as f32;
    mean.z > 1.25 * mean.x.max(mean.y)
}

/// A Blinn-Phong exponent n matches a lobe of width sqrt(2 / (n + 2)), and that width is the square
/// of perceptual roughness.
fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}
