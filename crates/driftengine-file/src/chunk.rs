//! The header, and the checksummed chunks that follow it.

use std::ops::Range;

use driftengine_cluster::Malformed;
use miniz_oxide::DataFormat;
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output};
use miniz_oxide::{deflate::compress_to_vec, inflate::TINFLStatus};
use rayon::prelude::*;

use crate::wire::{Wire, record};
use crate::{FileError, Part};

/// The first bytes of every file. The line ends show up a transfer that took it for text.
pub const MAGIC: [u8; 8] = *b"\x89DRIFT\r\n";
/// The version of the format that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;
pub(crate) const HEADER_BYTES: usize = 44;

const DEFLATE_LEVEL: u8 = 6;
/// Far more than deflate's window, so that starting afresh costs little.
const PIECE_BYTES: usize = 1 << 19;
/// What any record may take.
const RECORD_ALLOWANCE: usize = 64 << 20;
/// What each byte of its chunk adds. Deflate alone would allow 1,000.
const RECORD_EXPANSION: usize = 128;

/// Where a chunk is. Whatever points at a chunk holds its checksum, so none can stand for another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) offset: u64,
    pub(crate) length: u64,
    pub(crate) checksum: [u8; 4],
}
record!(Span { offset, length, checksum });

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

impl Span {
    /// Appends a chunk to a file.
    pub(crate) fn append(file: &mut Vec<u8>, chunk: &[u8]) -> Self {
        let offset = file.len() as u64;
        file.extend_from_slice(chunk);
        Self { offset, length: chunk.len() as u64, checksum: checksum(chunk) }
    }

    pub(crate) fn range(&self, file_length: u64) -> Result<Range<u64>, Malformed> {
        let end = self.offset.checked_add(self.length).filter(|&end| end <= file_length);
        Ok(self.offset..end.ok_or(Malformed("it lies outside the file"))?)
    }

    /// Chunks that shared their bytes could unpack to any multiple of the file.
    pub(crate) fn all_fit(mut spans: impl Iterator<Item = Self>, file_length: u64) -> bool {
        spans.try_fold(file_length, |left, span| left.checked_sub(span.length)).is_some()
    }

    pub(crate) fn check(&self, chunk: &[u8]) -> Result<(), Malformed> {
        Malformed::unless(chunk.len() as u64 == self.length, "it came with the wrong length")?;
        Malformed::unless(checksum(chunk) == self.checksum, "its checksum does not match")
    }
}

/// The header of a file whose last chunk is `catalogue`.
pub(crate) fn header(catalogue: Span) -> Vec<u8> {
    let Span { offset, length, checksum: sum } = catalogue;
    let numbers = [offset + length, offset, length].map(u64::to_le_bytes);
    let fields = [&MAGIC[..], &VERSION.to_le_bytes(), numbers.as_flattened(), &sum].concat();
    [&fields[..], &checksum(&fields)].concat()
}

/// Finds the catalogue from as much of a header as a file of `length` has.
pub(crate) fn read_header(bytes: &[u8], length: u64) -> Result<Span, FileError> {
    if !bytes.iter().zip(MAGIC).all(|(&byte, expected)| byte == expected) {
        return Err(FileError::NotDrift);
    }
    let cut_short = |expected| FileError::CutShort { length, expected };
    let bytes: &[u8; HEADER_BYTES] = bytes.try_into().or(Err(cut_short(HEADER_BYTES as u64)))?;
    let word = |at: usize| -> [u8; 4] { std::array::from_fn(|byte| bytes[at + byte]) };
    let number = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| bytes[at + byte]));
    if checksum(&bytes[..40]) != word(40) {
        return Err(Part::Header.damaged("its checksum does not match"));
    }
    match (u32::from_le_bytes(word(8)), number(12)) {
        (0, _) => Err(Part::Header.damaged("there is no version 0")),
        (version, _) if version > VERSION => Err(FileError::Newer(version)),
        (_, expected) if length < expected => Err(cut_short(expected)),
        (_, expected) if length > expected => {
            Err(Part::Header.damaged(format!("it gives {expected} bytes, but there are {length}")))
        }
        _ => Ok(Span { offset: number(20), length: number(28), checksum: word(36) }),
    }
}

/// One stream, from pieces that are deflated in parallel. A flush ends each on a whole byte.
/// `bytes` is never empty.
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    let pieces = bytes.par_chunks(PIECE_BYTES);
    let count = pieces.len();
    let deflate = |(index, piece): (usize, &[u8])| {
        let flush = if index + 1 < count { TDEFLFlush::Sync } else { TDEFLFlush::Finish };
        let (mut compressor, mut deflated) = (CompressorOxide::default(), Vec::new());
        compressor.set_format_and_level(DataFormat::Raw, DEFLATE_LEVEL);
        compress_to_output(&mut compressor, piece, flush, |more| {
            deflated.extend_from_slice(more);
            true
        });
        deflated
    };
    let pieces: Vec<_> = pieces.enumerate().map(deflate).collect();
    // Each is freed once it has been copied, as `concat` would not.
    let mut stream = Vec::with_capacity(pieces.iter().map(Vec::len).sum());
    pieces.into_iter().for_each(|piece| stream.extend(piece));
    stream
}

pub(crate) fn inflate(chunk: &[u8], most: usize) -> Result<Vec<u8>, Malformed> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(chunk, most).map_err(|error| {
        Malformed(match error.status {
            TINFLStatus::HasMoreOutput => "it decompresses to more than its limit",
            _ => "it does not decompress",
        })
    })
}

pub(crate) fn to_bytes(record: &impl Wire) -> Vec<u8> {
    let mut bytes = Vec::new();
    record.put(&mut bytes);
    bytes
}

pub(crate) fn from_bytes<T: Wire>(mut bytes: &[u8]) -> Result<T, Malformed> {
    let record = T::take(&mut bytes)?;
    Malformed::unless(bytes.is_empty(), "it is longer than what it holds")?;
    Ok(record)
}

/// The most that a record may take, given its chunk.
fn record_limit(chunk: &[u8]) -> usize {
    chunk.len().saturating_mul(RECORD_EXPANSION).saturating_add(RECORD_ALLOWANCE)
}

/// A chunk that holds one record: deflated, or stored if that would pass the limit.
pub(crate) fn pack(record: &impl Wire) -> Vec<u8> {
    let bytes = to_bytes(record);
    let chunk = deflate(&bytes);
    if bytes.len() <= record_limit(&chunk) { chunk } else { compress_to_vec(&bytes, 0) }
}

pub(crate) fn unpack<T: Wire>(chunk: &[u8]) -> Result<T, Malformed> {
    from_bytes(&inflate(chunk, record_limit(chunk))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_cannot_inflate_past_its_limit_and_is_never_written_so() {
        let zeros = "\0".repeat(2 * RECORD_ALLOWANCE);
        let error = unpack::<String>(&deflate(&to_bytes(&zeros))).unwrap_err();
        assert_eq!(error.0, "it decompresses to more than its limit");
        assert!(unpack::<String>(&pack(&zeros)).unwrap() == zeros);
    }

    #[test]
    fn pieces_of_any_kind_make_one_stream() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = (0..2 * PIECE_BYTES + 1)
            .map(|at| if at < PIECE_BYTES { random.u8(..) } else { at as u8 })
            .collect();
        for length in [1, PIECE_BYTES, bytes.len()] {
            assert!(inflate(&deflate(&bytes[..length]), length).unwrap() == bytes[..length]);
        }
    }
}
