//! glTF's materials, textures and lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use driftengine_import::Imported;
use driftengine_model::{Alpha, Light, LightKind, Sampler, Wrap};
use glam::{DVec3, Vec2, Vec3, Vec4};
use image::ImageFormat;
use serde_json::{Value, json};

use crate::document::Document;
use crate::gltf::survive_extreme_numbers;
use crate::picture::{encode, flat, import_folder, ktx2, png, ramp};
use crate::{import, survive_damage};

/// A triangle with every attribute, and a texture for each file. Set `n` of its UVs is all `n`.
fn textured(material: Value, files: &[Vec<u8>]) -> Document {
    let mut document = Document::triangle();
    let mut attributes = json!({
        "POSITION": 0,
        "NORMAL": document.floats(&[[0.0, 0.0, 1.0]; 3]),
        "TANGENT": document.floats(&[[1.0, 0.0, 0.0, -1.0]; 3]),
    });
    for set in 0..4 {
        attributes[format!("TEXCOORD_{set}")] = document.floats(&[[set as f32; 2]; 3]).into();
    }
    *document.primitive() = json!({"attributes": attributes, "material": 0});
    let images: Value =
        files.iter().map(|file| json!({"bufferView": document.view(file)})).collect();
    document.json["images"] = images;
    document.json["textures"] = (0..files.len()).map(|source| json!({"source": source})).collect();
    document.json["materials"] = json!([material]);
    document
}

fn colored(file: Vec<u8>) -> Document {
    textured(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}), &[file])
}

fn load(document: &Document) -> Imported {
    import("a.glb", document.glb())
}

fn everything() -> Document {
    let transform =
        json!({"offset": [0.5, 0], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let material = json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
            "metallicRoughnessTexture": {"index": 1},
        },
        "normalTexture": {"index": 2, "scale": -2},
        "occlusionTexture": {"index": 3, "strength": 0.25},
        "emissiveTexture": {"index": 4},
        "emissiveFactor": [1, 1, 1],
        "alphaMode": "MASK",
        "extensions": {
            "KHR_materials_ior": {"ior": 2},
            "KHR_materials_transmission": {"transmissionFactor": 0.5},
            "KHR_materials_specular": {
                "specularFactor": 0.75, "specularTexture": {"index": 5},
                "specularColorFactor": [3, 1, 0], "specularColorTexture": {"index": 6},
            },
        },
    });
    let files: Vec<_> = (0..7).map(|level| png(&flat([level; 4]))).collect();
    let mut document = textured(material, &files);
    document.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]);
    document.json["textures"][0]["sampler"] = 0.into();
    document.json["extensionsRequired"] = json!(["KHR_texture_transform", "KHR_materials_ior"]);
    document
}

#[test]
fn every_field_reaches_the_material() {
    let Imported { model, warnings } = load(&everything());
    assert_eq!(warnings, [""; 0]);
    let material = model.materials[0];
    assert!(material.textures().map(|texture| model.images[texture.image].rgba[0]).eq(0..7));
    assert_eq!((material.normal_scale, material.occlusion_strength), (-2.0, 0.25));
    assert_eq!((material.alpha, material.ior, material.transmission), (Alpha::Mask(0.5), 2.0, 0.5));
    assert_eq!((material.specular, material.specular_color), (0.75, Vec3::new(3.0, 1.0, 0.0)));

    let color = material.base_color_texture.unwrap();
    assert_eq!(color.sampler, Sampler { wrap: [Wrap::Clamp, Wrap::Mirror], nearest: true });
    assert_eq!(color.uv_set, 1);
    // Scaled to (2, 3), turned so that +u points up the image, then moved.
    assert!(color.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(3.5, -2.0), 1e-5));
    let mesh = &model.meshes[0].mesh;
    assert_eq!(mesh.uvs, [Some(vec![Vec2::ZERO; 3]), Some(vec![Vec2::ONE; 3])]);
    assert_eq!(mesh.tangents, Some(vec![Vec4::new(1.0, 0.0, 0.0, -1.0); 3]));
    survive_extreme_numbers(everything());
}

