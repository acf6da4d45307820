//! The kernels.

use std::sync::OnceLock;

use driftengine_cull::CullPass;
use driftengine_pass::{Binding, BoundKernel, Kernel, Shader, buffer, wgpu};
use driftengine_scene::SceneFeatures;
use driftengine_shaders::gi as programs;

use crate::records::SMOOTHING_LEVELS;

/// The GI's kernels: one set for each device. They are compiled when a frame first needs them, and
/// need only WebGPU's defaults.
#[derive(Debug)]
pub struct GiPass {
    pub(super) device: wgpu::Device,
    field: OnceLock<FieldKernels>,
    /// For scenes that are textured or not, and deform or not.
    collect: [OnceLock<Kernel>; 4],
    light: OnceLock<LightKernels>,
}

#[derive(Debug)]
pub(super) struct FieldKernels {
    pub cull: CullPass,
    pub touch_voxels: Kernel,
    pub begin_bricks: Kernel,
    pub spread: [Kernel; 3],
    pub fill_lists: Kernel,
    pub sum_emitters: Kernel,
    /// Bound for the depths that culling does not read.
    pub no_depths: wgpu::Buffer,
}

#[derive(Debug)]
pub(super) struct LightKernels {
    pub light_world: Kernel,
    pub gather: Kernel,
    pub tend: Kernel,
    pub smooth_light: Kernel,
    pub publish: Kernel,
    pub smoothing: [wgpu::Buffer; SMOOTHING_LEVELS.len()],
}

impl GiPass {
    /// Compiles nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        let (field, collect, light) = Default::default();
        Self { device: device.clone(), field, collect, light }
    }

    /// Starts compiling, side by side, what [`Gi::begin`](crate::Gi::begin) needs for such a scene
    /// and, if it `traces_light`, what [`Gi::record`](crate::Gi::record) does.
    pub fn compile(&self, features: SceneFeatures, traces_light: bool) {
        if traces_light {
            self.light();
        }
        self.collect(features);
        self.field();
    }

    pub(super) fn field(&self) -> &FieldKernels {
        self.field.get_or_init(|| {
            let shader = Shader::new(&self.device, programs::VOXELIZE);
            let kernel = |entry| Kernel::new(&shader, entry);
            FieldKernels {
                cull: CullPass::new(&self.device),
                touch_voxels: kernel("touch_voxels"),
                begin_bricks: kernel("begin_bricks"),
                spread: ["spread_x", "spread_y", "spread_z"].map(kernel),
                fill_lists: kernel("fill_lists"),
                sum_emitters: kernel("sum_emitters"),
                no_depths: buffer::storage_from(&self.device, "no depths", &[0_u32; 256]),
            }
        })
    }

    pub(super) fn collect(&self, features: SceneFeatures) -> &Kernel {
        let SceneFeatures { textured, deforming: deforms, .. } = features;
        self.collect[2 * usize::from(textured) + usize::from(deforms)].get_or_init(|| {
            let overrides =
                [("TEXTURED", textured.into()), ("DEFORMS", deforms.into()), ("PATTERNED", 0.0)];
            let shader = Shader::new(&self.device, programs::COLLECT);
            Kernel::with_overrides(&shader, "collect", &overrides)
        })
    }

    pub(super) fn light(&self) -> &LightKernels {
        self.light.get_or_init(|| {
            let device = &self.device;
            let [rays, tend, smooth] = [programs::RAYS, programs::TEND, programs::SMOOTH]
                .map(|program| Shader::new(device, program));
            LightKernels {
                light_world: Kernel::new(&rays, "light_world"),
                gather: Kernel::new(&rays, "gather"),
                tend: Kernel::new(&tend, "tend"),
                smooth_light: Kernel::new(&smooth, "smooth_light"),
                publish: Kernel::new(&smooth, "publish"),
                smoothing: SMOOTHING_LEVELS
                    .map(|level| buffer::uniform(device, "smoothing", &[0, level, 0, 0])),
            }
        })
    }
}

/// Binds those of `all` that `names` lists, with spaces between.
pub(super) fn bind(kernel: &Kernel, all: &[Binding<'_>], names: &str) -> BoundKernel {
    kernel.bind(&named(all, names))
}

pub(super) fn named<'a>(all: &[Binding<'a>], names: &str) -> Vec<Binding<'a>> {
    let is_named = |(name, _): &&Binding<'_>| names.split_whitespace().any(|named| named == *name);
    all.iter().filter(is_named).cloned().collect()
}
