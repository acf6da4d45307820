//! The textures and materials of OBJ and PLY.

use driftengine_import::Imported;
use driftengine_model::{Alpha, Image, Material, Mesh, Wrap};
use glam::{Vec2, Vec3, Vec4};

use crate::picture::{flat, import_folder, png, ramp};

/// Two triangles that share their corners, but not their UVs.
const OBJ: &str = "mtllib A.MTL\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0.25 0\nvt 0.5\n\
    f 1/1 2/2 3/3\nf 1/1 3/-2 2/-1";

fn with_mtl(statements: &str, images: &[(&str, Image)]) -> Imported {
    let library = format!("{statements}\n").replacen('|', "\nnewmtl m\n", 1).replace('|', "\n");
    let images: Vec<_> = images.iter().map(|(name, image)| (*name, png(image))).collect();
    let mut files = vec![("a.obj", OBJ.as_bytes()), ("a.mtl", library.as_bytes())];
    files.extend(images.iter().map(|(name, file)| (*name, &file[..])));
    import_folder(&files)
}

fn material(statements: &str) -> Material {
    with_mtl(statements, &[]).model.materials[0]
}

fn corner_uvs(mesh: &Mesh) -> Vec<[f32; 2]> {
    mesh.indices.iter().map(|&at| mesh.uvs[0].as_ref().unwrap()[at as usize].into()).collect()
}

fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

#[test]
fn uvs_are_flipped_and_split_vertices_only_under_a_texture() {
    let model = with_mtl("|Kd 0 0 0|map_Kd a.png", &[("a.png", ramp())]).model;
    let (a, b, c) = ([0.0, 1.0], [1.0, 0.75], [0.5, 1.0]);
    assert_eq!(corner_uvs(&model.meshes[0].mesh), [a, b, c, a, b, c]);
    assert_eq!(
        (model.materials[0].base_color, &model.images[..]),
        (Vec4::ONE, &[ramp().into()][..])
    );

    let Imported { model, warnings } = with_mtl("|Kd 0 0 0|map_Kd a.png", &[]);
    let mesh = &model.meshes[0].mesh;
    assert_eq!((mesh.positions.len(), &mesh.uvs[0]), (3, &None));
    assert_eq!(model.materials[0].base_color.x, 0.5);
    assert!(matches!(&warnings[..], [warning] if warning.contains("`a.png`")));
}

#[test]
fn a_texture_is_found_however_its_name_was_written() {
    for (written, actual) in [
        ("old  wood 2.png", "old  wood 2.png"),
        ("\"old wood.png\"", "old wood.png"),
        ("Maps\\\\WOOD.PNG", "maps/Wood.png"),
        ("C:\\Users\\me\\maps\\wood.png", "maps/wood.png"),
        ("\\\\server.invalid\\art\\maps\\wood.png", "maps/wood.png"),
        ("file:///C:/art/wood.png", "wood.png"),
        ("../../elsewhere/wood.png", "wood.png"),
        ("wood.jpg", "Textures/wood.jpg"),
        ("-s 2 2 -mm 0 1 -blendu off 1.png -bm 3", "1.png"),
    ] {
        let imported = with_mtl(&format!("|map_Kd {written}"), &[(actual, ramp())]);
        assert_eq!(
            (imported.model.images, imported.warnings),
            (vec![ramp().into()], vec![]),
            "{written}"
        );
    }
}

#[test]
fn options_place_a_texture_with_v_upwards() {
    let model =
        with_mtl("|map_Kd -o 0.5 0.25 -s 2 3 1 -clamp on a.png", &[("a.png", ramp())]).model;
    let texture = model.materials[0].base_color_texture.unwrap();
    assert_eq!(texture.sampler.wrap, [Wrap::Clamp; 2]);
    // The file's (1, 0.25) becomes (2.5, 1), and both are flipped.
    assert_eq!(texture.transform.transform_point2(Vec2::new(1.0, 0.75)), Vec2::new(2.5, 0.0));
}

#[test]
fn factors_mean_what_their_exporters_meant() {
    for (statements, opacity) in [("|Tr 1", 1.0), ("|Tr 0.25", 0.75), ("|d 0.5|Tr 0.9", 0.5)] {
        let material = material(statements);
        assert_eq!(
            (material.base_color.w, material.alpha == Alpha::Blend),
            (opacity, opacity < 1.0)
        );
    }
    assert_eq!(material("# Blender 4.2 MTL File|Ns 250").roughness, 0.5);
    assert_eq!((material("|Ni 1").ior, material("|Ni 1.33").ior), (1.5, 1.33));
    assert_eq!((material("|Ks 0 0 0").specular, material("|Ks 0.5").specular), (0.0, 1.0));
    assert_eq!(material("|Ke 1 1 1|map_Ke gone.png").emissive, Vec3::ZERO);
}

