//! `cargo xtask sheet`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Result,
    canvas::{Canvas, Color, GLYPH},
    command::build_drift,
    driver,
};

const EXTENSIONS: [&str; 5] = ["gltf", "glb", "obj", "ply", "stl"];
/// Room for two lines.
const LABEL_HEIGHT: usize = 3 * GLYPH;
const GAP: usize = 4;
const PAPER: Color = [24; 3];
const INK: Color = [235; 3];
const REFUSAL: Color = [96, 24, 24];

#[derive(Debug, PartialEq)]
pub struct Options<'a> {
    folder: &'a Path,
    output: &'a Path,
    /// Of each picture.
    size: [usize; 2],
}

impl<'a> Options<'a> {
    /// `None` for bad usage.
    pub fn parse(arguments: &[&'a str]) -> Option<Self> {
        let (mut folder, mut output, mut size) = (None, "sheet.png", [320, 240]);
        let side = |text: &str| text.parse().ok().filter(|side| (GLYPH..=4096).contains(side));
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match argument {
                "-o" => output = arguments.next().filter(|name| name.ends_with(".png"))?,
                "--size" => {
                    let (width, height) = arguments.next()?.split_once('x')?;
                    size = [side(width)?, side(height)?];
                }
                _ if folder.is_none() && !argument.starts_with('-') => folder = Some(argument),
                _ => return None,
            }
        }
        Some(Self { folder: Path::new(folder?), output: Path::new(output), size })
    }
}

/// Draws every model under a folder into one picture. A refusal is listed; a crash is also an error.
pub fn render(&Options { folder, output, size: [width, height] }: &Options) -> Result {
    let files = models(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    if files.is_empty() {
        return Err(format!("{} holds no model files", folder.display()).into());
    }
    build_drift()?;
    let beside = env::current_exe()?;
    let drift = beside.with_file_name(format!("drift{}", env::consts::EXE_SUFFIX));
    let scratch = beside.with_file_name(format!("sheet-{}.png", std::process::id()));

    let columns = (files.len() - 1).isqrt() + 1;
    let pitch = [width + GAP, height + LABEL_HEIGHT + GAP];
    let corner = |column: usize, row: usize| [GAP + column * pitch[0], GAP + row * pitch[1]];
    let mut sheet = Canvas::new(corner(columns, files.len().div_ceil(columns)), PAPER);
    let (mut refusals, mut crashes) = (Vec::new(), 0);
    for (index, file) in files.iter().enumerate() {
        let name = file.strip_prefix(folder)?.display().to_string();
        eprintln!("[{}/{}] {name}", index + 1, files.len());
        let mut command = Command::new(&drift);
        command.arg("render").arg(file).arg("-o").arg(&scratch);
        command.arg(format!("--size={width}x{height}"));
        let (status, messages) = driver::capture_with_adapter(&mut command)?;

        let mut cell = Canvas::new([width, height + LABEL_HEIGHT], PAPER);
        if status.success() {
            eprint!("{messages}");
            cell.paste(&Canvas::read(&scratch)?, [0, 0]);
            fs::remove_file(&scratch)?;
        } else {
            let crashed = status.code() != Some(1);
            let ending = if crashed { format!(" (crashed: {status})") } else { String::new() };
            let message = format!("{}{ending}", messages.trim());
            let mut notice = Canvas::new([width, height], REFUSAL);
            notice.print(&message, GAP, INK);
            cell.paste(&notice, [0, 0]);
            refusals.push(format!("{name}\n    {message}"));
            crashes += usize::from(crashed);
        }
        cell.print(&name, height + GAP, INK);
        sheet.paste(&cell, corner(index % columns, index / columns));
    }
    sheet.write(output)?;

    let (drawn, refused) = (files.len() - refusals.len(), refusals.len());
    println!("{drawn} drawn and {refused} refused. The sheet is {}", output.display());
    refusals.iter().for_each(|refusal| println!("  {refusal}"));
    if crashes > 0 { Err(format!("drift crashed on {crashes} of them").into()) } else { Ok(()) }
}

/// In order of their paths. Links to folders are not followed, as they may loop.
fn models(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        if entry.file_type()?.is_dir() {
            found.extend(models(&path)?);
        } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_come_in_any_order_and_bad_ones_are_refused() {
        let parse = |line: &'static str| Options::parse(&Vec::from_iter(line.split_whitespace()));
        let expected = Options { folder: "in".as_ref(), output: "a.png".as_ref(), size: [64, 48] };
        assert_eq!(parse("-o a.png in --size 64x48"), Some(expected));
        for bad in ["", "in too", "in -o", "in -o a.jpg", "in --size 0x9", "in --size 64", "-x"] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn models_are_found_at_any_depth_and_in_either_case() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        fs::create_dir_all(folder.join("b.obj")).unwrap();
        for name in ["c.glb", "b.obj/d e.STL", "a.gltf", "a.bin", "ply"] {
            fs::write(folder.join(name), "").unwrap();
        }
        let expected = ["a.gltf", "b.obj/d e.STL", "c.glb"].map(|name| folder.join(name));
        assert_eq!(models(folder).unwrap(), expected);
    }
}
