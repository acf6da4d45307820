//! Flags the clusters whose normals have to follow their triangles in a pose.

use driftengine_model::Mesh;

use super::encode::PackedGroup;
use crate::codec::given_normal;
use crate::layout::{FLAT_NORMALS, NO_GROUP, TURNS_NORMALS};

/// Whether any of a material slot's normals come from the source, and whether any do not.
#[derive(Clone, Copy, Default)]
struct Origins {
    given: bool,
    generated: bool,
}

/// It goes by material slot, which a triangle keeps at every level.
pub(super) fn flag(mesh: &Mesh, groups: &mut [PackedGroup]) {
    if !mesh.dynamic && mesh.morph_targets.is_empty() {
        return;
    }
    let mut slots = vec![Origins::default(); mesh.slot_count()];
    for (corner, &vertex) in mesh.indices.iter().enumerate() {
        let slot = mesh.material_slots.as_ref().map_or(0, |slots| slots[corner / 3]);
        let normal = mesh.normals.as_ref().and_then(|all| given_normal(all[vertex as usize]));
        slots[usize::from(slot)].given |= normal.is_some();
        slots[usize::from(slot)].generated |= normal.is_none();
    }
    for cluster in groups.iter_mut().flat_map(|group| &mut group.clusters) {
        let Origins { given, generated } = slots[cluster.material_slot() as usize];
        if generated || mesh.dynamic {
            cluster.format |= TURNS_NORMALS;
        }
        // A coarser level's normals are fitted to the source's faces, not to its own.
        if mesh.flat_shaded && !given && cluster.finer_group == NO_GROUP {
            cluster.format |= FLAT_NORMALS;
        }
    }
}
