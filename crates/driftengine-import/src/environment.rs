//! Radiance and OpenEXR environments.

use std::io::{Cursor, ErrorKind};

use driftengine_model::{HdrImage, texel_count};
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError};

use crate::error::{Cause, malformed};
use crate::images::{too_large, unreadable};

pub(crate) fn read(bytes: &[u8]) -> Result<HdrImage, Cause> {
    match bytes {
        // The strict reader refuses `#?RGBE`, which is as common as `#?RADIANCE`.
        [b'#', b'?', ..] => decode(HdrDecoder::new_nonstrict(bytes).map_err(undecodable)?),
        [0x76, 0x2f, 0x31, 0x01, ..] => {
            let decoder = OpenExrDecoder::with_alpha_preference(Cursor::new(bytes), Some(false));
            decode(decoder.map_err(unreadable)?)
        }
        _ => Err(Cause::Unsupported("an environment should be Radiance .hdr or OpenEXR".into())),
    }
}

fn decode(decoder: impl ImageDecoder) -> Result<HdrImage, Cause> {
    let (width, height) = decoder.dimensions();
    texel_count(width, height).map_err(too_large)?;
    let channels = DynamicImage::from_decoder(decoder).map_err(undecodable)?.into_rgb32f();
    Ok(HdrImage { width, height, texels: channels.as_chunks().0.to_vec() })
}

fn undecodable(error: ImageError) -> Cause {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            malformed!("it is cut short")
        }
        other => unreadable(other),
    }
}
