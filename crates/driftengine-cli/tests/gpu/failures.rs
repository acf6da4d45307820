//! Exit statuses and messages.

use std::fs;

use crate::{files, folder::Folder};

const EARLIER: &str = "an earlier picture";

/// Runs a command line that must exit with `status`, print no result and leave every file as it
/// was. Returns its standard error.
#[track_caller]
pub fn fail(folder: &Folder, line: &str, status: i32) -> String {
    folder.write("out.png", EARLIER);
    let entries = folder.entries();
    let output = folder.run(line);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "drift {line}: {message}");
    assert!(output.stdout.is_empty(), "drift {line}");
    assert_eq!(fs::read(folder.path("out.png")).unwrap(), EARLIER.as_bytes(), "drift {line}");
    assert_eq!(folder.entries(), entries, "drift {line} left a file behind");
    message
}

#[track_caller]
pub fn assert_one_line(folder: &Folder, line: &str, parts: [&str; 2]) {
    let message = fail(folder, line, 1);
    let says_all = parts.iter().all(|part| message.contains(part));
    assert!(message.lines().count() == 1 && says_all, "drift {line}: {message}");
}

#[test]
fn a_bad_file_gets_one_line_with_its_name_and_the_cause() {
    let (folder, cube) = (Folder::new(), files::cube());
    let cut_short = |file: Vec<u8>| file[..file.len() * 3 / 4].to_vec();
    let mut cloud = cube.clone();
    cloud.indices.clear();
    let mut orphan = files::pair().0;
    orphan["buffers"][0]["uri"] = "lost.bin".into();
    let bad = [
        ("short.ply", cut_short(files::ply(&cube, Default::default())), "cut short"),
        ("short.stl", cut_short(files::stl(&cube)), "triangles"),
        ("short.gltf", cut_short(files::pair().0.to_string().into()), "EOF"),
        ("cloud.ply", files::ply(&cloud, Default::default()), "point cloud"),
        ("index.obj", "v 0 0 0\nf 1 2 3\n".into(), "vert"),
        ("nothing.obj", Vec::new(), "is empty"),
        ("orphan.gltf", orphan.to_string().into(), "lost.bin"),
        ("notes.txt", "hello".into(), "unknown format"),
    ];
    bad.iter().for_each(|(name, contents, _)| folder.write(name, contents));
    for (name, cause) in
        bad.map(|(name, _, cause)| (name, cause)).into_iter().chain([("absent.ply", "os error 2")])
    {
        for line in [
            format!("render {name} -o out.png"),
            format!("info {name} --json"),
            format!("bench {name} hero"),
        ] {
            assert_one_line(&folder, &line, [name, cause]);
        }
    }
}

#[test]
fn what_cannot_be_drawn_or_saved_gets_one_line() {
    let folder = Folder::new();
    fs::create_dir(folder.path("taken.png")).unwrap();
    folder.write("words.hdr", "not a picture");
    folder.write("short.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\nabcd");
    for (options, parts) in [
        ("cube.obj -o out.png --env absent.exr", ["absent.exr", "os error 2"]),
        ("cube.obj -o out.png --env words.hdr", ["words.hdr", "Radiance"]),
        ("cube.obj -o out.png --env short.hdr", ["short.hdr", "cut short"]),
        ("pair.gltf -o out.png --camera 2", ["pair.gltf", "no camera 2"]),
        ("cube.obj -o out.png --eye 1,2,3 --target 1,2,3", ["cube.obj", "--eye"]),
        ("cube.obj -o out.png --eye 1e30,0,0", ["cube.obj", "too far"]),
        ("cube.obj -o out.png --portable --size 9000x1", ["9000x1", "8192"]),
        ("cube.obj -o out.png --portable --size 8192x2100", ["cube.obj", "binds at most"]),
        ("cube.obj -o out.png --adapter abacus", ["abacus", "no adapter"]),
        // These are refused before the model is read.
        ("absent.obj -o absent/out.png", ["absent/out.png", "os error"]),
        ("absent.obj -o taken.png", ["taken.png", "not a file"]),
    ] {
        assert_one_line(&folder, &format!("render {options}"), parts);
    }
}

#[test]
fn bad_usage_exits_with_2_and_names_what_is_wrong() {
    let folder = Folder::new();
    for options in [
        "--size 0x10",
        "--size 100",
        "--eye 1,2",
        "--target nan,0,0",
        "--fov 180",
        "--ortho 0",
        "--fov 40 --ortho 2",
        "--camera 0 --eye 1,2,3",
        "--lod-error=-1",
        "--show everything",
        "--background blue",
        "--background 1,1",
        "--env-intensity=-1",
        "--exposure 99",
        "--frames 0",
        "--sparkle",
    ] {
        let message = fail(&folder, &format!("render cube.obj -o out.png {options}"), 2);
        let option = options.split([' ', '=']).next().unwrap();
        assert!(message.lines().next().unwrap().contains(option), "{options}: {message}");
    }
    for (line, named) in [
        ("", "Usage"),
        ("paint", "paint"),
        ("info", "<INPUT>"),
        ("render cube.obj -o out.jpg", "out.jpg"),
        ("bench cube.obj village", "village"),
        ("bench cube.obj hero+sparkle", "sparkle"),
    ] {
        assert!(fail(&folder, line, 2).contains(named), "drift {line}");
    }
}
