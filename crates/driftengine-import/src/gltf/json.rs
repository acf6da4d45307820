//! Parsing the JSON.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Cause, malformed};
use crate::text;

/// glTF allows an integer to be written `3.0` or `3e0`, which serde refuses. Few files do, so they
/// take a second, slower pass.
pub(super) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Cause> {
    let json = String::from_utf8_lossy(text::without_bom(json));
    serde_json::from_str(&json).or_else(|first| {
        let second = serde_json::from_str(&json).and_then(|mut tree| {
            restore_integers(&mut tree);
            serde_json::from_value(tree)
        });
        // Only the first pass knows the line, but it may have stopped at a harmless number.
        second.map_err(|second| match first.to_string().starts_with(&second.to_string()) {
            true => malformed!("invalid glTF: {first}"),
            false => malformed!("invalid glTF: {second}"),
        })
    })
}

fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&real| real as u64 as f64 == real) {
                *number = (whole as u64).into();
            }
        }
        _ => {}
    }
}
