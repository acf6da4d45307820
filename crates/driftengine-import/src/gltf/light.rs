//! `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use driftengine_model::{LightKind, Model};
use glam::Vec3;
use serde::Deserialize;

use super::schema::item;
use crate::context::Context;
use crate::error::Cause;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Lights {
    lights: Vec<Light>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Light {
    #[serde(rename = "type")]
    kind: String,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spot {
    inner_cone_angle: f32,
    outer_cone_angle: Option<f32>,
}

impl Lights {
    /// Adds the lights that make sense, and renumbers them in the model's nodes.
    pub fn add_to(&self, model: &mut Model, context: &mut Context) -> Result<(), Cause> {
        let mut renumbered = vec![None; self.lights.len()];
        for (index, light) in self.lights.iter().enumerate() {
            match light.convert() {
                Ok(light) => {
                    renumbered[index] = Some(model.lights.len());
                    model.lights.push(light);
                }
                Err(reason) => context.warn(format!("light {index} is left out: {reason}")),
            }
        }
        for node in &mut model.nodes {
            if let Some(index) = node.light {
                node.light = *item(&renumbered, index, "light")?;
            }
        }
        Ok(())
    }
}

impl Light {
    fn convert(&self) -> Result<driftengine_model::Light, String> {
        let kind = match self.kind.as_str() {
            "directional" => LightKind::Directional,
            "point" => LightKind::Point,
            "spot" => {
                // Exporters round π/2 upwards.
                let outer = self.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).min(FRAC_PI_2);
                LightKind::Spot { inner: self.spot.inner_cone_angle.min(outer).max(0.0), outer }
            }
            other => return Err(format!("its type is `{other}`")),
        };
        let light = driftengine_model::Light {
            color: self.color.map_or(Vec3::ONE, Vec3::from),
            // Some exporters write 0 for no range.
            range: self.range.filter(|&range| range != 0.0 && range != f32::INFINITY),
            ..driftengine_model::Light::new(kind, self.intensity.unwrap_or(1.0))
        };
        light.validate().map(|()| light).map_err(|error| error.to_string())
    }
}
