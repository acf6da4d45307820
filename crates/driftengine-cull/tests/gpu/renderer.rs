//! Someone else's renderer: a plain depth-only render pass.

use driftengine_cull::{
    Phase,
    draws::{DrawRange, Draws, Object},
};
use driftengine_depth::{Camera, PyramidSource, convention::flip_matrix};
use driftengine_model::shapes;
use driftengine_pass::{Kernel, Shader, buffer, wgpu};
use driftengine_testkit::{Gpu, compute, read, submit};
use glam::{DAffine3, DMat4, Mat4, UVec2, Vec3};

const DRAW: &str = "
    @group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
    @vertex fn project(@location(0) position: vec3f) -> @builtin(position) @invariant vec4f {
        return clip_from_world * vec4f(position, 1.0);
    }";

const COPY: &str = "
    @group(0) @binding(0) var depth: TEXTURE;
    @group(0) @binding(1) var<storage, read_write> samples: array<f32>;
    @compute @workgroup_size(1) fn copy(@builtin(global_invocation_id) id: vec3u) {
        let pixel = id.y * textureDimensions(depth).x + id.x;
        for (var index = 0u; index < SAMPLES; index++) {
            samples[pixel * SAMPLES + index] = textureLoad(depth, id.xy, i32(index));
        }
    }";

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub size: UVec2,
    pub samples: u32,
    pub conventional: bool,
    pub depth: wgpu::TextureFormat,
}

impl Default for Format {
    fn default() -> Self {
        let depth = wgpu::TextureFormat::Depth32Float;
        Self { size: UVec2::new(161, 97), samples: 1, conventional: false, depth }
    }
}

/// Every cube has its own indices and its own vertices, which are in world space.
pub struct Renderer<'a> {
    pub objects: Vec<Object>,
    gpu: &'a Gpu,
    format: Format,
    depth: wgpu::Texture,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    matrix: wgpu::Buffer,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    copy: Kernel,
}

impl<'a> Renderer<'a> {
    pub fn new(gpu: &'a Gpu, format: Format, cubes: &[DAffine3]) -> Self {
        let (device, cube) = (&gpu.device, shapes::cuboid(Vec3::ONE));
        let (mut objects, mut vertices, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for transform in cubes {
            let range = DrawRange {
                indices: cube.indices.len() as u32,
                first_index: indices.len() as u32,
                base_vertex: vertices.len() as i32,
                first_instance: 0,
            };
            objects
                .push(Object::new(Vec3::splat(-0.5), Vec3::splat(0.5), transform, range).unwrap());
            let place = |corner: &Vec3| transform.transform_point3(corner.as_dvec3()).as_vec3();
            vertices.extend(cube.positions.iter().map(place));
            indices.extend_from_slice(&cube.indices);
        }
        let shader = Shader::from_wgsl(device, "draw", DRAW.into());
        let pipeline = pipeline(device, &shader, format);
        let matrix = buffer::uniform(device, "matrix", &Mat4::ZERO);
        let bindings = [("clip_from_world", matrix.as_entire_binding())];
        let kind =
            if format.samples == 1 { "texture_depth_2d" } else { "texture_depth_multisampled_2d" };
        let copy =
            COPY.replace("TEXTURE", kind).replace("SAMPLES", &format!("{}u", format.samples));
        let filled = |bytes, usage| buffer::filled(device, "cubes", bytes, usage);
        Self {
            objects,
            gpu,
            format,
            depth: depth_texture(device, format, wgpu::TextureUsages::TEXTURE_BINDING),
            vertices: filled(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: filled(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX),
            group: shader.bind("draw", &pipeline.get_bind_group_layout(0), &bindings),
            matrix,
            pipeline,
            copy: Kernel::new(&Shader::from_wgsl(device, "copy", copy), "copy"),
        }
    }

    pub fn depth(&self) -> PyramidSource<'_> {
        if self.format.conventional {
            PyramidSource::ConventionalTexture(&self.depth)
        } else {
            PyramidSource::Texture(&self.depth)
        }
    }

    /// The depth of every sample, with no culling.
    pub fn draw_everything(&self, camera: &Camera) -> Vec<f32> {
        self.frame(camera, |encoder| {
            let mut pass = self.begin(encoder, Phase::Early);
            for Object { range, .. } in &self.objects {
                let indices = range.first_index..range.first_index + range.indices;
                pass.draw_indexed(indices, range.base_vertex, 0..1);
            }
        })
    }

    /// The depth of every sample, when `draw` makes each phase's indirect draws.
    pub fn draw_culled(
        &self,
        camera: &Camera,
        draws: &mut Draws,
        draw: impl Fn(&mut wgpu::RenderPass<'_>, &Draws, Phase),
    ) -> Vec<f32> {
        draws.update(&self.gpu.queue, camera, self.format.size).unwrap();
        self.frame(camera, |encoder| {
            for phase in [Phase::Early, Phase::Late] {
                draws.record(&mut encoder.begin_compute_pass(&Default::default()), phase);
                draw(&mut self.begin(encoder, phase), draws, phase);
            }
        })
    }

    fn frame(&self, camera: &Camera, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Vec<f32> {
        let (gpu, Format { size, samples, conventional, .. }) = (self.gpu, self.format);
        let reversed = camera.clip_from_relative(f64::from(size.x) / f64::from(size.y)).unwrap()
            * DMat4::from_translation(-camera.position);
        let matrix = if conventional { flip_matrix(reversed) } else { reversed }.as_mat4();
        gpu.queue.write_buffer(&self.matrix, 0, bytemuck::bytes_of(&matrix));
        submit(gpu, record);

        let copies =
            buffer::array::<f32>(&gpu.device, "samples", size.element_product() * samples).unwrap();
        let view = self.depth.create_view(&Default::default());
        let depth = wgpu::BindingResource::TextureView(&view);
        let copy = self.copy.bind(&[("depth", depth), ("samples", copies.as_entire_binding())]);
        compute(gpu, |pass| copy.dispatch_grid(pass, size.x, size.y));
        read(gpu, &copies)
    }

    fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        phase: Phase,
    ) -> wgpu::RenderPass<'e> {
        let load = match phase {
            Phase::Early => wgpu::LoadOp::Clear(self.format.conventional.into()),
            Phase::Late => wgpu::LoadOp::Load,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass
    }
}

/// An attachment that also has `usage`.
pub fn depth_texture(
    device: &wgpu::Device,
    format: Format,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("depth"),
        size: wgpu::Extent3d { width: format.size.x, height: format.size.y, ..Default::default() },
        mip_level_count: 1,
        sample_count: format.samples,
        dimension: wgpu::TextureDimension::D2,
        format: format.depth,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

fn pipeline(device: &wgpu::Device, shader: &Shader, format: Format) -> wgpu::RenderPipeline {
    use wgpu::CompareFunction::{Greater, Less};
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("cubes"),
        layout: None,
        vertex: wgpu::VertexState {
            module: shader.module(),
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vec3>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3],
            })],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: format.depth,
            depth_write_enabled: Some(true),
            depth_compare: Some(if format.conventional { Less } else { Greater }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: format.samples, ..Default::default() },
        fragment: None,
        multiview_mask: None,
        cache: None,
    })
}
