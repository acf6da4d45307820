//! Tests of faults behind a right checksum: a faulty writer would seal its mistakes.

mod claims;
mod fuzz;

use crate::catalogue::{Catalogue, StoredPage};
use crate::chunk::{self, HEADER_BYTES, Span};

fn chunk_at(file: &[u8], span: Span) -> &[u8] {
    &file[span.offset as usize..][..span.length as usize]
}

fn catalogue_span(file: &[u8]) -> Span {
    chunk::read_header(&file[..HEADER_BYTES], file.len() as u64).unwrap()
}

fn catalogue(file: &[u8]) -> Catalogue {
    chunk::unpack(chunk_at(file, catalogue_span(file))).unwrap()
}

fn table(file: &[u8]) -> Vec<StoredPage> {
    chunk::unpack(chunk_at(file, catalogue(file).meshes[0].table.unwrap())).unwrap()
}

fn point_header(file: &mut [u8], catalogue: Span) {
    file[..HEADER_BYTES].copy_from_slice(&chunk::header(catalogue));
}

/// Appends a catalogue, changed from that of the `sound` file.
fn reseal(sound: &[u8], file: &mut Vec<u8>, change: impl FnOnce(&mut Catalogue)) {
    let mut catalogue = catalogue(sound);
    change(&mut catalogue);
    let span = Span::append(file, &chunk::pack(&catalogue));
    point_header(file, span);
}

/// Likewise for the first mesh's table.
fn reseal_table(sound: &[u8], file: &mut Vec<u8>, change: impl FnOnce(&mut [StoredPage])) {
    let mut pages = table(sound);
    change(&mut pages);
    let table = Span::append(file, &chunk::pack(&pages));
    reseal(sound, file, |catalogue| catalogue.meshes[0].table = Some(table));
}
