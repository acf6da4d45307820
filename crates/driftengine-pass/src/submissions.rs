//! What became of the encoders that a view's frames were recorded into.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// The encoder already holds a frame of this view. A second would overwrite its uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a view is recorded at most once in each submission")]
pub struct RecordedTwice;

/// What the earlier frames have left for the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Past {
    /// It can build on them, if there are any.
    Whole,
    /// One was dropped without being submitted, so what they kept is half made.
    Dropped,
    /// They showed another subject.
    OfAnother,
}

/// Follows the encoders of frames that build on one another.
#[derive(Debug, Default)]
pub struct Submissions {
    subject: Option<u64>,
    newest: Option<u64>,
    any_dropped: Arc<AtomicBool>,
}

impl Submissions {
    /// Begins a frame of `subject`, such as a scene's id, in `encoder`. Unless the past is
    /// [whole](Past::Whole) it is forgotten here, and the caller must start afresh too.
    pub fn resume(
        &mut self,
        encoder: &wgpu::CommandEncoder,
        subject: u64,
    ) -> Result<Past, RecordedTwice> {
        if self.newest == Some(identity(encoder)) {
            return Err(RecordedTwice);
        }
        let past = match self.subject.replace(subject) {
            Some(last) if last != subject => Past::OfAnother,
            _ if self.any_dropped() => Past::Dropped,
            _ => return Ok(Past::Whole),
        };
        self.forget();
        Ok(past)
    }

    /// Stops following the frames so far, as nothing builds on them any more.
    pub fn forget(&mut self) {
        *self = Self { subject: self.subject, ..Self::default() };
    }

    /// Notes that a frame was recorded into `encoder`.
    pub fn follow(&mut self, encoder: &wgpu::CommandEncoder) {
        self.newest = Some(identity(encoder));
        let alarm = Alarm(Some(self.any_dropped.clone()));
        encoder.on_submitted_work_done(move || alarm.disarm());
    }

    /// Whether a frame was dropped without being submitted.
    pub fn any_dropped(&self) -> bool {
        self.any_dropped.load(Relaxed)
    }
}

/// An encoder cannot be cloned to compare later, but its hash is that of its unique id.
fn identity(encoder: &wgpu::CommandEncoder) -> u64 {
    let mut hasher = DefaultHasher::new();
    encoder.hash(&mut hasher);
    hasher.finish()
}

/// Raises its flag if it is dropped while it is armed.
struct Alarm(Option<Arc<AtomicBool>>);

impl Alarm {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some(flag) = &self.0 {
            flag.store(true, Relaxed);
        }
    }
}
