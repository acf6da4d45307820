//! Keeping the area that passes an alpha test the same at every level (after Castaño, 2010).

use driftengine_model::Image;
use glam::{DVec2, IVec2, Vec2};

use crate::cpu::bilinear;

const QUANTILES: usize = 1024;
/// Sorted alphas are kept in this many steps to a code.
const CODE: f32 = 256.0;
/// In a smaller level, one part of the image would be covered at the cost of another.
const LEAST_SIDE: u32 = 16;

/// How alpha is distributed over each level, as bilinear filtering gives it.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    levels: Vec<Vec<u16>>,
}

impl Coverage {
    pub(crate) fn new(image: &Image, mips: &[Image]) -> Self {
        let usable = mips.iter().filter(|mip| mip.width.max(mip.height) >= LEAST_SIDE);
        Self { levels: [image].into_iter().chain(usable).map(quantiles).collect() }
    }

    /// For each level, the factor on alpha that makes as much of it pass `cutoff` as of the first.
    ///
    /// They end before a level with too little contrast for any factor to do that, such as a fence
    /// averaged to grey. The test then goes on reading the last level, which is noisy but unbiased.
    pub(crate) fn alpha_scales(&self, cutoff: f32) -> Vec<f32> {
        let Some((first, coarser)) = self.levels.split_first() else { return vec![1.0] };
        let cutoff = cutoff * 255.0 * CODE;
        let failing = |level: &[u16], cutoff| level.partition_point(|&at| f32::from(at) < cutoff);
        let wanted = failing(first, cutoff);
        if wanted == 0 || wanted == QUANTILES {
            return vec![1.0; self.levels.len()];
        }
        let slack = ((QUANTILES - wanted) / 10).clamp(1, QUANTILES / 50);
        let scale = |level: &Vec<u16>| {
            let threshold = f32::from(level[wanted - 1]).midpoint(level[wanted].into());
            // A sampler may round its result to a whole code.
            let holds = |error: f32| failing(level, threshold + error).abs_diff(wanted) <= slack;
            (threshold > 0.0 && holds(-CODE / 2.0) && holds(CODE / 2.0)).then(|| cutoff / threshold)
        };
        [1.0].into_iter().chain(coarser.iter().map_while(scale)).collect()
    }
}

fn quantiles(level: &Image) -> Vec<u16> {
    // The R2 sequence, which falls into step with no pattern in the image.
    const STRIDE: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    let size = IVec2::new(level.width as i32, level.height as i32);
    let alpha = |at: IVec2| {
        let at = at.rem_euclid(size);
        f32::from(level.texels()[(at.y * size.x + at.x) as usize][3])
    };
    let sample = |index: usize| {
        let position: Vec2 = (STRIDE * index as f64).fract().as_vec2() * size.as_vec2();
        (bilinear(position, alpha) * CODE + 0.5) as u16
    };
    let count = (16 * level.texels().len().min(QUANTILES)).next_multiple_of(QUANTILES);
    let mut samples: Vec<u16> = (0..count).map(sample).collect();
    samples.sort_unstable();
    samples.chunks(count / QUANTILES).map(|run| run[run.len() / 2]).collect()
}