#[test]
fn a_bad_line_costs_only_itself() {
    let Imported { model, warnings } = with_mtl("|Ns high|Kd 1 0 0|Ke ?|disp a.png", &[]);
    assert_eq!(model.materials[0].base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert_eq!(warnings[0], "`disp` maps are left out");
    assert!(warnings.len() == 2 && warnings[1].starts_with("A.MTL: line 3: expected a number"));
}

#[test]
fn an_opacity_map_joins_the_colour() {
    let holes = Image::from_fn(8, 2, |x, _| grey(if x < 3 { 0 } else { 255 }));
    let files = [("a.png", ramp()), ("holes.png", holes), ("mist.png", flat(grey(128)))];
    let model = with_mtl("|map_Kd a.png|map_d holes.png", &files).model;
    let expected = |x, y| [x as u8 / 2 * 60, y as u8 * 200, 7, if x < 3 { 0 } else { 255 }];
    assert_eq!(model.images, [Image::from_fn(8, 2, expected).into()]);
    for (statements, alpha) in [
        ("|map_Kd a.png", Alpha::Opaque),
        ("|map_d holes.png", Alpha::Mask(0.5)),
        ("|map_d mist.png", Alpha::Blend),
        ("|map_Kd a.png|map_d a.png", Alpha::Blend),
        ("|map_Kd mist.png|map_d mist.png", Alpha::Opaque),
    ] {
        assert_eq!(with_mtl(statements, &files).model.materials[0].alpha, alpha, "{statements}");
    }
}

#[test]
fn roughness_and_metalness_maps_are_packed() {
    let files = [("r.png", flat(grey(51))), ("m.png", flat([0, 0, 200, 255]))];
    for (statements, texel, metalness) in [
        ("|Pr 0.5|map_Pr r.png|map_Pm -imfchan b m.png", [255, 51, 200, 255], 1.0),
        ("# Blender|map_Ns r.png", [255, 51, 255, 255], 0.0),
        // An exponent of 30 is a roughness of a half.
        ("|Ns 150|map_Ns r.png", [255, 128, 255, 255], 0.0),
    ] {
        let model = with_mtl(statements, &files).model;
        assert_eq!(model.images[0].texels(), flat(texel).texels(), "{statements}");
        assert_eq!((model.materials[0].roughness, model.materials[0].metalness), (1.0, metalness));
    }
}

#[test]
fn a_bump_map_holds_normals_or_heights() {
    let normals = flat([120, 130, 255, 255]);
    let model = with_mtl("|map_Bump -bm 0.5 n.png", &[("n.png", normals.clone())]).model;
    assert_eq!((model.materials[0].normal_scale, model.images), (0.5, vec![normals.into()]));

    let slope = Image::from_fn(256, 4, |x, y| grey((x % 4 * 30 + y * 30) as u8));
    let model = with_mtl("|bump h.png", &[("h.png", slope)]).model;
    // It rises to the right and down the image, so the normal leans left and up.
    let [x, y, z, _] = model.images[0].texels()[257].map(|byte| f32::from(byte) / 127.5 - 1.0);
    let expected = Vec3::new(-30.0, 30.0, 255.0).normalize();
    assert!(Vec3::new(x, y, z).abs_diff_eq(expected, 1.0 / 255.0));
}

const PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile first map.png\n\
    comment TextureFile second.png\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n";

#[test]
fn ply_takes_uvs_from_its_vertices() {
    let file = format!(
        "{PLY}property float s\nproperty float t\nelement face 1\n\
        property list uchar int vertex_indices\nend_header\n\
        0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 0.75\n1 1 0 1 1\n3 0 1 2"
    );
    let imported = import_folder(&[("a.ply", file.as_bytes()), ("first map.png", &png(&ramp()))]);
    assert_eq!(corner_uvs(&imported.model.meshes[0].mesh), [[0.0, 1.0], [1.0, 1.0], [0.0, 0.25]]);
    assert_eq!((imported.model.images, imported.warnings), (vec![ramp().into()], vec![]));
}

#[test]
fn ply_takes_uvs_and_textures_from_its_faces() {
    let count = 20_000;
    let faces = "4 0 1 3 2 8 0 0 1 0 1 1 0 1 1\n3 0 1 2 0 -1\n3 2 1 0 6 0.5 1 0.5 1 0.5 1 0\n";
    let file = format!(
        "{PLY}element face {}\nproperty list uchar int vertex_indices\n\
        property list uchar float texcoord\nproperty int texnumber\nend_header\n\
        0 0 0\n1 0 0\n0 1 0\n1 1 0\n{}",
        3 * count,
        faces.repeat(count)
    );
    let Imported { model, warnings } =
        import_folder(&[("a.ply", file.as_bytes()), ("second.png", &png(&ramp()))]);
    let mesh = &model.meshes[0].mesh;
    let quad = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let uvs = [&quad[..], &[[0.0, 1.0]; 3], &[[0.5, 0.0]; 3]].concat();
    assert!(corner_uvs(mesh) == uvs.repeat(count));
    assert!(mesh.material_slots == Some([0, 0, 1, 2].repeat(count)));
    assert!(model.materials.iter().map(|material| material.textures().count()).eq([1, 0, 0]));
    assert!(matches!(&warnings[..], [warning] if warning.contains("`first map.png`")));
}

#[test]
fn a_damaged_library_still_gives_a_usable_model() {
    let library = "newmtl m\nKd 1 0 0\nKs 0.5\nKe 2 2 2\nNs 250\nNi 1.5\nd 0.5\nTr 0.5\nPr 0.25\nPm 1\n\
        map_Kd -o 0.5 0.25 -s 2 3 1 -clamp on a.png\nmap_d -imfchan r a.png\nbump -bm 0.5 a.png\n";
    let image = png(&ramp());
    for library in driftengine_testkit::damaged(library.as_bytes(), 500) {
        let files = [("a.obj", OBJ.as_bytes()), ("a.mtl", &library), ("a.png", &image)];
        crate::assert_usable(&import_folder(&files).model);
    }
}
