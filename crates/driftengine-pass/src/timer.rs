//! GPU time of each pass of a frame.

use wgpu::BufferUsages as Usage;

use crate::{buffer, readback::Readback};

/// Two timestamps for each pass.
const QUERIES: usize = 128;

/// When a pass ran, in milliseconds from the start of its frame's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// The pass's label. Several passes of a frame may share one.
    pub name: &'static str,
    /// When it began.
    pub start_ms: f64,
    /// When it ended.
    pub end_ms: f64,
}

/// How finely a frame is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// A few long passes, which leaves the frame's own time nearly as it was.
    Stages,
    /// A pass for each step. Each adds microseconds to the frame.
    Steps,
}

/// Times the passes of a [`Recorder`](crate::Recorder). The default times nothing.
#[derive(Debug, Default)]
pub struct Timer {
    queries: Option<Queries>,
    names: Vec<&'static str>,
    readback: Readback<[u64; QUERIES], Vec<&'static str>>,
}

#[derive(Debug)]
struct Queries {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    ms_per_tick: f64,
    detail: Detail,
}

impl Timer {
    /// Times the first 64 passes of each frame, if `device` has `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, detail: Detail) -> Self {
        let usage = Usage::QUERY_RESOLVE | Usage::COPY_SRC;
        let queries =
            device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Queries {
                set: device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("timestamps"),
                    ty: wgpu::QueryType::Timestamp,
                    count: QUERIES as u32,
                }),
                resolved: buffer::zeroed(device, "timestamps", QUERIES as u64 * 8, usage),
                ms_per_tick: f64::from(queue.get_timestamp_period()) / 1e6,
                detail,
            });
        Self { queries, ..Self::default() }
    }

    /// The label of the pass that a step goes in.
    pub(crate) fn label(&self, step: &'static str) -> &'static str {
        match self.queries.as_ref().map(|queries| queries.detail) {
            None => "driftengine",
            Some(Detail::Stages) => step.split_once('/').map_or(step, |(stage, _)| stage),
            Some(Detail::Steps) => step,
        }
    }

    /// The query set and the first of a new pass's two timestamps.
    pub(crate) fn next(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let first = self.names.len() * 2;
        let queries = self.queries.as_ref().filter(|_| first < QUERIES)?;
        self.names.push(name);
        Some((&queries.set, first as u32))
    }

    /// Asks for the times of the passes begun since the last call.
    pub fn end_frame(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let Some(queries) = &self.queries else { return };
        let names = std::mem::take(&mut self.names);
        encoder.resolve_query_set(&queries.set, 0..names.len() as u32 * 2, &queries.resolved, 0);
        self.readback.request(device, encoder, &[(0, queries.resolved.slice(..))], names);
    }

    /// The passes of the newest frame whose times have arrived since the last call.
    pub fn take_newest(&mut self) -> Option<Vec<PassTime>> {
        let ms_per_tick = self.queries.as_ref()?.ms_per_tick;
        let (ticks, names) = self.readback.take_newest()?;
        let ms = |tick: u64| tick.saturating_sub(ticks[0]) as f64 * ms_per_tick;
        let passes = names.into_iter().zip(ticks.as_chunks().0);
        let times = passes.map(|(name, &[start, end])| PassTime {
            name,
            start_ms: ms(start),
            end_ms: ms(end),
        });
        Some(times.collect())
    }
}
