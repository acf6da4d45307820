//! The whole pass on the CPU.

use glam::{UVec2, Vec4, ivec2, uvec2};

use crate::{
    Plan, Sample, Step,
    exposure::{adapt, meter, shown_stops},
    layout::Stops,
    present::{composite, develop},
    resolve::{Kept, Resolve},
    tone::sane_color,
};

/// One view's state, for the CPU twin of `PostPass`.
#[derive(Clone, Debug, Default)]
pub struct CpuPost {
    stops: Stops,
    history: Vec<Kept>,
    means: Vec<Vec4>,
}

impl CpuPost {
    /// What automatic exposure last chose, before compensation.
    pub fn stops(&self) -> f32 {
        self.stops.chosen
    }

    /// Carries out `plan` on the sample of each pixel. Gives the picture's rows, not yet quantised.
    pub fn run(&mut self, plan: &Plan, sample: impl Fn(UVec2) -> Sample) -> Vec<Vec4> {
        let Plan { size, format, frame, .. } = *plan;
        let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y)));
        let mut samples: Vec<_> = pixels.map(sample).collect();
        if plan.meters() {
            let shown = shown_stops(self.stops, frame.lingering);
            let chosen = adapt(&meter(&samples, size), shown, frame.adaptation);
            self.stops = Stops { chosen, before: shown };
        }
        let exposure =
            frame.exposure * if frame.automatic != 0 { self.stops().exp2() } else { 1.0 };
        for sample in &mut samples {
            sample.color = develop(format, sample.color, exposure);
            sample.depth = sane_color(Vec4::splat(sample.depth)).x;
        }

        self.history.resize(samples.len(), Kept::default());
        let size = size.as_ivec2();
        let resolve = Resolve { format, size, samples: &samples, history: &self.history };
        let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y)));
        let show = |color| composite(format, color, frame.background);
        match plan.step {
            Step::Direct => return samples.iter().map(|sample| show(sample.color)).collect(),
            Step::Accumulate(_) => {
                self.means.resize(samples.len(), Vec4::ZERO);
                let kept = |(pixel, mean)| resolve.accumulate(pixel, mean, &frame);
                self.history = pixels.zip(&mut self.means).map(kept).collect();
            }
            Step::Repeat => {}
            Step::Reproject => self.history = pixels.map(|at| resolve.reproject(at)).collect(),
        }
        self.history.iter().map(|kept| show(kept.color)).collect()
    }
}
