//! Files that are cut short, changed or too new, and sources that fail.

use std::{io, ops::Range};

use driftengine_file::{DriftFile, FileError, PageSource, Part, Reply};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec};
use pollster::block_on;

use crate::{read_whole, versions::FILES};

const FILE: &[u8] = FILES[FILES.len() - 1];

#[test]
fn a_file_cut_short_at_any_length_says_so_when_it_is_opened() {
    for length in 0..FILE.len() {
        let error = block_on(DriftFile::open(FILE[..length].to_vec())).unwrap_err();
        assert!(matches!(error, FileError::CutShort { .. }), "{length}: {error}");
    }
    let error = read_whole([FILE, &[0]].concat()).unwrap_err();
    assert!(matches!(error, FileError::Damaged { part: Part::Header, .. }), "{error}");
}

#[test]
fn any_changed_byte_is_found_when_its_part_is_read() {
    read_whole(FILE.to_vec()).unwrap();
    let part_at = |at: usize| {
        let mut bytes = FILE.to_vec();
        bytes[at] ^= (at % 255) as u8 + 1;
        match read_whole(bytes) {
            Err(FileError::NotDrift) if at < 8 => Part::Header,
            Err(FileError::Damaged { part, .. }) => part,
            other => panic!("byte {at}: {other:?}"),
        }
    };
    let halves = [0..FILE.len() / 2, FILE.len() / 2..FILE.len()];
    let parts: Vec<Part> = std::thread::scope(|scope| {
        let threads = halves.map(|half| scope.spawn(move || half.map(part_at).collect::<Vec<_>>()));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    for part in [Part::Catalogue, Part::CoarseLevels, Part::Table(0), Part::Image(0)] {
        assert!(parts.contains(&part), "{part}");
    }
    assert!(parts.iter().any(|part| matches!(part, Part::Page { mesh: 0, .. })));
}

fn seal(bytes: &mut [u8]) {
    let sum = crc32fast::hash(&bytes[..40]);
    bytes[40..44].copy_from_slice(&sum.to_le_bytes());
}

#[test]
fn a_newer_version_and_another_kind_of_file_are_named() {
    let mut bytes = FILE.to_vec();
    bytes[8] = 77;
    seal(&mut bytes);
    let error = read_whole(bytes).unwrap_err();
    assert!(matches!(error, FileError::Newer(77)) && error.to_string().contains("version 77"));
    assert!(matches!(read_whole(b"ply\n".to_vec()), Err(FileError::NotDrift)));
}

fn catalogue_start() -> usize {
    u64::from_le_bytes(FILE[20..28].try_into().unwrap()) as usize
}

/// The file with another catalogue, and checksums to match.
fn with_catalogue(record: &[u8]) -> Vec<u8> {
    let (start, chunk) = (catalogue_start(), compress_to_vec(record, 0));
    let mut bytes = [&FILE[..start], &chunk].concat();
    bytes[12..20].copy_from_slice(&((start + chunk.len()) as u64).to_le_bytes());
    bytes[28..36].copy_from_slice(&(chunk.len() as u64).to_le_bytes());
    bytes[36..40].copy_from_slice(&crc32fast::hash(&chunk).to_le_bytes());
    seal(&mut bytes);
    bytes
}

/// Seven zeros are an empty mesh, which takes hundreds of bytes in memory.
#[test]
fn a_false_count_is_refused_before_any_item_is_read() {
    let record = [&[0xff, 0xff, 0xff, 0xff, 0x0f][..], &[0; 700]].concat();
    let error = read_whole(with_catalogue(&record)).unwrap_err().to_string();
    assert!(error.ends_with("a list has more items than there are bytes"), "{error}");
}

/// A faulty writer would give its mistakes good checksums.
#[test]
fn a_wrong_catalogue_with_a_right_checksum_never_panics() {
    let catalogue = decompress_to_vec(&FILE[catalogue_start()..]).unwrap();
    let is_refused = |&(at, change): &(usize, u8)| {
        let mut changed = catalogue.clone();
        changed[at] ^= change;
        let bytes = with_catalogue(&changed);
        let read = block_on(async {
            let file = DriftFile::open(bytes).await?;
            file.model().bounds_of(&file.model().pose(Some((0, 0.2))));
            file.check().await
        });
        read.is_err()
    };
    assert!(!is_refused(&(0, 0)));
    let changes = (0..catalogue.len()).map(|at| (at, [1, 0x7f, 0x80][at % 3]));
    assert!(changes.filter(is_refused).count() > 200);
}

/// Serves the catalogue, and then fails in one of three ways.
struct Failing(u8);

impl PageSource for Failing {
    fn length(&self) -> u64 {
        FILE.len() as u64
    }

    fn read(&self, range: Range<u64>, reply: Reply) {
        match self.0 {
            _ if range.start == 0 || range.end == self.length() => FILE.to_vec().read(range, reply),
            0 => reply.send(Err(io::Error::other("the line is down"))),
            1 => reply.send(Ok(Vec::new())),
            _ => drop(reply),
        }
    }
}

#[test]
fn a_source_that_fails_gives_too_little_or_never_answers_is_an_error() {
    for (way, words) in (0..).zip(["the line is down", "the wrong length", "gave no answer"]) {
        let file = block_on(DriftFile::open(Failing(way))).unwrap();
        let error = block_on(file.read_coarse()).unwrap_err().to_string();
        assert!(error.starts_with("the coarse level") && error.ends_with(words), "{error}");
    }
}
