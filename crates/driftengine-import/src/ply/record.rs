//! One record of an element, whatever the encoding.

use glam::{DVec3, Vec3, Vec4};

use super::header::{Element, Header, Role, Scalar};
use crate::error::{Cause, malformed};
use crate::faces;
use crate::surface::Surface;

/// The numbers of a body, in order. An `f64` holds every PLY type exactly.
pub(super) trait Values {
    fn read(&mut self, scalar: Scalar) -> Result<f64, Cause>;
}

/// Collects consecutive records of one element.
pub(super) struct Records<'a> {
    element: &'a Element,
    vertex_count: usize,
    has_positions: bool,
    has_normals: bool,
    has_colors: bool,
    corners: Vec<u32>,
    pub surface: Surface,
}

impl<'a> Records<'a> {
    pub fn new(header: &Header, element: &'a Element) -> Self {
        let has_all = |role: fn(usize) -> Role| (0..3).all(|axis| element.has(role(axis)));
        Self {
            element,
            vertex_count: header.vertex_count,
            has_positions: has_all(Role::Position),
            has_normals: has_all(Role::Normal),
            has_colors: has_all(Role::Color),
            corners: Vec::new(),
            surface: Surface::default(),
        }
    }

    #[inline]
    pub fn read(&mut self, values: &mut impl Values) -> Result<(), Cause> {
        let (mut position, mut normal, mut color) = (DVec3::ZERO, Vec3::ZERO, Vec4::ONE);
        for property in &self.element.properties {
            let value = values.read(property.length.unwrap_or(property.scalar))?;
            match property.role {
                Role::Position(axis) => position[axis] = value,
                Role::Normal(axis) => normal[axis] = value as f32,
                Role::Color(channel) => color[channel] = (value / property.scalar.white()) as f32,
                Role::Polygon => self.read_polygon(values, length(value)?, property.scalar)?,
                Role::Strips => self.read_strips(values, length(value)?, property.scalar)?,
                Role::Ignored if property.length.is_some() => {
                    for _ in 0..length(value)? {
                        values.read(property.scalar)?;
                    }
                }
                Role::Ignored => {}
            }
        }
        if self.has_positions {
            self.surface.positions.push(position);
        }
        if self.has_normals {
            self.surface.normals.push(normal);
        }
        if self.has_colors {
            self.surface.colors.push(color);
        }
        Ok(())
    }

    #[inline]
    fn read_polygon(
        &mut self,
        values: &mut impl Values,
        length: u32,
        scalar: Scalar,
    ) -> Result<(), Cause> {
        self.corners.clear();
        for _ in 0..length {
            self.corners.push(self.vertex(values.read(scalar)?)?);
        }
        self.surface.faces.push(&self.corners);
        Ok(())
    }

    fn read_strips(
        &mut self,
        values: &mut impl Values,
        length: u32,
        scalar: Scalar,
    ) -> Result<(), Cause> {
        for remaining in (0..length).rev() {
            let value = values.read(scalar)?;
            if value != -1.0 {
                self.corners.push(self.vertex(value)?);
            }
            if value == -1.0 || remaining == 0 {
                self.surface.faces.indices.extend(faces::strip(&self.corners));
                self.corners.clear();
            }
        }
        Ok(())
    }

    #[inline]
    fn vertex(&self, value: f64) -> Result<u32, Cause> {
        let count = self.vertex_count;
        whole(value)
            .filter(|&index| (index as usize) < count)
            .ok_or_else(|| malformed!("a face uses vertex {value}, but there are {count} vertices"))
    }
}

#[inline]
fn length(value: f64) -> Result<u32, Cause> {
    whole(value).ok_or_else(|| malformed!("a list has length {value}"))
}

#[inline]
fn whole(value: f64) -> Option<u32> {
    Some(value as u32).filter(|&whole| f64::from(whole) == value)
}
