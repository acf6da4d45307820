//! Recording a frame in as few passes as its timing allows.

use crate::Timer;

/// An encoder that keeps one compute pass open from step to step.
///
/// A step is named `stage/step`, or just `stage`. Beginning a pass costs time on both processors,
/// so a new one begins only where the [`Timer`] needs it or something else came between.
#[derive(Debug)]
pub struct Recorder<'a> {
    encoder: &'a mut wgpu::CommandEncoder,
    timer: &'a mut Timer,
    open: Option<(&'static str, wgpu::ComputePass<'static>)>,
}

impl<'a> Recorder<'a> {
    /// Records into `encoder` until it is dropped.
    pub fn new(encoder: &'a mut wgpu::CommandEncoder, timer: &'a mut Timer) -> Self {
        Self { encoder, timer, open: None }
    }

    /// The compute pass for a step.
    pub fn compute(&mut self, step: &'static str) -> &mut wgpu::ComputePass<'static> {
        let label = self.timer.label(step);
        self.open.take_if(|(open, _)| *open != label);
        let begin = || {
            let timestamp_writes =
                self.timer.next(label).map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                });
            let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
            (label, self.encoder.begin_compute_pass(&descriptor).forget_lifetime())
        };
        &mut self.open.get_or_insert_with(begin).1
    }

    /// A render pass for a step. The descriptor's label and timestamps are replaced.
    pub fn render(
        &mut self,
        step: &'static str,
        descriptor: wgpu::RenderPassDescriptor<'_>,
    ) -> wgpu::RenderPass<'_> {
        self.open = None;
        let label = self.timer.label(step);
        let timestamp_writes =
            self.timer.next(label).map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
        let label = Some(label);
        let descriptor = wgpu::RenderPassDescriptor { label, timestamp_writes, ..descriptor };
        self.encoder.begin_render_pass(&descriptor)
    }

    /// The encoder, for anything else.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.open = None;
        self.encoder
    }
}

impl Drop for Recorder<'_> {
    // Makes the borrow of the encoder last until the open pass has ended.
    fn drop(&mut self) {
        self.open = None;
    }
}
