//! The work queues, as the GPU holds them.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, UVec4};

/// Invocations in a culling workgroup.
pub const WORKGROUP: u32 = 256;
/// The most groups that an entry of [`RUNS`] names.
pub const RUN_ITEMS: u32 = 16;
/// The most clusters that an entry of [`GROUPS`] names.
pub const GROUP_ITEMS: u32 = 4;

/// The queue of runs of groups to test.
pub const RUNS: u32 = 0;
/// The queue of groups whose clusters are to be tested.
pub const GROUPS: u32 = 1;
/// The queue of instances for the late phase to test again.
pub const HIDDEN_INSTANCES: u32 = 2;
/// The queue of clusters for the late phase to test again.
pub const HIDDEN_CLUSTERS: u32 = 3;
/// The first queue of solid clusters to draw; there is one for each size class.
pub const DRAWS: u32 = 4;
/// Clusters of at most 128, 64, 32 and 16 triangles and vertices.
pub const SIZE_CLASSES: u32 = 4;
/// The clusters of the first size class that a workgroup of the rasteriser draws at once. It draws
/// twice as many of each further class.
pub const WORKGROUP_CLUSTERS: u32 = 2;
/// The most clusters that it takes in all.
pub const MOST_TOGETHER: u32 = 16;
/// Enough workgroups to fill a large GPU several times. Past this, each takes more clusters, and
/// waits for memory once for them all.
pub const AMPLE_WORKGROUPS: u32 = 4096;
/// The queue of alpha-tested clusters to draw, and for a light the blended ones too.
pub const CUTOUTS: u32 = DRAWS + SIZE_CLASSES;
/// The queue of blended clusters to draw.
pub const BLENDS: u32 = CUTOUTS + 1;
/// The number of queues.
pub const QUEUES: u32 = BLENDS + 1;
/// Where the view's number starts in [`Entry::count`].
pub const VIEW_SHIFT: u32 = 8;
/// The number of [`Batch`]es: three for each kind of surface.
pub const BATCHES: u32 = 9;

/// In place of a phase's number, the whole frame.
pub const BOTH_PHASES: u32 = 2;
/// The label of a cluster that found no room in the table, and is not drawn.
pub const NO_LABEL: u32 = u32::MAX;
/// The places that a cluster tries in the table of labels.
pub const LABEL_PROBES: u32 = 32;
/// How many of those depend on its key alone, and not on its address.
pub const SHARED_PROBES: u32 = 4;
/// Instances whose numbers differ only in so many low bits get labels side by side.
pub const NEIGHBOUR_BITS: u32 = 5;

/// The kinds of surface, each of which has its own rasteriser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surfaces {
    /// Those in [`DRAWS`].
    Solid,
    /// Those in [`CUTOUTS`].
    Cutout,
    /// Those in [`BLENDS`].
    Blended,
}

impl Surfaces {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Solid, Self::Cutout, Self::Blended];

    /// The number of their [`Batch`] for a phase's number or [`BOTH_PHASES`].
    pub fn batch(self, phase: u32) -> u32 {
        3 * self as u32 + phase
    }
}

/// One entry of any queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The instance.
    pub instance: u32,
    /// The first group or cluster in the pool.
    pub address: u32,
    /// How many follow one another there. The view's number is above [`VIEW_SHIFT`].
    pub count: u32,
    /// In [`GROUPS`] the group's address, or `NO_GROUP` if the group is the whole cut. In [`DRAWS`] the cluster's label.
    pub link: u32,
}

/// What a label stands for. A pixel of the visibility buffer holds a label and a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Label {
    /// The instance.
    pub instance: u32,
    /// The cluster's address.
    pub cluster: u32,
}

/// The clusters that one dispatch of the rasteriser draws, by size class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    /// The three words of the dispatch.
    pub arguments: UVec3,
    /// The fewest clusters that a workgroup takes. It draws them a few at a time.
    pub together: u32,
    /// The first entry.
    pub first: UVec4,
    /// The number of entries.
    pub count: UVec4,
    /// Where each class's workgroups end.
    pub workgroup_ends: UVec4,
}

/// Where the queues are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Queues {
    /// The first entry and the capacity of each, in x and y.
    pub spans: [UVec4; QUEUES as usize],
    /// The number of instance slots.
    pub instances: u32,
    /// Shifts a 32-bit hash down to a label.
    pub label_shift: u32,
    /// Unused.
    pub padding: [u32; 2],
}

/// What a frame asked of the queues, whether or not it fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    /// Entries for each queue. Those of [`RUNS`] and [`GROUPS`] are the late phase's.
    pub wanted: [u32; QUEUES as usize],
    /// The early phase's entries for [`RUNS`].
    pub early_runs: u32,
    /// The early phase's entries for [`GROUPS`].
    pub early_groups: u32,
    /// Triangles in the clusters to draw.
    pub triangles: u32,
    /// Clusters that got [`NO_LABEL`].
    pub unlabelled: u32,
}

impl Counters {
    /// The most entries that each queue had to hold.
    pub fn demand(&self) -> [u32; QUEUES as usize] {
        let mut demand = self.wanted;
        demand[RUNS as usize] = demand[RUNS as usize].max(self.early_runs);
        demand[GROUPS as usize] = demand[GROUPS as usize].max(self.early_groups);
        demand
    }

    /// The clusters to draw.
    pub fn clusters(&self) -> u64 {
        self.wanted[DRAWS as usize..].iter().map(|&count| u64::from(count)).sum()
    }
}
