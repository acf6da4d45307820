//! How long the queues are, and what to do when a frame wants more.

use std::array::from_fn;

use crate::layout::{BLENDS, CUTOUTS, Counters, Entry, HIDDEN_INSTANCES, Label, QUEUES, Surfaces};

/// The visibility buffer has 25 bits for a label.
const MOST_LABELS: u64 = 1 << 25;
/// In a small table two clusters at one depth might swap labels from frame to frame.
const LEAST_LABELS: u64 = 1 << 16;
/// Keeps counts of invocations within 32 bits, and memory within reason.
const MOST_QUEUE_BYTES: u64 = 512 << 20;

/// How much a scene could put in the queues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneTotals {
    /// Instance slots, vacant ones too.
    pub instances: u32,
    /// Clusters at all levels of detail, over all instances.
    pub clusters: u64,
}

impl SceneTotals {
    /// The totals for drawing it from several views at once, of which few see any one instance.
    #[must_use]
    pub fn times(self, views: u32) -> Self {
        Self {
            instances: self.instances * views.min(2),
            clusters: self.clusters * u64::from(views),
        }
    }
}

/// The lengths of `N` queues that share a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lengths<const N: usize>(pub [u32; N]);

impl<const N: usize> Lengths<N> {
    /// Whether every queue holds its `demand`.
    pub fn hold(&self, demand: &[u32; N]) -> bool {
        self.0.iter().zip(demand).all(|(length, wanted)| length >= wanted)
    }

    /// The bytes that they take, at `entry_bytes` for an entry of each.
    pub fn bytes(&self, entry_bytes: [u32; N]) -> u64 {
        self.0.iter().zip(entry_bytes).map(|(&n, bytes)| u64::from(n) * u64::from(bytes)).sum()
    }

    /// Grows them to at least `guess`, and ahead of `demand`, within `limit` bytes.
    ///
    /// Returns the share of `limit` that `demand` takes.
    pub fn fit(
        &mut self,
        guess: [u32; N],
        demand: [u32; N],
        entry_bytes: [u32; N],
        limit: u64,
    ) -> f32 {
        let limit = limit.min(MOST_QUEUE_BYTES);
        let load = Self(demand).bytes(entry_bytes) as f64 / limit as f64;
        let ahead = |length: u32| length.saturating_add(length / 4);
        let least = Self(from_fn(|queue| guess[queue].max(ahead(demand[queue])).max(1)));
        let grown = Self(from_fn(|queue| {
            if least.0[queue] > self.0[queue] { ahead(least.0[queue]) } else { self.0[queue] }
        }));
        if grown.bytes(entry_bytes) <= limit {
            *self = grown;
        } else if !self.hold(&demand) || self.0 == [0; N] {
            // Meet the demand, or half fill the buffer with it, and share out the rest.
            let met = if load < 1.0 { 1.0 } else { 0.5 / load };
            let spare = (1.0 - load * met) * limit as f64 / least.bytes(entry_bytes) as f64;
            let length = |queue: usize| {
                (f64::from(demand[queue]) * met) as u32 + (f64::from(least.0[queue]) * spare) as u32
            };
            *self = Self(from_fn(length));
        }
        load as f32
    }
}

/// The sizes of one view's culling buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// Entries in each queue.
    pub queues: Lengths<{ QUEUES as usize }>,
    /// The length of the table of labels: a power of two. 1 is for lights, which need none.
    pub labels: u32,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { queues: Lengths([0; QUEUES as usize]), labels: 2 }
    }
}

impl Capacity {
    /// Whether nothing was left out of the frame that gave `counters`.
    pub fn held(&self, counters: &Counters) -> bool {
        self.queues.hold(&counters.demand()) && counters.unlabelled == 0
    }

    /// Grows to suit the scene and the last known `counters`, each buffer within `limit` bytes.
    ///
    /// With no `first_guess` at a queue's length, it picks one that few views outgrow. Returns the
    /// share of the most that could be held which `counters` takes.
    pub fn fit(
        &mut self,
        scene: SceneTotals,
        surfaces: &[Surfaces],
        counters: &Counters,
        first_guess: Option<u32>,
        limit: u64,
    ) -> f32 {
        let ample = u64::from(scene.instances / 2 + (1 << 18)).min(scene.clusters) as u32;
        let mut guess = [first_guess.unwrap_or(ample); QUEUES as usize];
        guess[HIDDEN_INSTANCES as usize] = first_guess.unwrap_or(scene.instances);
        for (kind, queue) in [(Surfaces::Cutout, CUTOUTS), (Surfaces::Blended, BLENDS)] {
            guess[queue as usize] *= u32::from(surfaces.contains(&kind));
        }
        let entry_bytes = [size_of::<Entry>() as u32; QUEUES as usize];
        let load = self.queues.fit(guess, counters.demand(), entry_bytes, limit);

        if self.labels == 1 {
            return load;
        }
        // At most half full, a search for a free label is short.
        let wanted = counters.clusters() * 2;
        let roomy = wanted.max(u64::from(guess[0]) * 2).max(LEAST_LABELS).next_power_of_two();
        let most = 1 << (limit / size_of::<Label>() as u64).clamp(2, MOST_LABELS).ilog2();
        self.labels = self.labels.max(roomy.min(most) as u32);
        load.max(wanted as f32 / most as f32)
    }
}

/// Raises the LOD error while a view wants more than the queues can ever hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coarsening {
    floor: f32,
    calm_frames: u32,
    patience: u32,
}

impl Coarsening {
    /// The LOD error to draw with, given the one asked for.
    pub fn lod_error(&self, asked: f32) -> f32 {
        if asked < self.floor { self.floor } else { asked }
    }

    /// Takes in a frame that was drawn at `lod_error`, and its load as [`Capacity::fit`] gives it.
    pub fn observe(&mut self, lod_error: f32, load: f32) {
        if load >= 0.9 {
            // Triangles go as the inverse square of the error.
            let coarser = (lod_error * (2.0 * load).sqrt()).clamp(0.125, 1e6);
            if coarser > self.floor {
                // Each failure waits longer to try for detail, so the picture does not pump.
                let patience = (self.patience * 2).clamp(64, 1 << 16);
                *self = Self { floor: coarser, calm_frames: 0, patience };
            }
        } else if load < 0.2 && self.floor > 0.0 {
            self.calm_frames += 1;
            if self.calm_frames >= self.patience {
                self.floor = if self.floor > 0.125 { self.floor / 2.0 } else { 0.0 };
                self.calm_frames = 0;
            }
        }
    }
}
