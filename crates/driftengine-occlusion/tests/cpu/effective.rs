//! It hides nearly all that could be hidden.

use driftengine_occlusion::{Aabb, OcclusionBuffer};
use glam::{DMat4, Mat4, UVec2, dvec4, uvec2};

use crate::{
    scalar::{self, Scalar, screen_from_world, screen_range},
    town::{SIZE, Town, VIEWS, camera},
};

const PICTURE: UVec2 = uvec2(1920, 1080);

/// The index and exact depth of each pixel whose centre a box covers. `None` if it is out of view.
fn fragments(view: DMat4, model: Mat4, bounds: Aabb) -> Option<impl Iterator<Item = (usize, f64)>> {
    let matrix = view * model.as_dmat4();
    let (low, high) = screen_range(matrix, bounds, PICTURE)?;
    let inverse = matrix.inverse();
    let pixels = (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| (x, y)));
    Some(pixels.filter_map(move |(x, y)| {
        // With an infinite far plane, depth 0 is the ray's direction, and depth is 1 / (1 + t).
        let far = inverse * dvec4(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0, 1.0);
        let near = far + inverse.z_axis;
        let (origin, step) = (near.truncate() / near.w, near.w / far.truncate());
        let (a, b) =
            ((bounds.min.as_dvec3() - origin) * step, (bounds.max.as_dvec3() - origin) * step);
        let (enter, leave) = (a.min(b).max_element(), a.max(b).min_element());
        (0.0 <= enter && enter <= leave)
            .then(|| ((y * PICTURE.x + x) as usize, 1.0 / (1.0 + enter)))
    }))
}

/// The yardstick is an occlusion query: an object in view is culled if none of its pixels passes.
#[test]
fn the_town_loses_nine_tenths_of_what_a_full_depth_buffer_culls() {
    let town = Town::generate();
    let mut buffer = OcclusionBuffer::new(SIZE).unwrap();
    let mut hidden = vec![false; town.models.len()];
    for (name, eye, target) in VIEWS {
        town.draw(&mut buffer, camera(eye, target));
        buffer.hides_each(&town.models, &town.bounds, &mut hidden).unwrap();

        let view = screen_from_world(camera(eye, target), PICTURE);
        let mut depths = vec![0.0; PICTURE.element_product() as usize];
        for &(model, bounds) in &town.buildings {
            for (pixel, depth) in fragments(view, model, bounds).into_iter().flatten() {
                depths[pixel] = depth.max(depths[pixel]);
            }
        }
        let (mut in_view, mut possible, mut culled) = (0, 0, 0);
        for ((&model, &bounds), &hidden) in town.models.iter().zip(&town.bounds).zip(&hidden) {
            let pixels = fragments(view, model, bounds);
            in_view += u32::from(pixels.is_some());
            let is_buried = pixels.is_some_and(|mut it| it.all(|(at, depth)| depth < depths[at]));
            assert!(is_buried || !hidden, "{name}: the object under {model} shows");
            possible += u32::from(is_buried);
            culled += u32::from(hidden);
        }
        println!("{name}: {in_view} in view, {possible} buried, {culled} culled");
        assert!(possible > 10_000 && culled * 10 >= possible * 9, "{name}: {culled} of {possible}");
    }
}

#[test]
fn it_agrees_with_the_scalar_version() {
    let town = Town::generate();
    let mut buffer = OcclusionBuffer::new(SIZE).unwrap();
    for (name, eye, target) in VIEWS {
        let camera = camera(eye, target);
        town.draw(&mut buffer, camera);

        // The margin for rounding gives up a few texels that an edge all but touches.
        let expected = scalar::draw(camera, SIZE, &town.buildings);
        let pairs = buffer.rows().flatten().zip(&expected);
        let differing = pairs.filter(|&(a, b)| (a - b).abs() > b * 1e-3).count();
        assert!(differing < expected.len() / 1000, "{name}: {differing} texels differ");

        let reference = Scalar::new(camera, SIZE, &town.buildings);
        let (mut theirs, mut both) = (0, 0);
        for (model, &bounds) in town.models.iter().zip(&town.bounds) {
            if reference.hides(model, bounds) {
                theirs += 1;
                both += u32::from(buffer.hides(*model, bounds));
            }
        }
        println!("{name}: the scalar version culls {theirs}, {both} of them in common");
        assert!(theirs > 10_000 && both * 1000 >= theirs * 995, "{name}: {both} of {theirs}");
    }
}
