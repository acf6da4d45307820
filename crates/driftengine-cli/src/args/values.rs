//! Parsers of the options' values.

use std::{path::PathBuf, str::FromStr};

use glam::{DVec3, Vec4};

use crate::input::is_drift;

pub fn number(text: &str) -> Result<f64, String> {
    let number = f64::from_str(text.trim()).ok().filter(|&number| (number as f32).is_finite());
    number.ok_or_else(|| format!("`{text}` is not a number within ±3e38"))
}

fn number_where(text: &str, holds: fn(f64) -> bool, rule: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&number| holds(number)).ok_or_else(|| format!("it must be {rule}"))
}

pub fn positive(text: &str) -> Result<f64, String> {
    number_where(text, |number| number > 0.0, "above 0")
}

pub fn not_negative(text: &str) -> Result<f64, String> {
    number_where(text, |number| number >= 0.0, "0 or more")
}

pub fn stops(text: &str) -> Result<f64, String> {
    number_where(text, |stops| stops.abs() <= 40.0, "from -40 to 40")
}

pub fn field_of_view(text: &str) -> Result<f64, String> {
    number_where(text, |degrees| degrees > 0.0 && degrees < 180.0, "between 0 and 180")
}

pub fn point(text: &str) -> Result<DVec3, String> {
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    let three = <[f64; 3]>::try_from(numbers);
    three.map(DVec3::from).map_err(|_| "give three numbers with commas between".into())
}

pub fn direction(text: &str) -> Result<DVec3, String> {
    point(text)?.try_normalize().ok_or_else(|| "a direction cannot be zero".into())
}

pub fn background(text: &str) -> Result<Vec4, String> {
    if text == "transparent" { Ok(Vec4::ZERO) } else { Ok(point(text)?.as_vec3().extend(1.0)) }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|&pixels| pixels > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(x, y)| Some([side(x)?, side(y)?]));
    sides.ok_or_else(|| "give a width and a height above 0, such as 1920x1080".into())
}

/// Another extension is more likely a slip than a wish, and could overwrite the source.
pub fn drift_path(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text))
        .filter(|path| is_drift(path))
        .ok_or_else(|| "it must end in .drift".into())
}
