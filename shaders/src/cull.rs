//! The programs of `driftengine-cull`.

use crate::{INDIRECT, Program, depth::PYRAMID};

pub(crate) const DECODE: &str =
    concat!(wgsl!("cluster/decode"), wgsl!("cluster/attributes"), wgsl!("cluster/deform"));
pub(crate) const VIEW: &str = concat!(wgsl!("cull/view"), wgsl!("cull/one_view"));
pub(crate) const VIEWS: &str = concat!(wgsl!("cull/view"), wgsl!("cull/many_views"));
pub(crate) const INSTANCE: &str = concat!(wgsl!("cull/instance"), wgsl!("cull/stance"));
pub(crate) const ENTRY: &str = wgsl!("cull/entry");
const BOUNDS: &str = wgsl!("cull/bounds");

const SELECT: &str = concat!(
    wgsl!("cull/lod"),
    wgsl!("cull/label"),
    wgsl!("cull/queue"),
    wgsl!("cull/select"),
    wgsl!("cull/plan"),
    wgsl!("cull/wish")
);

/// Selects the clusters of a scene that a camera draws.
pub const CLUSTERS: Program = Program {
    name: "cull",
    files: &[INDIRECT, PYRAMID, DECODE, VIEW, INSTANCE, BOUNDS, ENTRY, SELECT],
};

/// Selects those that many lights draw.
pub const CASTERS: Program = Program {
    name: "cull_casters",
    files: &[INDIRECT, PYRAMID, DECODE, VIEWS, INSTANCE, BOUNDS, ENTRY, SELECT],
};

/// Writes indexed indirect draws for someone else's renderer.
pub const DRAWS: Program =
    Program { name: "draws", files: &[INDIRECT, PYRAMID, VIEW, BOUNDS, wgsl!("cull/draws")] };

/// Resolves that renderer's multisampled depth for the pyramid.
pub const DRAWS_RESOLVE: Program =
    Program { name: "draws_resolve", files: &[wgsl!("cull/draws_resolve")] };

pub(crate) const PROGRAMS: &[Program] = &[CLUSTERS, CASTERS, DRAWS, DRAWS_RESOLVE];
