//! Which lights have shadows, and where their maps lie.

use std::cmp::Reverse;

use driftengine_cull::{View, ViewError};
use driftengine_depth::Camera;
use driftengine_lighting::punctual::NO_SHADOW_VIEW;
use driftengine_model::{Bounds, LightKind};
use driftengine_scene::SceneLight;
use glam::{DMat4, DVec3, UVec2, Vec4Swizzles};

use crate::{
    Extent, ShadowError, ShadowSettings,
    cascades::{BAND, cascade, slices},
    layout::{MAX_MAPS, ShadowMap},
    local::{face, faces, fitted, importance},
    settings::LEAST_SIDE,
};

const MOST_SUNS: usize = 4;
/// The most memory that the maps take, unless the settings ask for larger ones.
const USUAL_BYTES: u64 = 128 << 20;

/// A frame's shadow maps.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The size of the buffer that holds them. Zero if there are none.
    pub size: UVec2,
    /// What is drawn into each.
    pub views: Vec<View>,
    /// Each as the lookup reads it.
    pub maps: Vec<ShadowMap>,
    /// For each light, its `shadow_view`: its first map, plus 256 times their number.
    pub light_maps: Vec<u32>,
    /// How many lights that reach the view and should cast shadows got no map.
    pub unshadowed_lights: u32,
}

/// A light that gets `maps` maps of `side` texels.
struct Share {
    light: usize,
    maps: u32,
    side: u32,
    /// The directions of its maps and the tangent of half their angle, unless it is a sun.
    faces: Option<(Vec<DVec3>, f64)>,
}

impl Plan {
    /// The maps for a camera's picture of `picture` pixels, within `limit` bytes.
    pub fn new(
        settings: &ShadowSettings,
        camera: &Camera,
        picture: UVec2,
        lights: &[SceneLight],
        extent: &Extent,
        limit: u64,
    ) -> Result<Self, ShadowError> {
        settings.validate()?;
        let seen = View::new(camera, picture, 1.0)?;
        let aspect = f64::from(picture.x) / f64::from(picture.y);
        let spheres = slices(settings, camera, aspect, extent).map_err(ViewError::from)?;
        let (mut shares, wanting) =
            shares(settings, camera, &seen, lights, &extent.bounds, spheres.len() as u32);
        let asked = 32 * u64::from(settings.resolution).pow(2);
        let (size, origins) = loop {
            let (size, origins) = pack(&shares);
            let fits = size.as_u64vec2().element_product() * 4 <= limit.min(asked.max(USUAL_BYTES));
            if fits {
                break (size, origins);
            }
            if shares.iter().all(|share| share.side == LEAST_SIDE) {
                shares.pop();
            }
            shares.iter_mut().for_each(|share| share.side = (share.side / 2).max(LEAST_SIDE));
        };

        let light_maps = vec![NO_SHADOW_VIEW; lights.len()];
        let unshadowed_lights = (wanting - shares.len()) as u32;
        let mut plan =
            Self { size, views: Vec::new(), maps: Vec::new(), light_maps, unshadowed_lights };
        let mut unused = &origins[..];
        for Share { light: index, maps, side, faces } in shares {
            let (light, origins) = (&lights[index], unused);
            unused = &unused[maps as usize..];
            let (cameras, band): (Vec<_>, _) = if let Some((directions, tangent)) = faces {
                let view = |direction| face(light, direction, tangent, side, &extent.bounds);
                (directions.into_iter().map(view).collect(), 0.0)
            } else {
                let view =
                    |&sphere| cascade(sphere, light.direction.as_dvec3(), side, &extent.bounds);
                (spheres.iter().map(view).collect(), BAND as f32 * side as f32)
            };
            let view = |from| View::new(from, UVec2::splat(side), settings.lod_error).ok();
            // A map that is too small or too far out to draw costs its light's shadow, not the frame.
            let Some(views) = cameras.iter().map(view).collect::<Option<Vec<_>>>() else {
                plan.unshadowed_lights += 1;
                continue;
            };
            plan.light_maps[index] = plan.views.len() as u32 | maps << 8;
            for ((from, view), &origin) in cameras.iter().zip(views).zip(origins) {
                let screen = view.screen_from_relative.as_dmat4();
                let across = screen.row(0).xyz().reject_from(from.rotation * glam::DVec3::Z);
                let moved = DMat4::from_translation(camera.position - from.position);
                plan.maps.push(ShadowMap {
                    screen_from_relative: (screen * moved).as_mat4(),
                    origin,
                    side: side as f32,
                    texel: across.length_recip() as f32,
                    band,
                    lift: 0.5 + settings.lod_error.max(0.5),
                    pitch: size.x,
                    padding: 0,
                });
                plan.views.push(view.of_light(origin, size.x));
            }
        }
        Ok(plan)
    }
}

