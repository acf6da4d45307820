//! Making wgpu's objects side by side, each on a thread of its own.

use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread::JoinHandle,
};

use wgpu::WasmNotSendSync;

pub(crate) trait Make<T>: Fn() -> T + WasmNotSendSync + 'static {}

impl<T, F: Fn() -> T + WasmNotSendSync + 'static> Make<T> for F {}

/// An object that another thread is making.
///
/// Error scopes belong to a thread. So if that thread fails, or there can be none, whoever needs
/// the object makes it, and any error reaches their scopes.
pub(crate) struct Background<T> {
    make: Arc<dyn Make<T>>,
    thread: Mutex<Option<JoinHandle<Option<T>>>>,
    made_there: OnceLock<Option<T>>,
    made_here: OnceLock<T>,
}

impl<T: WasmNotSendSync + 'static> Background<T> {
    pub(crate) fn start(device: &wgpu::Device, make: impl Make<T>) -> Self {
        let make: Arc<dyn Make<T>> = Arc::new(make);
        let (device, there) = (device.clone(), make.clone());
        let thread = spawn(move || crate::Watch::default().attempt(&device, &*there).ok());
        Self {
            make,
            thread: thread.into(),
            made_there: OnceLock::new(),
            made_here: OnceLock::new(),
        }
    }

    pub(crate) fn wait(&self) -> &T {
        self.join().unwrap_or_else(|| self.made_here.get_or_init(&*self.make))
    }

    /// Like [`Self::wait`], for another background thread. That one's errors are not reported, so
    /// what it makes in place of a failure must not be kept.
    pub(crate) fn wait_for_copy(&self) -> T
    where
        T: Clone,
    {
        let is_alone = cfg!(target_family = "wasm");
        let made = if is_alone { Some(self.wait()) } else { self.join() };
        made.cloned().unwrap_or_else(&*self.make)
    }
}

impl<T> Background<T> {
    fn join(&self) -> Option<&T> {
        let thread = || self.thread.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.made_there.get_or_init(|| thread()?.join().ok()?).as_ref()
    }
}

impl<T> Drop for Background<T> {
    // A program that exits while its driver is compiling can crash.
    fn drop(&mut self) {
        self.join();
    }
}

impl<T> fmt::Debug for Background<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Background").finish_non_exhaustive()
    }
}

#[cfg(not(target_family = "wasm"))]
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<JoinHandle<T>> {
    // Drivers' compilers recurse, and expect the stack of a main thread.
    std::thread::Builder::new().name("drift-compile".into()).stack_size(8 << 20).spawn(work).ok()
}

#[cfg(target_family = "wasm")]
fn spawn<T>(_: impl FnOnce() -> T) -> Option<JoinHandle<T>> {
    None
}
