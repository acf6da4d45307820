//! Bringing results back to the CPU: later, without stalling; or now, for tools and tests.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError, mpsc},
};

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use crate::{GpuFailure, Watch, buffer};

/// The device failed before a result came back.
#[derive(Clone, Debug, thiserror::Error)]
#[error("reading from the GPU failed: {0}")]
pub struct ReadbackError(String);

/// Copies of a `T` on the GPU, each arriving with its `Tag` some frames after it was asked for.
#[derive(Debug)]
pub struct Readback<T, Tag> {
    spare: Vec<wgpu::Buffer>,
    arrived: Arc<Mutex<Vec<(wgpu::Buffer, Tag)>>>,
    newest: Option<(T, Tag)>,
}

impl<T, Tag> Default for Readback<T, Tag> {
    fn default() -> Self {
        Self { spare: Vec::new(), arrived: Arc::default(), newest: None }
    }
}

impl<T: Pod, Tag: Send + 'static> Readback<T, Tag> {
    /// Records a copy of a `T`, given as parts and their offsets in it. The rest of it is zero.
    pub fn request(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        parts: &[(usize, wgpu::BufferSlice<'_>)],
        tag: Tag,
    ) {
        // Otherwise each copy that is never taken would keep its buffer.
        self.receive();
        let copy = self.spare.pop().unwrap_or_else(|| staging(device, size_of::<T>() as u64));
        encoder.clear_buffer(&copy, 0, None);
        for (offset, part) in parts {
            encoder.copy_buffer_to_buffer(
                part.buffer(),
                part.offset(),
                &copy,
                *offset as u64,
                part.size(),
            );
        }
        let (arrived, mapped) = (self.arrived.clone(), copy.clone());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |result| {
            if result.is_ok() {
                arrived.lock().unwrap_or_else(PoisonError::into_inner).push((mapped, tag));
            }
        });
    }

    /// The newest copy that has arrived since the last call. Copies arrive when the device is
    /// polled or the queue is submitted to.
    pub fn take_newest(&mut self) -> Option<(T, Tag)> {
        self.receive();
        self.newest.take()
    }

    fn receive(&mut self) {
        let arrived =
            std::mem::take(&mut *self.arrived.lock().unwrap_or_else(PoisonError::into_inner));
        for (copy, tag) in arrived {
            let Ok(bytes) = copy.get_mapped_range(..) else { continue };
            self.newest = Some((bytemuck::pod_read_unaligned(&bytes), tag));
            drop(bytes);
            copy.unmap();
            self.spare.push(copy);
        }
    }
}

fn staging(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    buffer::zeroed(device, "readback", size, Usage::COPY_DST | Usage::MAP_READ)
}

/// Waits until everything submitted has run. A browser cannot, and gets an error.
pub fn wait(device: &wgpu::Device) -> Result<(), ReadbackError> {
    if cfg!(target_family = "wasm") {
        return Err(failed("a browser cannot wait"));
    }
    // wgpu has no error for a driver that fails meanwhile. It panics, having released its locks.
    let polled =
        catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::wait_indefinitely())));
    polled.map_err(|_| failed(GpuFailure::DeviceLost))?.map(drop).map_err(failed)
}

/// Submits `encoder`, and waits until it has run and the copies that it asked for have arrived.
pub fn submit_and_wait(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut encoder: wgpu::CommandEncoder,
) -> Result<(), ReadbackError> {
    // Another thread's poll may be the one that runs the callbacks. It runs them in order, so
    // one more mapping marks their end.
    let marker = staging(device, 4);
    let (sender, receiver) = mpsc::channel();
    encoder.clear_buffer(&marker, 0, None);
    encoder.map_buffer_on_submit(&marker, wgpu::MapMode::Read, .., move |result| {
        // The receiver is gone only if waiting has already failed.
        sender.send(result).ok();
    });
    queue.submit([encoder.finish()]);
    wait(device)?;
    receiver.recv().map_err(failed)?.map_err(failed)
}

/// Waits for the whole of `source`, which needs `COPY_SRC`.
pub fn read_buffer<T: Pod>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    source: &wgpu::Buffer,
) -> Result<Vec<T>, ReadbackError> {
    let size = source.size() - source.size() % size_of::<T>() as u64;
    let record = |encoder: &mut wgpu::CommandEncoder, copy: &wgpu::Buffer| {
        encoder.copy_buffer_to_buffer(source, 0, copy, 0, size);
    };
    Ok(bytemuck::pod_collect_to_vec(&fetch(device, queue, size, record)?))
}

/// Waits for the texels of an uncompressed 2D `texture`, row by row and layer by layer. It needs
/// `COPY_SRC`, and a `T` is one texel.
pub fn read_texture<T: Pod>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
) -> Result<Vec<T>, ReadbackError> {
    let row = texture.width() * size_of::<T>() as u32;
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    // A large picture can be more than one buffer may hold.
    let band = (device.limits().max_buffer_size / u64::from(pitch)).min(4096) as u32;
    let mut texels = Vec::with_capacity(texture.width() as usize * texture.height() as usize);
    let bands = |z| (0..texture.height()).step_by(band as usize).map(move |y| (y, z));
    for (y, z) in (0..texture.depth_or_array_layers()).flat_map(bands) {
        let height = band.min(texture.height() - y);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let record = |encoder: &mut wgpu::CommandEncoder, copy: &wgpu::Buffer| {
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y, z },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer: copy, layout },
                wgpu::Extent3d { height, depth_or_array_layers: 1, ..texture.size() },
            );
        };
        let bytes = fetch(device, queue, u64::from(pitch) * u64::from(height), record)?;
        for padded in bytes.chunks(pitch as usize) {
            texels.extend(bytemuck::pod_collect_to_vec::<u8, T>(&padded[..row as usize]));
        }
    }
    Ok(texels)
}

/// Waits for the `size` bytes that `record` copies into a new buffer.
fn fetch(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: u64,
    record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<wgpu::BufferView, ReadbackError> {
    let fetch = || {
        let copy = staging(device, size);
        let mut encoder = device.create_command_encoder(&Default::default());
        record(&mut encoder, &copy);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        submit_and_wait(device, queue, encoder)?;
        copy.get_mapped_range(..).map_err(failed)
    };
    Watch::default().attempt(device, fetch).map_err(failed)?
}

fn failed(cause: impl ToString) -> ReadbackError {
    ReadbackError(cause.to_string())
}
