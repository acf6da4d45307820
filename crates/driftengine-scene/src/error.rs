//! Why an edit was refused.

use driftengine_cluster::{BakeError, PoolFull};
use driftengine_model::ModelError;

/// Why an edit was refused. The scene is as it was before.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// The handle's mesh, material or instance was removed.
    #[error("that {0} is not in the scene")]
    Stale(&'static str),
    /// A mesh or material cannot be removed while an instance uses it.
    #[error("that {0} is still used by an instance")]
    InUse(&'static str),
    /// An instance needs a material for each of its mesh's slots.
    #[error("the mesh has {slots} material slots, and {given} materials were given")]
    TooFewMaterials {
        /// The mesh's slots.
        slots: u32,
        /// The materials given.
        given: usize,
    },
    /// A transform is not finite, scales by over 10¹⁵, or moves by over 1.7 × 10¹⁰.
    #[error("an instance's transform is not finite, or is out of range")]
    Transform,
    /// A material has a factor that is not finite.
    #[error("a material's factors are not all finite")]
    Material,
    /// The instances would not fit in one binding.
    #[error("this device holds at most {0} instances")]
    TooManyInstances(u64),
    /// The geometry would not fit in one binding.
    #[error(transparent)]
    Full(#[from] PoolFull),
    /// A model is not well formed.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A model's mesh could not be baked.
    #[error(transparent)]
    Bake(#[from] BakeError),
}
