//! Each promise of the API, on a scene small enough to work out.

use driftengine_occlusion::{
    Aabb,
    DepthConvention::{Conventional, Reversed},
    Frame, MAX_SIDE, OccluderMesh, OcclusionBuffer, OcclusionError, Sides,
};
use glam::{Mat4, UVec2, Vec3, camera::rh::proj::directx, uvec2, vec3};

use crate::{
    scalar::corner,
    scenes::{CUBE, sheet},
};

const SIZE: UVec2 = uvec2(101, 67);
const WORLD: Mat4 = Mat4::IDENTITY;
const WALL: Aabb = Aabb::new(vec3(-50.0, -50.0, -11.0), vec3(50.0, 50.0, -10.0));

/// At distance d, the frame runs from -d to d. The near plane is at 1.
fn lens() -> Mat4 {
    directx::perspective_infinite_reverse(std::f32::consts::FRAC_PI_2, 1.0, 1.0)
}

fn cube(x: f32, y: f32, z: f32, radius: f32) -> Aabb {
    Aabb::new(vec3(x, y, z) - radius, vec3(x, y, z) + radius)
}

fn drawn(
    size: UVec2,
    add: impl FnOnce(&mut Frame) -> Result<(), OcclusionError>,
) -> OcclusionBuffer {
    let mut buffer = OcclusionBuffer::new(size).unwrap();
    let mut frame = buffer.begin(lens(), Reversed).unwrap();
    add(&mut frame).unwrap();
    frame.finish();
    buffer
}

fn walled(size: UVec2) -> OcclusionBuffer {
    drawn(size, |frame| frame.add_box(WORLD, WALL))
}

fn as_box_and_mesh(bounds: Aabb) -> [OcclusionBuffer; 2] {
    let corners: Vec<_> = (0..8).map(|index| corner(bounds, index)).collect();
    let mesh = OccluderMesh::new(&corners, &CUBE, Sides::Front).unwrap();
    [drawn(SIZE, |it| it.add_box(WORLD, bounds)), drawn(SIZE, |it| it.add_mesh(WORLD, &mesh))]
}

#[test]
fn only_proven_occlusion_hides() {
    let (buffer, behind) = (walled(SIZE), cube(0.0, 0.0, -20.0, 1.0));
    assert!(buffer.hides(WORLD, behind));
    for (why, bounds) in [
        ("in front", cube(0.0, 0.0, -5.0, 1.0)),
        ("touching the surface", cube(0.0, 0.0, -11.0, 1.0)),
        ("across the near plane", Aabb::new(behind.min, vec3(0.1, 0.1, -0.5))),
        ("behind the eye", cube(0.0, 0.0, 20.0, 1.0)),
        ("partly off the frame", cube(19.5, 0.0, -20.0, 1.0)),
        ("inverted", Aabb::new(behind.max, behind.min)),
    ] {
        assert!(!buffer.hides(WORLD, bounds), "{why}");
    }
}

#[test]
fn an_empty_buffer_hides_nothing_even_past_the_far_plane() {
    let mut buffer = walled(SIZE);
    buffer.begin(directx::perspective(1.0, 1.0, 1.0, 50.0), Conventional).unwrap().finish();
    assert_eq!(buffer.occluder_count(), 0);
    for bounds in
        [cube(0.0, 0.0, -20.0, 1.0), cube(0.0, 0.0, -99.0, 1.0), cube(0.0, 0.0, -99.0, 9.0)]
    {
        assert!(!buffer.hides(WORLD, bounds));
    }
}

#[test]
fn no_earlier_frame_lingers() {
    let behind = cube(0.0, 0.0, -20.0, 1.0);
    let [mut unfinished, mut refused, mut resized, mut same] = [SIZE; 4].map(walled);
    unfinished.begin(lens(), Reversed).unwrap().add_box(WORLD, WALL).unwrap();
    assert_eq!(refused.begin(Mat4::ZERO, Reversed).err(), Some(OcclusionError::ViewProjection));
    resized.resize(uvec2(7, 5)).unwrap();
    same.resize(SIZE).unwrap();
    assert_eq!(resized.size(), uvec2(7, 5));
    assert!([unfinished, refused, resized, same].iter().all(|it| !it.hides(WORLD, behind)));
}

#[test]
fn odd_sizes_lose_no_row_or_column() {
    for size in [uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(4097, 3), uvec2(1023, 769)] {
        let half_texel = 10.0 / size.as_vec2();
        let wide = Aabb::new(vec3(-19.999, -19.999, -20.0), vec3(19.999, 19.999, -20.0));
        assert!(walled(size).hides(WORLD, wide), "{size}");
        assert!(walled(size).hides(WORLD, cube(19.999, -19.999, -20.0, 0.0)), "{size}");

        // Walls that stop halfway through the last column, and the last row.
        for (right, bottom) in [(10.0 - half_texel.x, -50.0), (50.0, half_texel.y - 10.0)] {
            let short = Aabb::new(WALL.min.with_y(bottom), WALL.max.with_x(right));
            assert!(!drawn(size, |it| it.add_box(WORLD, short)).hides(WORLD, wide), "{size}");
        }
    }
}

#[test]
fn an_occluder_across_the_near_plane_is_clipped() {
    for buffer in as_box_and_mesh(Aabb::new(vec3(0.5, -50.0, -50.0), vec3(0.6, 50.0, 50.0))) {
        assert!(buffer.hides(WORLD, cube(5.0, 0.0, -20.0, 1.0)));
        // The wall meets these rays before the near plane does, so it is not drawn there.
        assert!(!buffer.hides(WORLD, cube(15.0, 0.0, -20.0, 1.0)));
    }
}

