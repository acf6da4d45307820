//! What the GPU keeps of a surface, against what its material says.

use driftengine_cull::View;
use driftengine_depth::{Camera, Projection};
use driftengine_model::{Alpha, Image, Material, Mesh, Texture, shapes};
use driftengine_raster::{LargeTriangles, Writes};
use driftengine_testkit::Tier;
use fastrand::Rng;
use glam::{
    Affine2, DAffine3, DVec3, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles, dvec3, ivec2, uvec2, vec2,
};

use crate::{
    case::{Case, side_by_side},
    cases::{model_of, on_screen, pixel_view},
    rig::Rig,
    see_through::{material, noise, with_opacities},
};

/// The cells along a square's side that send its triangles to each rasteriser.
const RASTERISERS: [(u32, LargeTriangles); 3] =
    [(24, LargeTriangles::Tiles), (1, LargeTriangles::Tiles), (1, LargeTriangles::Hardware)];

/// A repeating image's alpha, filtered bilinearly.
fn alpha_at(image: &Image, uv: Vec2) -> f32 {
    let size = uvec2(image.width, image.height).as_ivec2();
    let place = uv * size.as_vec2() - 0.5;
    let weighted = |corner: IVec2| {
        let texel = place.floor().as_ivec2() + corner;
        let at = texel.rem_euclid(size);
        let alpha = f32::from(image.texels()[(at.y * size.x + at.x) as usize][3]) / 255.0;
        alpha * (1.0 - (place - texel.as_vec2()).abs()).element_product()
    };
    [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(weighted).iter().sum()
}

#[test]
fn a_cutout_is_there_where_a_ray_hits_enough_alpha() {
    const CUTOFF: f32 = 0.3;
    const FACTOR: f32 = 0.9;
    const TINT: f32 = 0.8;
    // Attributes and bilinear weights have eight bits.
    const UNSURE: f32 = 0.01;
    let (size, eye, fov_y) = (uvec2(150, 110), dvec3(0.5, 1.5, 1.6), 1.0);
    let camera = Camera::looking_at(eye, DVec3::ZERO, Projection::perspective(fov_y, 0.1));
    let view = View::new(&camera, size, 0.0).unwrap();
    let hit = |index: u32| {
        let pixel = uvec2(index % size.x, index / size.x).as_dvec2();
        let across =
            (2.0 * pixel + 1.0 - size.as_dvec2()) / f64::from(size.y) * (fov_y / 2.0).tan();
        let ray = camera.rotation * dvec3(across.x, -across.y, -1.0);
        (eye - ray * eye.y / ray.y).as_vec3()
    };
    let image = noise(uvec2(7, 5), &mut Rng::with_seed(7));
    let transform = Affine2::from_scale_angle_translation(vec2(0.9, -0.6), 0.4, vec2(0.3, 0.1));
    let uvs = |point: Vec3| [point.xz(), point.zx() * vec2(0.5, 0.75) + 2.0];
    let opacity = |point: Vec3| 0.8 + 0.2 * point.x;

    for (uv_set, (cells, large)) in RASTERISERS.into_iter().flat_map(|way| [(0, way), (1, way)]) {
        let mut mesh = shapes::plane(Vec2::splat(2.0), cells);
        let points = mesh.positions.clone();
        mesh.uvs = [0, 1].map(|set| Some(points.iter().map(|&point| uvs(point)[set]).collect()));
        // One of the two varies and the other does not, so their product is linear too.
        let opacities = |&point: &Vec3| [[opacity(point), 0.8], [0.8, opacity(point)]][uv_set];
        let mesh = with_opacities(mesh, points.iter().map(opacities));
        let texture = Texture { uv_set: uv_set as u8, transform, ..Texture::new(0) };
        let material = Material {
            base_color_texture: Some(texture),
            ..material(Alpha::Mask(CUTOFF), FACTOR, 0.0)
        };
        let mut model = model_of(mesh, material, [DAffine3::IDENTITY]);
        model.images.push(image.clone().into());
        let case = Case::tinted("a floor", vec![view], &[model], &[TINT]);

        for tier in Tier::ALL {
            let name = format!("{tier:?}, {cells} cells, {large:?}, UV set {uv_set}");
            let frame = Rig::new(tier, large, Writes::Ids).draw_whole(&case);
            assert_eq!(
                frame.counters[1].iter().any(|phase| phase.triangles > 0),
                cells == 1,
                "{name}"
            );
            let mut judged = [0; 2];
            for (index, pixel) in (0..).zip(frame.pixels) {
                let point = hit(index);
                let texel = alpha_at(&image, transform.transform_point2(uvs(point)[uv_set]));
                let alpha = texel * FACTOR * TINT * 0.8 * opacity(point);
                let reach = point.abs().max_element();
                if reach > 1.001 {
                    assert_eq!(pixel.depth, 0.0, "{name}: pixel {index} is off the floor");
                } else if reach < 0.999 && (alpha - CUTOFF).abs() > UNSURE {
                    assert_eq!(
                        pixel.depth > 0.0,
                        alpha > CUTOFF,
                        "{name}: {alpha} at pixel {index}"
                    );
                    judged[usize::from(alpha > CUTOFF)] += 1;
                }
            }
            assert!(judged.iter().all(|&count| count > 500), "{name}: {judged:?}");
        }
    }
}

const SIDE: u32 = 48;

/// A square that just covers `SIDE` by `SIDE` pixels of a [`pixel_view`].
fn square(cells: u32) -> Mesh {
    let mut mesh = shapes::plane(Vec2::splat(SIDE as f32), cells);
    let middle = (SIDE - 1) as f32 / 2.0;
    mesh.positions.iter_mut().for_each(|point| *point = on_screen(point.xz() + middle, 0.5));
    mesh
}

/// The share of pixels drawn of a square of each material, all in a column.
fn shares(rig: &Rig, cells: u32, lights: bool, materials: &[Material]) -> Vec<f32> {
    let place = |row: u32| [DAffine3::from_translation(DVec3::NEG_Y * f64::from(row * SIDE))];
    let model = |(row, &material)| model_of(square(cells), material, place(row));
    let models: Vec<_> = (0..).zip(materials).map(model).collect();
    let views = vec![pixel_view(UVec2::splat(SIDE) * uvec2(1, materials.len() as u32))];
    let case =
        Case::tinted("squares", if lights { side_by_side(&views) } else { views }, &models, &[]);
    let pixels = rig.draw_whole(&case).pixels;
    let rows = pixels[(case.views[0].origin.y * case.size.x) as usize..]
        .chunks_exact((SIDE * case.size.x) as usize);
    let drawn = rows.map(|rows| rows.iter().filter(|pixel| pixel.depth > 0.0).count());
    drawn.map(|count| count as f32 / (SIDE * SIDE) as f32).collect()
}

#[test]
fn an_alpha_is_kept_unless_it_is_below_a_positive_cutoff() {
    let (materials, expected): (Vec<_>, Vec<_>) = [
        (1.0, 1.0, 1.0),
        (0.5, 0.5, 1.0),
        (0.3, 0.3, 1.0),
        (0.5, 0.499, 0.0),
        (1.1, 1.0, 0.0),
        (0.0, 0.0, 1.0),
        (-1.0, 0.0, 1.0),
        (f32::NAN, 0.0, 1.0),
    ]
    .into_iter()
    .map(|(cutoff, alpha, share)| (material(Alpha::Mask(cutoff), alpha, 0.0), share))
    .unzip();
    for tier in Tier::ALL {
        for (cells, large) in [(7, LargeTriangles::Tiles), RASTERISERS[1], RASTERISERS[2]] {
            let rig = Rig::new(tier, large, Writes::Ids);
            assert_eq!(
                shares(&rig, cells, false, &materials),
                expected,
                "{tier:?}, {cells}, {large:?}"
            );
        }
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Depths);
        assert_eq!(shares(&rig, 7, true, &materials), expected, "{tier:?}, a light");
    }
}

#[test]
fn a_shadow_covers_the_share_of_texels_that_its_opacity_says() {
    let mut surfaces = Vec::new();
    for share in (0..=20u8).map(|step| f32::from(step) / 20.0) {
        surfaces.extend([
            (material(Alpha::Blend, share, 0.0), share),
            (material(Alpha::Blend, share, 0.4), share * 0.6),
            (material(Alpha::Opaque, 0.2, 1.0 - share), share),
            (material(Alpha::Mask(0.1), 0.2, 1.0 - share), share),
        ]);
    }
    let materials: Vec<_> = surfaces.iter().map(|&(material, _)| material).collect();
    for tier in Tier::ALL {
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Depths);
        for cells in [1, 7] {
            let found = shares(&rig, cells, true, &materials);
            assert_eq!(found.len(), surfaces.len());
            for (found, (material, share)) in found.into_iter().zip(&surfaces) {
                // The dither has sixteen steps.
                assert!((found - share).abs() <= 1.0 / 32.0, "{found} for {share}: {material:?}");
            }
        }
    }
}
