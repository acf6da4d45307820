//! Noticing a lost device and exhausted memory, without taking the application's callbacks.

use std::{
    collections::VecDeque,
    fmt,
    pin::Pin,
    sync::{Mutex, PoisonError},
    task::{Context, Poll, Waker},
};

use wgpu::ErrorFilter;

use crate::buffer;

/// What went wrong on the device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuFailure {
    /// The device was lost or destroyed. Nothing that was made on it works any more.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// A buffer or a texture could not be allocated.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// wgpu refused a call, for instance one that was given a destroyed texture, or the driver
    /// could not compile a kernel.
    #[error("wgpu refused a call: {0}")]
    Rejected(String),
}

/// How one piece of work went. Only a browser takes time to say.
trait Verdict: Future<Output = Option<GpuFailure>> + wgpu::WasmNotSend {}

impl<T: Future<Output = Option<GpuFailure>> + wgpu::WasmNotSend> Verdict for T {}

/// Runs work inside error scopes, and keeps the first failure. It never waits.
#[derive(Default)]
pub struct Watch {
    /// Oldest first. The mutex is never locked: it makes the futures `Sync`.
    verdicts: Mutex<VecDeque<Pin<Box<dyn Verdict>>>>,
    failure: Option<GpuFailure>,
}

impl Watch {
    /// Runs `work` unless something has already failed, and gives its result unless it fails too.
    /// In a browser its failure comes from a later call.
    pub fn attempt<T>(
        &mut self,
        device: &wgpu::Device,
        work: impl FnOnce() -> T,
    ) -> Result<T, GpuFailure> {
        self.check()?;
        let result = self.run(device, work);
        self.check().map(|()| result)
    }

    /// Runs `work`, and leaves its failure for the next [`Watch::attempt`] to report.
    pub fn run<T>(&mut self, device: &wgpu::Device, work: impl FnOnce() -> T) -> T {
        let validation = device.push_error_scope(ErrorFilter::Validation);
        let internal = device.push_error_scope(ErrorFilter::Internal);
        let memory = device.push_error_scope(ErrorFilter::OutOfMemory);
        let result = work();
        let (memory, internal, validation) = (memory.pop(), internal.pop(), validation.pop());
        let is_lost = is_lost(device);
        // Each of these causes those after it.
        let verdict = async move {
            if is_lost.await {
                Some(GpuFailure::DeviceLost)
            } else if memory.await.is_some() {
                Some(GpuFailure::OutOfMemory)
            } else {
                let error = internal.await.or(validation.await);
                error.map(|error| GpuFailure::Rejected(error.to_string()))
            }
        };
        self.verdicts().push_back(Box::pin(verdict));
        result
    }

    fn check(&mut self) -> Result<(), GpuFailure> {
        let mut context = Context::from_waker(Waker::noop());
        while let Some(oldest) = self.verdicts().front_mut()
            && let Poll::Ready(failure) = oldest.as_mut().poll(&mut context)
        {
            self.verdicts().pop_front();
            self.failure = self.failure.take().or(failure);
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn verdicts(&mut self) -> &mut VecDeque<Pin<Box<dyn Verdict>>> {
        self.verdicts.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").field("failure", &self.failure).finish_non_exhaustive()
    }
}

/// A device has one callback for its loss, which is the application's. But in WebGPU a lost device
/// reports no errors, so this makes one, which allocates nothing, and sees whether it is reported.
fn is_lost(device: &wgpu::Device) -> impl Future<Output = bool> + wgpu::WasmNotSend + use<> {
    let scope = device.push_error_scope(ErrorFilter::Validation);
    buffer::zeroed(device, "is the device lost?", 0, wgpu::BufferUsages::empty());
    let error = scope.pop();
    async move { error.await.is_none() }
}
