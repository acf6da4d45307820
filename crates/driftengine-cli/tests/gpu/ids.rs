//! Reading ids back from `--show id`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{files, folder::Folder};

#[test]
fn an_exr_holds_ids_as_numbers_and_a_png_as_colours() {
    let (folder, (mut document, _)) = (Folder::new(), files::pair());
    let cube = |at: u32| json!({ "mesh": 0, "translation": [at % 20 * 3, at / 20 * 3, 0] });
    document["nodes"] = (0..300).map(cube).collect::<Value>();
    document["scenes"][0]["nodes"] = (0..300).collect::<Value>();
    folder.write("wall.gltf", document.to_string());

    let options = "wall.gltf --show id --eye 28,21,9 --target 28,21,0 --ortho 49 --lod-error 0";
    let numbers: Vec<f32> = folder.exr(options).pixels().map(|pixel| pixel[0]).collect();
    let decode = |&image::Rgb([red, green, blue]): &image::Rgb<u8>| {
        u32::from_be_bytes([0, red, green, blue]).wrapping_mul(0xb3_82c9) % (1 << 24)
    };
    let ids: Vec<_> = folder.render(options, "out.png").into_rgb8().pixels().map(decode).collect();
    assert!(ids.iter().map(|&id| id as f32).eq(numbers));
    assert_eq!(BTreeSet::from_iter(ids), (0..=300).collect());
}