#[test]
fn a_solid_hides_neither_itself_nor_anything_from_within() {
    let solid = cube(1.0, 1.0, -10.0, 3.0);
    for buffer in as_box_and_mesh(solid) {
        assert!(buffer.hides(WORLD, cube(1.0, 1.0, -10.0, 1.0)) && !buffer.hides(WORLD, solid));
    }
    for buffer in as_box_and_mesh(cube(0.0, 0.0, 0.0, 5.0)) {
        assert!(!buffer.hides(WORLD, cube(0.0, 0.0, -20.0, 1.0)));
    }
}

#[test]
fn flat_and_mirrored_boxes_occlude() {
    let flat = Aabb::new(WALL.min.with_z(-10.0), WALL.max);
    for (scale, bounds) in [(1.0, flat), (-1.0, flat), (-1.0, WALL)] {
        let buffer = drawn(SIZE, |it| it.add_box(Mat4::from_scale(vec3(scale, 1.0, 1.0)), bounds));
        assert!(buffer.hides(WORLD, cube(0.0, 0.0, -10.5, 0.4)));
    }
}

#[test]
fn long_bounds_close_to_the_camera_are_hidden() {
    let tunnel = Aabb::new(vec3(2.0, -1.0, -500.0), vec3(8.0, 1.0, -12.0));
    assert!(walled(SIZE).hides(WORLD, tunnel));
}

#[test]
fn a_mesh_has_no_cracks_and_keeps_its_holes_and_sides() {
    // Triangles smaller than a texel, each with vertices of its own.
    let (positions, indices) = sheet(80, || 0.0);
    let soup: Vec<_> = indices.iter().map(|&index| positions[index as usize]).collect();
    let all: Vec<_> = (0..soup.len() as u32).collect();
    let middle = (40 * 80 + 40) * 6;
    let holed = [&all[..middle], &all[middle + 3..]].concat();

    let hides = |indices: &[u32], sides, scale: Vec3| {
        let mesh = OccluderMesh::new(&soup, indices, sides).unwrap();
        let model = Mat4::from_translation(Vec3::Z * -10.0) * Mat4::from_scale(scale * 5.0);
        drawn(SIZE, |it| it.add_mesh(model, &mesh)).hides(WORLD, cube(0.0, 0.0, -20.0, 5.0))
    };
    let (mirrored, turned) = (vec3(-1.0, 1.0, 1.0), vec3(-1.0, 1.0, -1.0));
    assert!(hides(&all, Sides::Front, Vec3::ONE) && hides(&all, Sides::Front, mirrored));
    assert!(hides(&all, Sides::Both, turned) && !hides(&all, Sides::Front, turned));
    assert!(!hides(&holed, Sides::Both, Vec3::ONE) && !hides(&[], Sides::Both, Vec3::ONE));
}

#[test]
fn batches_of_any_length_match_single_queries() {
    let (buffer, model) = (walled(SIZE), Mat4::from_translation(Vec3::NEG_Z));
    for count in 0..140 {
        let bounds: Vec<_> =
            (0..count).map(|i| cube(0.0, 0.0, -7.0 * (i % 3 + 1) as f32, 1.0)).collect();
        let mut hidden = vec![true; count];
        buffer.hides_each_under(model, &bounds, &mut hidden).unwrap();
        assert!(hidden.into_iter().eq((0..count).map(|i| i % 3 != 0)), "{count}");
    }
}

#[test]
fn bad_input_is_refused() {
    use OcclusionError::*;
    let mut buffer = drawn(SIZE, |frame| {
        let inverted = Aabb::new(WALL.max, WALL.min);
        assert_eq!(frame.add_box(WORLD, inverted), Err(Bounds(inverted)));
        assert_eq!(frame.add_box(Mat4::NAN, WALL), Err(Model));
        assert_eq!(frame.add_box(lens(), WALL), Err(Model));
        assert_eq!(frame.add_box(WORLD, cube(0.0, 0.0, 0.0, 1e20)), Err(TooFar));
        frame.add_box(WORLD, cube(0.0, 0.0, 20.0, 1.0))?;
        frame.add_box(WORLD, WALL)
    });
    for size in [uvec2(0, 4), uvec2(4, MAX_SIDE + 1)] {
        assert_eq!(buffer.resize(size), Err(Size(size)));
    }
    assert_eq!((buffer.size(), buffer.occluder_count()), (SIZE, 2));

    let mut hidden = [true; 2];
    let result = buffer.hides_each(&[WORLD], &[WALL; 2], &mut hidden);
    assert_eq!((result, hidden), (Err(BatchLength { bounds: 2, other: 1 }), [false; 2]));
    let result = buffer.hides_each_under(WORLD, &[WALL], &mut hidden);
    assert_eq!(result, Err(BatchLength { bounds: 1, other: 2 }));
    assert_eq!(buffer.begin(Mat4::NAN, Reversed).err(), Some(ViewProjection));

    let mesh = |at, indices: &[u32]| OccluderMesh::new(&[Vec3::X, at], indices, Sides::Both).err();
    assert_eq!(mesh(Vec3::NAN, &[]), Some(Position(1)));
    assert_eq!(mesh(Vec3::Y, &[0, 1]), Some(IndexCount(2)));
    assert_eq!(mesh(Vec3::Y, &[0, 1, 2]), Some(Index { index: 2, positions: 2 }));
}
