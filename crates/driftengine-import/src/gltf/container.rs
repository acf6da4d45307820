//! Where the bytes are: GLB chunks and buffers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use super::schema::{Buffer, Document, item};
use crate::companion::{Finder, Source};
use crate::error::{Cause, malformed};

/// The JSON, and a GLB's binary chunk.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Cause> {
    let Some(mut rest) = file.strip_prefix(b"glTF") else { return Ok((file, None)) };
    let (version, length) = (take_u32(&mut rest)?, take_u32(&mut rest)? as usize);
    if version != 2 {
        return Err(Cause::Unsupported(format!("it is GLB version {version}, and only 2 is read")));
    }
    if length > file.len() {
        let actual = file.len();
        return Err(malformed!("cut short: the header gives {length} bytes, and it has {actual}"));
    }
    let mut rest = file.get(12..length).unwrap_or_default();
    let json = take_chunk(&mut rest, b"JSON")?;
    let json = json.ok_or_else(|| malformed!("the first GLB chunk is not JSON"))?;
    let binary = if rest.is_empty() { None } else { take_chunk(&mut rest, b"BIN\0")? };
    Ok((json, binary))
}

fn take_u32(rest: &mut &[u8]) -> Result<u32, Cause> {
    let (bytes, after) =
        rest.split_first_chunk().ok_or_else(|| malformed!("a GLB header is cut short"))?;
    *rest = after;
    Ok(u32::from_le_bytes(*bytes))
}

/// The next chunk, if it is of this kind.
fn take_chunk<'a>(rest: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>, Cause> {
    let (length, actual_kind) = (take_u32(rest)? as usize, take_u32(rest)?.to_le_bytes());
    let chunk = rest.split_off(..length).ok_or_else(|| malformed!("a GLB chunk is cut short"))?;
    Ok((actual_kind == *kind).then_some(chunk))
}

/// The bytes of each buffer. A file is held once, however many buffers name it.
pub(super) struct Buffers<'a> {
    contents: Vec<Cow<'a, [u8]>>,
    content_of: Vec<usize>,
}

impl<'a> Buffers<'a> {
    pub fn load(
        document: &Document,
        mut binary: Option<&'a [u8]>,
        finder: &Finder,
    ) -> Result<Self, Cause> {
        let mut buffers = Self { contents: Vec::new(), content_of: Vec::new() };
        let mut files = HashMap::new();
        for (index, buffer) in document.buffers.iter().enumerate() {
            buffers
                .push(buffer, binary.take(), finder, &mut files)
                .map_err(|cause| cause.within(format!("buffer {index}")))?;
        }
        Ok(buffers)
    }

    pub fn total_bytes(&self) -> usize {
        self.contents.iter().map(|content| content.len()).sum()
    }

    pub fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], Cause> {
        let bytes = &self.contents[*item(&self.content_of, buffer, "buffer")?];
        (bytes.get(offset..).and_then(|rest| rest.get(..length)))
            .ok_or_else(|| malformed!("it ends past the {} bytes of buffer {buffer}", bytes.len()))
    }

    /// `files` says which of the contents each file that has been read is.
    fn push(
        &mut self,
        buffer: &Buffer,
        binary: Option<&'a [u8]>,
        finder: &Finder,
        files: &mut HashMap<PathBuf, usize>,
    ) -> Result<(), Cause> {
        let is_fallback = buffer.extensions.meshopt.as_ref().is_some_and(|it| it.fallback);
        let stand_in = (Source::Memory(Cow::default()), 0);
        let (source, declared) = match (&buffer.uri, binary) {
            _ if is_fallback && cfg!(feature = "meshopt") => stand_in,
            (Some(uri), _) => (uri.locate(|name| finder.find(name))?, buffer.byte_length),
            (None, Some(binary)) => (Source::Memory(binary.into()), buffer.byte_length),
            // Marking a stand-in for compressed data is optional. A view that reads from it fails.
            (None, None) => stand_in,
        };
        let next = self.contents.len();
        let content = match &source {
            Source::File(path) => *files.entry(path.clone()).or_insert(next),
            Source::Memory(_) => next,
        };
        if content == next {
            self.contents.push(source.read()?);
        }
        self.content_of.push(content);
        let actual = self.contents[content].len();
        if actual < declared {
            return Err(malformed!("cut short: it has {actual} bytes, but should have {declared}"));
        }
        Ok(())
    }
}
