//! Where the bytes are: GLB chunks, data URIs and files beside the model.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use percent_encoding::percent_decode_str;

use super::schema::{Buffer, Document};
use crate::context::Context;
use crate::error::{Cause, malformed};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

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

/// The bytes of each buffer. One that only stands in for compressed data is empty.
pub(super) fn buffers<'a>(
    document: &Document,
    mut binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Vec<Cow<'a, [u8]>>, Cause> {
    let load = |(index, buffer)| {
        load(buffer, binary.take(), context)
            .map_err(|cause| cause.within(format!("buffer {index}")))
    };
    document.buffers.iter().enumerate().map(load).collect()
}

fn load<'a>(
    buffer: &Buffer,
    binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Cow<'a, [u8]>, Cause> {
    let is_fallback = buffer.extensions.meshopt.as_ref().is_some_and(|meshopt| meshopt.fallback);
    let bytes = match (&buffer.uri, binary) {
        _ if is_fallback && cfg!(feature = "meshopt") => return Ok(Cow::default()),
        (Some(uri), _) => Cow::Owned(read_uri(uri, context)?),
        (None, Some(binary)) => Cow::Borrowed(binary),
        // Marking a stand-in is optional. Any view that does read from it fails.
        (None, None) => return Ok(Cow::default()),
    };
    let (actual, declared) = (bytes.len(), buffer.byte_length);
    if actual < declared {
        return Err(malformed!("cut short: it has {actual} bytes, but should have {declared}"));
    }
    Ok(bytes)
}

fn read_uri(uri: &str, context: &Context) -> Result<Vec<u8>, Cause> {
    let Some(data) = uri.strip_prefix("data:") else {
        return context.read_companion(&percent_decode_str(uri).decode_utf8_lossy());
    };
    let (_, encoded) =
        data.split_once(";base64,").ok_or_else(|| malformed!("its data URI is not base64"))?;
    BASE64.decode(encoded).map_err(|error| malformed!("its data URI is not base64: {error}"))
}
