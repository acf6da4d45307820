//! Where the picture is taken from.

use driftengine_gpu::model::shapes;
use glam::{DVec3, Vec3};

use crate::{
    files,
    folder::{Folder, MIDDLE, SIZE, assert_near, covered},
};

#[test]
fn cameras_come_from_the_file_or_the_command_line() {
    let folder = Folder::new();
    // The distance to a face, and the pixel centres along its side.
    for (options, distance, side) in [
        ("pair.gltf", 4.0, 13),
        ("pair.gltf --camera 1", 6.0, 25),
        ("pair.gltf --fov 60", 4.0, 21),
        ("cube.obj --eye 0,0,9 --ortho 14", 8.0, 7),
        ("cube.obj --eye -5,0,0 --target -1,0,0 --fov 90", 4.0, 13),
        ("cube.obj --eye 0,-5,0 --target 0,0,0 --fov 90", 4.0, 13),
    ] {
        let depth = folder.depth(options);
        assert_near(depth[MIDDLE].0, [distance; 3], 1e-4);
        assert_eq!(covered(&depth), side * side, "{options}");
    }
}

#[test]
fn y_is_up_and_x_is_to_the_right() {
    let depth = Folder::new().depth("cube.obj --eye -2,-2,5 --target -2,-2,0 --ortho 8");
    let drawn: Vec<_> = depth.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0.0).collect();
    assert!(!drawn.is_empty() && drawn.iter().all(|&(x, y, _)| x > MIDDLE.0 && y < MIDDLE.1));
}

#[test]
fn the_default_view_frames_millimetres_and_kilometres_alike() {
    let folder = Folder::new();
    let [small, large] = [1e-3, 1e4].map(|side| {
        folder.write("part.stl", files::stl(&shapes::cuboid(Vec3::splat(side))));
        let depth = folder.depth("part.stl");
        let on_border = |x, y| x == 0 || y == 0 || x == SIZE[0] - 1 || y == SIZE[1] - 1;
        assert!(depth.enumerate_pixels().all(|(x, y, pixel)| pixel[0] == 0.0 || !on_border(x, y)));
        assert!(covered(&depth) * 4 > depth.pixels().len());
        depth[MIDDLE][0] / side
    });
    assert!((small - large).abs() < 1e-3, "{small} and {large}");
}

#[test]
fn a_scan_in_map_coordinates_looks_as_it_does_at_the_origin() {
    let (folder, scan) = (Folder::new(), shapes::torus_knot(120, 12));
    let [home, mapped] =
        [DVec3::ZERO, DVec3::new(-612_345.678, 9_876_543.21, 321.5)].map(|origin| {
            folder.write("scan.ply", files::ply(&scan, origin));
            let least = folder.json("info scan.ply --json")["bounds"]["min"][1].as_f64().unwrap();
            let expected = scan.positions.iter().map(|point| point.y).fold(0.0, f32::min);
            assert!((least - origin.y - f64::from(expected)).abs() < 1e-5);
            let [eye, target] = [origin + DVec3::new(0.3, 0.4, 2.5), origin]
                .map(|at| format!("{},{},{}", at.x, at.y, at.z));
            [format!("--eye {eye} --target {target}"), String::new()]
                .map(|camera| folder.depth(&format!("scan.ply --lod-error 0 {camera}")))
        });
    for (home, mapped) in home.iter().zip(&mapped) {
        // Rounding may carry a pixel centre or two across a silhouette.
        let moved =
            home.pixels().zip(mapped.pixels()).filter(|(a, b)| (a[0] - b[0]).abs() > 2e-3).count();
        assert!(covered(home) > 400 && moved <= 2, "{moved} of {} pixels differ", covered(home));
    }
}