#[test]
fn an_unlit_material_keeps_only_its_colour() {
    let mut document = everything();
    document.json["materials"][0]["extensions"]["KHR_materials_unlit"] = json!({});
    let glass = &mut document.json["materials"][0]["extensions"]["KHR_materials_transmission"];
    glass["transmissionTexture"] = json!({"index": 6});
    let Imported { model, warnings } = load(&document);
    let material = model.materials[0];
    assert_eq!((material.unlit, material.alpha, warnings), (true, Alpha::Mask(0.5), vec![]));
    assert_eq!((material.transmission, material.emissive), (0.0, Vec3::ZERO));
    assert_eq!(model.images, [flat([0; 4]).into()]);
    let mesh = &model.meshes[0].mesh;
    assert_eq!((&mesh.uvs, &mesh.tangents), (&[None, Some(vec![Vec2::ONE; 3])], &None));
}

#[test]
fn tangents_that_a_morph_target_turns_are_left_to_be_derived() {
    let mut document = everything();
    for (attribute, are_kept) in [("NORMAL", true), ("TANGENT", false)] {
        document.primitive()["targets"] = json!([{attribute: 0}]);
        assert_eq!(load(&document).model.meshes[0].mesh.tangents.is_some(), are_kept);
    }
}

#[test]
fn each_primitive_brings_the_uv_sets_that_its_material_uses() {
    let on = |set| json!({"index": 0, "texCoord": set});
    let material =
        json!({"normalTexture": on(3), "emissiveTexture": on(0), "occlusionTexture": on(2)});
    let mut document = textured(material, &[png(&ramp())]);
    let first = document.primitive().clone();
    let plain = json!({"attributes": first["attributes"]});
    document.json["meshes"][0]["primitives"] = json!([plain, first]);
    let Imported { model, warnings } = load(&document);
    assert_eq!(warnings, ["textures on a material's third UV set are left out"]);
    assert!(model.materials[0].textures().map(|texture| texture.uv_set).eq([1, 0]));
    let mesh = &model.meshes[0].mesh;
    assert_eq!(mesh.uvs[1], Some([[Vec2::ZERO; 3], [Vec2::splat(3.0); 3]].concat()));
    assert_eq!(mesh.tangents.as_ref().unwrap()[..3], [Vec4::ZERO; 3]);
}

#[test]
fn every_image_format_is_decoded_and_survives_damage() {
    use ImageFormat::{Bmp, Png, Tga, WebP};
    let mut cases =
        Vec::from([Png, WebP, Tga, Bmp].map(|format| (encode(&ramp(), format), ramp())));
    cases
        .push((encode(&flat([128, 128, 128, 255]), ImageFormat::Jpeg), flat([128, 128, 128, 255])));
    if cfg!(feature = "ktx2") {
        cases.push((ktx2(4, 2, [10, 20, 30, 40]), flat([10, 20, 30, 40])));
    }
    for (file, expected) in cases {
        let document = colored(file);
        let Imported { model, warnings } = load(&document);
        assert_eq!(model.images, [expected.into()], "{warnings:?}");
        assert!(survive_damage("a.glb", &document.glb()).is_empty());
    }
}

#[test]
fn equal_images_are_shared_and_unused_ones_are_not_decoded() {
    let material = json!({"normalTexture": {"index": 0}, "emissiveTexture": {"index": 2}});
    let mut document = textured(material, &[png(&ramp()), b"broken".to_vec(), png(&ramp())]);
    document.push("materials", json!({"normalTexture": {"index": 1}}));
    let Imported { model, warnings } = load(&document);
    assert_eq!((model.images, warnings), (vec![ramp().into()], vec![]));
    assert_eq!(model.materials[0].textures().count(), 2);
}

#[test]
fn a_lost_texture_is_named_and_the_model_still_draws() {
    let material = json!({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]});
    let cut = png(&ramp())[..50].to_vec();
    let mut wide_bmp = encode(&ramp(), ImageFormat::Bmp);
    wide_bmp[18..22].copy_from_slice(&16385u32.to_le_bytes());
    let mut vast_bmp = encode(&ramp(), ImageFormat::Bmp);
    vast_bmp[18..26].copy_from_slice([8192u32.to_le_bytes(); 2].as_flattened());
    for (file, reason) in [
        (None, ""),
        (Some(cut), ""),
        (Some(b"DDS 1234".to_vec()), "it is not PNG"),
        (Some(wide_bmp), "16385x2"),
        (Some(vast_bmp), "8192x8192, which is past the limit for a file of"),
        (Some(ktx2(1 << 30, 1 << 30, [0; 4])), "from 1 to 16384"),
    ] {
        let mut document = textured(material.clone(), &[Vec::new()]);
        document.json["images"][0] = json!({"uri": "the%20glow.png"});
        let glb = document.glb();
        let mut files = vec![("a.glb", &glb[..])];
        files.extend(file.as_deref().map(|file| ("the glow.png", file)));
        let Imported { model, warnings } = import_folder(&files);
        let names = |text: &str| text.contains("`the glow.png`") && text.contains(reason);
        assert!(matches!(&warnings[..], [warning] if names(warning)), "{warnings:?}");
        assert_eq!((model.triangles(), model.materials[0].emissive), (1, Vec3::ZERO));
        assert_eq!(model.meshes[0].mesh.uvs, [None, None]);
    }
}