/// The lights that get maps, largest maps first, and how many wanted them.
fn shares(
    settings: &ShadowSettings,
    camera: &Camera,
    seen: &View,
    lights: &[SceneLight],
    bounds: &Bounds,
    cascades: u32,
) -> (Vec<Share>, usize) {
    let ranked = |suns: bool| {
        let rank = |(index, light): (usize, &SceneLight)| {
            let casts = light.light.casts_shadows && light.brightness() > 0.0;
            (casts && (light.light.kind == LightKind::Directional) == suns).then_some(())?;
            Some((
                index,
                if suns {
                    light.brightness().into()
                } else {
                    importance(light, camera.position, seen)?
                },
            ))
        };
        let mut ranked: Vec<_> = lights.iter().enumerate().filter_map(rank).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().map(|(index, _)| index)
    };
    let (suns, locals) = (ranked(true), ranked(false));
    let (wanting, sunless) = (suns.len() + locals.len(), suns.len() == 0);
    let suns = suns.take(MOST_SUNS).enumerate().map(|(rank, light)| {
        let side = (settings.resolution >> rank.min(1)).max(LEAST_SIDE);
        Share { light, maps: cascades, side, faces: None }
    });
    let locals = locals.take(settings.local_lights as usize).enumerate().map(|(rank, light)| {
        let usual = settings.local_resolution;
        // From outside the scene, the chief light stands in for the sun.
        let side = if sunless && rank == 0 { settings.resolution.max(usual) } else { usual };
        let (side, faces) = match fitted(&lights[light], bounds, f64::from(side / usual)) {
            Some(face) => (side, face),
            None => (usual, faces(&lights[light])),
        };
        Share { light, maps: faces.0.len() as u32, side, faces: Some(faces) }
    });
    let mut free = MAX_MAPS;
    let fits = |share: &Share| free.checked_sub(share.maps).map(|left| free = left).is_some();
    let mut shares: Vec<_> = suns.chain(locals).filter(fits).collect();
    // By number and not by rank, so that a light keeps its place and its pyramid.
    shares.sort_by_key(|share| (Reverse(share.side), share.light));
    (shares, wanting)
}

/// The buffer's size and each map's origin. A map starts at a multiple of its side, so the
/// buffer's pyramid holds the map's own.
fn pack(shares: &[Share]) -> (UVec2, Vec<UVec2>) {
    let sides =
        || shares.iter().flat_map(|share| std::iter::repeat_n(share.side, share.maps as usize));
    let area: u64 = sides().map(|side| u64::from(side).pow(2)).sum();
    let width = (1 << area.isqrt().max(1).ilog2()).max(sides().next().unwrap_or(0));
    let (mut next, mut size) = (UVec2::ZERO, UVec2::ZERO);
    let place = |side: u32| {
        if next.x + side > width {
            next = UVec2::new(0, size.y);
        }
        let origin = next;
        next.x += side;
        size = UVec2::new(width, size.y.max(origin.y + side));
        origin
    };
    let origins = sides().map(place).collect();
    (size, origins)
}
