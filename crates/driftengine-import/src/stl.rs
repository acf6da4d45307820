//! STL, binary and ASCII. Facet normals are often wrong or zero, so only the winding counts.

use driftengine_model::{Mesh, Model};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::context::Context;
use crate::error::{Cause, malformed};
use crate::limits::check_vertex_count;
use crate::surface::{Surface, plain_model};
use crate::text::{self, LineError, Words};

/// 80 free bytes, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
const TRIANGLE_BYTES: usize = 50;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Result<Model, Cause> {
    // A binary header may begin with `solid` too, but zero bytes follow: in the count, or in the
    // spare bytes of the triangles.
    let text = text::without_bom(bytes).trim_ascii_start();
    let says_solid = text.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    if says_solid && !bytes[..bytes.len().min(1024)].contains(&0) {
        read_ascii(text::without_bom(bytes))?.into_model(context)
    } else {
        Ok(plain_model(read_binary(bytes, context)?, context))
    }
}

fn read_binary(bytes: &[u8], context: &mut Context) -> Result<Mesh, Cause> {
    let Some((&[.., a, b, c, d], body)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
        return Err(malformed!("it does not begin with `solid`, and is too short for binary STL"));
    };
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    let records = body.as_chunks::<TRIANGLE_BYTES>().0;
    if count > records.len() {
        let room = records.len();
        return Err(malformed!(
            "cut short, or not STL: the binary header gives {count} triangles, and the file has \
             room for {room}"
        ));
    }
    if count < records.len() {
        context.leave_out("the bytes after the last triangle");
    }
    let indices = (0..check_vertex_count(count * 3)?).into_par_iter().collect();
    let corner = |index: usize| {
        let floats = records[index / 3].as_chunks().0;
        Vec3::from([3, 4, 5].map(|at| f32::from_le_bytes(floats[at + index % 3 * 3])))
    };
    Ok(Mesh::new((0..count * 3).into_par_iter().map(corner).collect(), indices))
}

fn read_ascii(file: &[u8]) -> Result<Surface, Cause> {
    let chunks = text::chunks(file, |line| line.eq_ignore_ascii_case(b"endfacet"));
    let pieces = text::gather(chunks.par_iter().map(|chunk| read_facets(chunk)).collect(), file)?;
    let last_line = file.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte)).next();
    let last_word = last_line.and_then(|line| Words(line).next());
    if !last_word.is_some_and(|word| word.eq_ignore_ascii_case(b"endsolid")) {
        return Err(malformed!("cut short: the last line is not `endsolid`"));
    }
    let mut surface = Surface::join(pieces);
    surface.faces.indices = (0..check_vertex_count(surface.positions.len())?).collect();
    Ok(surface)
}

fn read_facets(chunk: &[u8]) -> Result<Surface, LineError<'_>> {
    let mut surface = Surface::default();
    let mut corners = 0;
    for line in text::lines(chunk) {
        read_line(Words(line), &mut surface.positions, &mut corners)
            .map_err(|cause| LineError { line, cause })?;
    }
    Ok(surface)
}

/// `corners` counts the vertices of the facet that is open.
fn read_line(
    mut words: Words,
    positions: &mut Vec<DVec3>,
    corners: &mut usize,
) -> Result<(), Cause> {
    let keyword = words.next();
    let is = |name: &[u8]| keyword.is_some_and(|word| word.eq_ignore_ascii_case(name));
    if is(b"vertex") {
        positions.push(words.vector()?);
        *corners += 1;
    } else if is(b"endfacet") {
        if *corners != 3 {
            return Err(malformed!("a facet has {corners} vertices, but should have 3"));
        }
        *corners = 0;
    } else if is(b"facet") || is(b"solid") || is(b"endsolid") {
        if *corners != 0 {
            return Err(text::expected("`endfacet`", keyword));
        }
    } else if !(is(b"outer") || is(b"endloop") || is(b"color")) {
        return Err(text::expected("an STL keyword", keyword));
    }
    Ok(())
}
