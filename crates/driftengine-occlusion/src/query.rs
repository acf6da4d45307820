//! Asking what is hidden.

use glam::Mat4;

use crate::{
    Aabb, OcclusionBuffer, OcclusionError,
    footprint::{Footprints, LANES, exact},
    levels::Glances,
    view::View,
};

/// Bounds are projected this many at a time and then looked up, which keeps unpredictable branches
/// out of the arithmetic.
const RUN: usize = u64::BITS as usize;

/// The bits of each byte, least first.
const UNPACKED: [[bool; 8]; 256] = {
    let (mut table, mut bit) = ([[false; 8]; 256], 0);
    while bit < 256 * 8 {
        table[bit / 8][bit % 8] = (bit / 8) >> (bit % 8) & 1 != 0;
        bit += 1;
    }
    table
};

impl OcclusionBuffer {
    /// Whether `bounds` under `model` are proven hidden. For many, a batch is much faster.
    ///
    /// Bounds that cross the near plane, reach off the frame, are inverted or are not finite are
    /// never hidden. Nor is anything until a frame is [finished](crate::Frame::finish).
    pub fn hides(&self, model: Mat4, bounds: Aabb) -> bool {
        self.view.as_ref().is_some_and(|view| self.hidden_bits::<1>(view, &[model], &[bounds]) != 0)
    }

    /// Sets `hidden[i]` to [`hides(models[i], bounds[i])`](Self::hides).
    ///
    /// # Errors
    /// If the slices differ in length. All of `hidden` is then false.
    pub fn hides_each(
        &self,
        models: &[Mat4],
        bounds: &[Aabb],
        hidden: &mut [bool],
    ) -> Result<(), OcclusionError> {
        hidden.fill(false);
        check_length(bounds, models.len())?;
        self.mark(models.chunks(RUN), bounds, hidden)
    }

    /// Sets `hidden[i]` to [`hides(model, bounds[i])`](Self::hides): for the parts of one object,
    /// or with the identity for bounds in world space.
    ///
    /// # Errors
    /// If the slices differ in length. All of `hidden` is then false.
    pub fn hides_each_under(
        &self,
        model: Mat4,
        bounds: &[Aabb],
        hidden: &mut [bool],
    ) -> Result<(), OcclusionError> {
        hidden.fill(false);
        self.mark(std::iter::repeat(&[model; RUN][..]), bounds, hidden)
    }

    fn mark<'a>(
        &self,
        models: impl Iterator<Item = &'a [Mat4]>,
        bounds: &[Aabb],
        hidden: &mut [bool],
    ) -> Result<(), OcclusionError> {
        check_length(bounds, hidden.len())?;
        let Some(view) = &self.view else { return Ok(()) };
        for ((models, bounds), hidden) in models.zip(bounds.chunks(RUN)).zip(hidden.chunks_mut(RUN))
        {
            let bits = self.hidden_bits::<{ RUN / LANES }>(view, &models[..bounds.len()], bounds);
            for (hidden, byte) in hidden.chunks_mut(8).zip(bits.to_le_bytes()) {
                match hidden.first_chunk_mut() {
                    Some(all) => *all = UNPACKED[usize::from(byte)],
                    None => hidden.copy_from_slice(&UNPACKED[usize::from(byte)][..hidden.len()]),
                }
            }
        }
        Ok(())
    }

    /// A bit for each hidden box, of at most `GROUPS * LANES`.
    fn hidden_bits<const GROUPS: usize>(
        &self,
        view: &View,
        models: &[Mat4],
        bounds: &[Aabb],
    ) -> u64 {
        let mut groups = [Footprints::default(); GROUPS];
        let (mut inside, mut loose) = (0, 0);
        for (group, (models, bounds)) in models.chunks(LANES).zip(bounds.chunks(LANES)).enumerate()
        {
            let padded;
            let (models, bounds) = match (models.first_chunk(), bounds.first_chunk()) {
                (Some(models), Some(bounds)) => (models, bounds),
                _ => {
                    padded = (pad(models), pad(bounds));
                    (&padded.0, &padded.1)
                }
            };
            let footprints = view.lanes.estimate(models, bounds);
            groups[group] = footprints;
            inside |= u64::from(footprints.inside) << (group * LANES);
            loose |= u64::from(footprints.loose) << (group * LANES);
        }

        // In a loop of its own, this does not wait on the divisions above.
        let mut glances = [Glances::default(); GROUPS];
        for (glances, footprints) in glances.iter_mut().zip(&groups[..bounds.len().div_ceil(LANES)])
        {
            *glances = self.levels.glances(footprints.rects);
        }

        let given = u64::MAX >> (RUN - bounds.len());
        let mut hidden = 0;
        for index in set_bits(inside & given) {
            let (group, lane) = (index / LANES, index % LANES);
            let (glances, nearest) = (&glances[group], groups[group].nearest.as_array()[lane]);
            hidden |= u64::from(self.levels.hides_at_a_glance(glances, lane, nearest)) << index;
        }
        for index in set_bits(inside & given & !hidden) {
            let (Footprints { rects, nearest, .. }, lane) = (&groups[index / LANES], index % LANES);
            let rect = rects.map(|side| side.as_array()[lane] as u32);
            hidden |= u64::from(self.levels.hides(rect, nearest.as_array()[lane])) << index;
        }
        for index in set_bits(loose & given & !hidden) {
            let found = exact(&view.screen_from_world, self.size(), &models[index], &bounds[index]);
            let is_hidden = found.is_some_and(|(rect, nearest)| self.levels.hides(rect, nearest));
            hidden |= u64::from(is_hidden) << index;
        }
        hidden
    }
}

fn check_length(bounds: &[Aabb], other: usize) -> Result<(), OcclusionError> {
    let bounds = bounds.len();
    if bounds == other { Ok(()) } else { Err(OcclusionError::BatchLength { bounds, other }) }
}

/// Fills the lanes by repeating the last item.
fn pad<T: Copy>(items: &[T]) -> [T; LANES] {
    std::array::from_fn(|lane| items[lane.min(items.len() - 1)])
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(index as usize)
    })
}
