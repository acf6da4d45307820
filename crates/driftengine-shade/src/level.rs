//! How brightly a scene is lit, and how far its lights matter.

use driftengine_model::{Bounds, LightKind};
use driftengine_scene::SceneLight;

/// With up to this many lights, those with no range reach everywhere.
pub const MOST_UNBOUNDED: usize = 48;
/// The share of the scene's light level that [`bound_ranges`] may take from any point.
pub const NEGLIGIBLE_SHARE: f32 = 0.002;

/// Roughly the irradiance that `lights` give the middle of `bounds`, with no shadows.
///
/// A lamp counts as at least a quarter of the diagonal away, since one that sits in the middle
/// lights surfaces that are elsewhere. A spot that misses the middle counts as spread all round.
pub fn light_level(lights: &[SceneLight], bounds: &Bounds) -> f32 {
    let irradiance = |source: &SceneLight| {
        let (offset, intensity) =
            (bounds.center() - source.position, f64::from(source.brightness()));
        let share = match source.light.kind {
            LightKind::Directional => return intensity,
            LightKind::Spot { outer, .. }
                if offset.normalize_or_zero().as_vec3().dot(source.direction) < outer.cos() =>
            {
                f64::from(1.0 - outer.cos()) / 2.0
            }
            _ => 1.0,
        };
        let distance = offset.length().max(bounds.size().length() / 4.0).max(1e-6);
        let reach = source.light.range.map_or(0.0, |range| offset.length() / f64::from(range));
        intensity * share * (1.0 - reach.powi(4)).max(0.0) / (distance * distance)
    };
    lights.iter().map(irradiance).sum::<f64>().min(f32::MAX.into()) as f32
}

/// Among more than [`MOST_UNBOUNDED`] lights, gives a range to the lamps that have none, so that
/// they can be culled. No point loses more than [`NEGLIGIBLE_SHARE`] of the irradiance `level`.
pub fn bound_ranges(lights: &mut [SceneLight], level: impl FnOnce(&[SceneLight]) -> f32) {
    let unbounded = |source: &SceneLight| {
        source.light.range.is_none() && source.light.kind != LightKind::Directional
    };
    let count = lights.iter().filter(|source| unbounded(source)).count();
    if lights.len() <= MOST_UNBOUNDED || count == 0 {
        return;
    }
    // A range takes the most at its very end, where that is intensity / range².
    let allowed = NEGLIGIBLE_SHARE * level(lights) / count as f32;
    for source in lights.iter_mut().filter(|source| unbounded(source)) {
        let range = (source.brightness() / allowed).sqrt();
        source.light.range = range.is_normal().then_some(range);
    }
}

#[cfg(test)]
mod tests {
    use driftengine_model::Light;
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::punctual::punctual_lights;

    fn lamp(x: f64, intensity: f32) -> SceneLight {
        let light = Light::new(LightKind::Point, intensity);
        SceneLight { light, position: DVec3::X * x, direction: Vec3::NEG_Y }
    }

    #[test]
    fn a_lamp_in_the_middle_counts_as_a_quarter_of_the_diagonal_away() {
        let bounds = Bounds { min: DVec3::Y * -4.0, max: DVec3::Y * 4.0 };
        let levels = [0.0, 1.0, 10.0].map(|x| light_level(&[lamp(x, 100.0)], &bounds));
        assert_eq!(levels, [25.0, 25.0, 1.0]);
    }

    #[test]
    fn only_many_lamps_get_ranges_and_they_lose_next_to_nothing() {
        let endless: Vec<_> = (0..1000).map(|at| lamp(f64::from(at % 3), 0.001)).collect();
        let mut bounded = endless.clone();
        bound_ranges(&mut bounded[..MOST_UNBOUNDED], |_| 5.0);
        assert!(bounded.iter().all(|source| source.light.range.is_none()));
        bound_ranges(&mut bounded, |_| 5.0);
        assert!(bounded.iter().all(|source| source.light.range.is_some_and(|range| range < 10.1)));
        for height in 1..30 {
            let [all, kept] = [&endless, &bounded].map(|lights| {
                let records = punctual_lights(lights, DVec3::Y * f64::from(height), &[]).unwrap();
                records.iter().map(|light| light.incoming(Vec3::ZERO).irradiance.x).sum::<f32>()
            });
            assert!(all - kept <= 5.0 * NEGLIGIBLE_SHARE, "{all} and {kept} at {height}");
        }
    }
}
