//! Asking frames a question, until one of them answers.

use bytemuck::Pod;

use crate::readback::Readback;

/// A question `Q` that the GPU answers with a `T`, which arrives with the `Tag` of its frame.
///
/// A frame may be recorded and never submitted, so each is asked until one has answered.
#[derive(Debug)]
pub struct Enquiry<Q, T, Tag> {
    waiting: Option<Q>,
    /// The numbers of the newest question, and of the newest that has been answered.
    asked: u64,
    answered: u64,
    readback: Readback<T, (u64, Tag)>,
    answer: Option<(T, Tag)>,
}

impl<Q, T, Tag> Default for Enquiry<Q, T, Tag> {
    fn default() -> Self {
        Self { waiting: None, asked: 0, answered: 0, readback: Readback::default(), answer: None }
    }
}

impl<Q: Copy, T: Pod, Tag: Send + 'static> Enquiry<Q, T, Tag> {
    /// Asks a question. Frames are no longer asked the one before, though it may yet be answered.
    pub fn ask(&mut self, question: Q) {
        (self.waiting, self.asked) = (Some(question), self.asked + 1);
    }

    /// The newest question, unless it has been answered.
    pub fn waiting(&mut self) -> Option<Q> {
        self.listen();
        self.waiting
    }

    /// Records a copy of `answer`, which a frame has filled for the [waiting](Self::waiting) question.
    pub fn request(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        answer: &wgpu::Buffer,
        tag: Tag,
    ) {
        self.readback.request(device, encoder, &[(0, answer.slice(..))], (self.asked, tag));
    }

    /// The newest answer since the last call. Each question has at most one.
    pub fn take_answer(&mut self) -> Option<(T, Tag)> {
        self.listen();
        self.answer.take()
    }

    /// Forgets the answers so far, and the buffers of their device. A waiting question stands.
    pub fn forget_answers(&mut self) {
        (self.readback, self.answer) = Default::default();
    }

    fn listen(&mut self) {
        if let Some((answer, (number, tag))) = self.readback.take_newest()
            && number > self.answered
        {
            (self.answered, self.answer) = (number, Some((answer, tag)));
            self.waiting.take_if(|_| number == self.asked);
        }
    }
}