#[test]
fn a_lost_metallic_roughness_texture_leaves_a_dielectric() {
    let material = json!({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}});
    for (file, metalness) in [(png(&ramp()), 1.0), (b"DDS 1234".to_vec(), 0.0)] {
        let model = load(&textured(material.clone(), &[file])).model;
        assert_eq!(model.materials[0].metalness, metalness);
    }
}

#[test]
fn an_extensions_image_wins_unless_it_is_unreadable() {
    let webp = encode(&ramp(), ImageFormat::WebP);
    for (file, expected, warnings) in [(&webp[..], ramp(), 0), (&webp[..20], flat([1; 4]), 1)] {
        let mut document = colored(png(&flat([1; 4])));
        let view = document.view(file);
        let source = document.push("images", json!({"bufferView": view}));
        document.json["textures"][0]["extensions"] =
            json!({"EXT_texture_webp": {"source": source}});
        let imported = load(&document);
        assert_eq!(
            (imported.model.images, imported.warnings.len()),
            (vec![expected.into()], warnings)
        );
    }
}

#[test]
fn specular_glossiness_keeps_its_reflectance() {
    let old = json!({
        "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.5, 0.25], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": 0},
    });
    let material = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}});
    let model = load(&textured(material, &[png(&flat([9, 9, 9, 102]))])).model;
    let material = model.materials[0];
    let f0 = material.specular_color * ((material.ior - 1.0) / (material.ior + 1.0)).powi(2);
    assert!(f0.abs_diff_eq(Vec3::new(1.0, 0.5, 0.25), 0.005));
    assert_eq!((material.metalness, material.roughness), (0.0, 1.0));
    assert_eq!(model.images[material.metallic_roughness_texture.unwrap().image].rgba[1], 204);
    assert_eq!(model.images[material.specular_color_texture.unwrap().image].rgba[0], 9);
}

#[test]
fn a_transmission_texture_counts_as_its_mean() {
    let glass = json!({"transmissionFactor": 0.5, "transmissionTexture": {"index": 0}});
    let material = json!({"extensions": {"KHR_materials_transmission": glass}});
    let Imported { model, warnings } = load(&textured(material, &[png(&ramp())]));
    assert_eq!(model.materials[0].transmission, 0.5 * 90.0 / 255.0);
    assert_eq!((model.images.len(), warnings.len()), (0, 1));
}

#[test]
fn lights_take_their_defaults_and_bad_ones_are_left_out() {
    let mut document = Document::triangle();
    document.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [
        {"type": "ambient"},
        {"type": "spot", "spot": {}},
        {"type": "point", "color": [1, 0, 0], "intensity": 20, "range": 3},
        {"type": "directional", "intensity": -1},
    ]}});
    for light in 0..4 {
        let extensions = json!({"KHR_lights_punctual": {"light": light}});
        document.push("nodes", json!({"translation": [light, 0, 0], "extensions": extensions}));
    }
    document.json["scenes"][0]["nodes"] = json!([0, 1, 2, 3, 4]);
    let Imported { model, warnings } = load(&document);
    let [spot, point] = model.placed_lights()[..] else { panic!("two lights") };
    assert_eq!(spot.light, Light::new(LightKind::Spot { inner: 0.0, outer: FRAC_PI_4 }, 1.0));
    let red = Light { color: Vec3::X, range: Some(3.0), ..Light::new(LightKind::Point, 20.0) };
    assert_eq!((point.light, point.transform.translation), (red, DVec3::X * 2.0));
    assert!(warnings[0].contains("`ambient`") && warnings[1].starts_with("light 3"));
    survive_extreme_numbers(document);
}
