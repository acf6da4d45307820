//! Primitives with `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use serde::Deserialize;

use super::accessor::{Accessor, Layout};
use super::data::Data;
use super::schema::Attributes;
use crate::error::{Cause, malformed};

#[derive(Default, Deserialize)]
pub(super) struct Extensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub compressed: Option<Compressed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    buffer_view: usize,
    /// The numbers are ids within the stream.
    attributes: Attributes,
}

pub(super) struct Decoded<'a> {
    mesh: draco_core::Mesh,
    ids: &'a Attributes,
}

impl Compressed {
    pub fn decode(&self, data: &Data) -> Result<Decoded<'_>, Cause> {
        // The decoder's tables take several times the memory of what it returns.
        let left = data.budget.left() as u64;
        let limits = DecodeLimits::default()
            .with_max_faces(left / 64)
            .with_max_points(left / 64)
            .with_max_decoded_bytes(left);
        let mut stream = DecoderBuffer::new(data.view(self.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|error| malformed!("its Draco data cannot be decoded: {error}"))?;
        data.budget.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
        data.budget.spend(mesh.num_points(), size_of::<[f32; 4]>())?;
        Ok(Decoded { mesh, ids: &self.attributes })
    }
}

impl Decoded<'_> {
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    pub fn attribute(&self, name: &str, layout: Layout) -> Result<Accessor<'static>, Cause> {
        let id = self.ids.get(name).and_then(|&id| u32::try_from(id).ok());
        let attribute = (id.and_then(|id| self.mesh.attribute_by_unique_id(id)))
            .filter(|attribute| usize::from(attribute.num_components()) == layout.width)
            .ok_or_else(|| malformed!("its Draco data has no {name} to match the accessor"))?;
        let values = attribute.read_f32s(self.mesh.num_points(), layout.width);
        Ok(Accessor::from_floats(&values, layout))
    }
}
