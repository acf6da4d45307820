//! URIs, which name a file or hold its bytes.

use std::borrow::Cow;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::companion::Source;
use crate::error::{Cause, malformed};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// It is without the white space that glTF tells readers to remove, as in base64 that is wrapped.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Uri(String);

impl From<String> for Uri {
    fn from(mut text: String) -> Self {
        if memchr::memchr3(b'\t', b'\n', b'\r', text.as_bytes()).is_some() {
            text = text.replace(['\t', '\n', '\r'], "");
        }
        let trimmed = text.trim_matches(|letter| letter <= ' ');
        Self(if trimmed.len() < text.len() { trimmed.into() } else { text })
    }
}

impl Uri {
    /// The file that it names, unless it holds the data itself.
    pub fn file_name(&self) -> Option<Cow<'_, str>> {
        let is_data = self.0.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        (!is_data).then(|| percent_decode_str(&self.0).decode_utf8_lossy())
    }

    pub fn locate(
        &self,
        find: impl Fn(&str) -> Result<PathBuf, Cause>,
    ) -> Result<Source<'static>, Cause> {
        let Some(name) = self.file_name() else { return Ok(Source::Memory(self.data()?.into())) };
        // Some exporters do not escape a percent sign.
        find(&name).or_else(|cause| find(&self.0).map_err(|_| cause)).map(Source::File)
    }

    fn data(&self) -> Result<Vec<u8>, Cause> {
        let (kind, data) =
            self.0.split_once(',').ok_or_else(|| malformed!("its data URI has no comma"))?;
        let data = Cow::from(percent_decode_str(data));
        if !kind.to_ascii_lowercase().ends_with(";base64") {
            return Ok(data.into_owned());
        }
        BASE64.decode(data).map_err(|error| malformed!("its data URI is not base64: {error}"))
    }
}
