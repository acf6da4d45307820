use driftengine_depth::Pyramid;
use glam::{UVec2, uvec2};
use proptest::prelude::*;

/// A size, and a rectangle within it.
fn rectangle() -> impl Strategy<Value = (UVec2, UVec2, UVec2)> {
    let axis = || (1..140u32).prop_flat_map(|side| (Just(side), 0..side, 0..side));
    (axis(), axis()).prop_map(|(x, y)| {
        let (a, b) = (uvec2(x.1, y.1), uvec2(x.2, y.2));
        (uvec2(x.0, y.0), a.min(b), a.max(b))
    })
}

fn image(size: UVec2, mut depth: impl FnMut(UVec2) -> f32) -> Vec<f32> {
    (0..size.element_product()).map(|index| depth(uvec2(index % size.x, index / size.x))).collect()
}

fn is_within(pixel: UVec2, low: UVec2, high: UVec2) -> bool {
    pixel.clamp(low, high) == pixel
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn a_texel_is_the_farthest_pixel_under_it((size, ..) in rectangle(), seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let depth = image(size, |_| random.f32());
        let pyramid = Pyramid::build(&depth, size);
        for level in 1..=pyramid.header().levels {
            let (level_size, texels) = pyramid.level(level).unwrap();
            let mut expected = vec![f32::INFINITY; texels.len()];
            for (index, &depth) in (0..).zip(&depth) {
                let texel = (uvec2(index % size.x, index / size.x) >> level).min(level_size - 1);
                let farthest = &mut expected[(texel.y * level_size.x + texel.x) as usize];
                *farthest = farthest.min(depth);
            }
            prop_assert_eq!(texels, expected);
        }
    }

    #[test]
    fn what_shows_through_one_pixel_is_never_hidden((size, low, high) in rectangle(), seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let inside = uvec2(random.u32(low.x..=high.x), random.u32(low.y..=high.y));
        for hole in [inside, low, high, uvec2(low.x, high.y), uvec2(high.x, low.y)] {
            let depth = image(size, |pixel| if pixel == hole { 0.25 } else { 0.75 });
            let pyramid = Pyramid::build(&depth, size);
            prop_assert!(!pyramid.hides(low, high, 0.5));
            prop_assert!(!pyramid.hides(low, high, 0.25), "an equal depth is visible");
            prop_assert!(pyramid.hides(low, high, 0.25f32.next_down()));
        }
    }

    #[test]
    fn a_wall_with_some_margin_hides_a_rectangle((size, low, high) in rectangle()) {
        // A texel is at most 2/3 of the rectangle's longer side, and the last is under twice that.
        let margin = UVec2::splat(((high - low).max_element() * 4 / 3).max(2));
        let on_wall = |pixel| is_within(pixel, low.saturating_sub(margin), high + margin);
        let depth = image(size, |pixel| if on_wall(pixel) { 0.75 } else { 0.0 });
        prop_assert!(Pyramid::build(&depth, size).hides(low, high, 0.5));
    }
}

#[test]
fn the_finest_level_that_fits_is_read() {
    let size = uvec2(32, 1);
    let pyramid = Pyramid::build(&image(size, |pixel| if pixel.x < 10 { 1.0 } else { 0.0 }), size);
    assert!(pyramid.hides(uvec2(2, 0), uvec2(9, 0), 0.5), "four texels of level 1");
    assert!(!pyramid.hides(uvec2(1, 0), uvec2(9, 0), 0.5), "level 2 reaches past the wall");
}

#[test]
fn doubt_means_visible() {
    let size = uvec2(5, 3);
    let (wall, cleared) = (Pyramid::build(&[1.0; 15], size), Pyramid::build(&[0.0; 15], size));
    assert!(wall.hides(UVec2::ZERO, UVec2::MAX, 0.5));
    assert!(!wall.hides(UVec2::ZERO, size, f32::NAN));
    assert!(!wall.hides(UVec2::ONE, UVec2::ZERO, 0.5));
    for nearest in [-1.0, 0.0, 0.5] {
        assert!(!cleared.hides(UVec2::ZERO, size, nearest));
    }
}

#[test]
#[should_panic(expected = "the pixels of a [2, 2] source")]
fn a_source_of_the_wrong_length_is_refused() {
    Pyramid::build(&[0.0; 3], uvec2(2, 2));
}
