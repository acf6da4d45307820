//! The objects on the GPU.

use driftengine_pass::{buffer, wgpu};

use super::{DrawError, Object};

/// A fixed number of slots for [`Object`]s, which any number of views can share.
#[derive(Clone, Debug)]
pub struct Objects {
    buffer: wgpu::Buffer,
    slots: u32,
    has_first_instance: bool,
}

impl Objects {
    /// Slots that all start [vacant](Object::VACANT).
    pub fn new(device: &wgpu::Device, slots: u32) -> Result<Self, DrawError> {
        Ok(Self {
            buffer: buffer::array::<Object>(device, "objects", slots)?,
            slots,
            has_first_instance: device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE),
        })
    }

    /// The number of slots.
    pub fn slots(&self) -> u32 {
        self.slots
    }

    /// The storage buffer, for a kernel of yours that moves objects.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Replaces the slots from `first` on, for the next submission. Only those are uploaded.
    pub fn write(
        &self,
        queue: &wgpu::Queue,
        first: u32,
        objects: &[Object],
    ) -> Result<(), DrawError> {
        let needed = u64::from(first) + objects.len() as u64;
        if needed > u64::from(self.slots) {
            return Err(DrawError::NoSuchSlot { needed, slots: self.slots });
        }
        if !self.has_first_instance
            && let Some(index) = objects.iter().position(|object| object.range.first_instance != 0)
        {
            return Err(DrawError::FirstInstance(first + index as u32));
        }
        let offset = u64::from(first) * size_of::<Object>() as u64;
        queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(objects));
        Ok(())
    }
}
