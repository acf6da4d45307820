//! What must hold for every program, checked without a GPU.

use std::{fs, path::Path};

use driftengine_shaders::programs;
use driftengine_testkit::{Tier, wgsl::Wgsl};
use naga::{AddressSpace, ShaderStage, proc::Layouter};

/// WebGPU's defaults.
const STORAGE_BUFFERS: usize = 8;
const WORKGROUP_BYTES: u32 = 16 << 10;
const INVOCATIONS: u32 = 256;
/// Mesa 22.3's software driver crashes on more.
const UNIFORM_BUFFERS: usize = 3;

#[test]
fn every_program_is_valid_and_has_a_portable_variant() {
    let portable = driftengine_testkit::wgsl::kernels(programs(), Tier::Portable);
    for program in programs() {
        let entries = Wgsl::from(program).module.entry_points;
        assert!(!entries.is_empty(), "{} has no entry point", program.name);
        for entry in entries {
            let kernel = format!("{}/{}", program.name, entry.name);
            assert!(portable.contains(&kernel), "{kernel} has no portable variant");
        }
    }
}

#[test]
fn every_entry_point_is_within_the_portable_limits() {
    for program in programs() {
        let Wgsl { module, info, .. } = program.into();
        let mut layouts = Layouter::default();
        layouts.update(module.to_ctx()).unwrap();
        for (index, entry) in module.entry_points.iter().enumerate() {
            let kernel = format!("{}/{}", program.name, entry.name);
            let (mut buffers, mut uniforms, mut bytes) = (0, 0, 0);
            for (handle, variable) in module.global_variables.iter() {
                match variable.space {
                    _ if info.get_entry_point(index)[handle].is_empty() => {}
                    AddressSpace::Storage { .. } => buffers += 1,
                    AddressSpace::Uniform => uniforms += 1,
                    AddressSpace::WorkGroup => {
                        bytes += layouts[variable.ty].size.next_multiple_of(16);
                    }
                    _ => {}
                }
            }
            assert!(buffers <= STORAGE_BUFFERS, "{kernel} binds {buffers} storage buffers");
            assert!(uniforms <= UNIFORM_BUFFERS, "{kernel} binds {uniforms} uniform buffers");
            assert!(bytes <= WORKGROUP_BYTES, "{kernel} has {bytes} bytes of workgroup memory");
            if entry.stage == ShaderStage::Compute {
                let invocations: u32 = entry.workgroup_size.iter().product();
                assert!(invocations <= INVOCATIONS, "{kernel} has {invocations} invocations");
            }
        }
    }
}

#[test]
fn every_file_is_part_of_a_program() {
    let sources: Vec<_> = programs().map(|program| program.source()).collect();
    let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).to_owned()];
    let mut files = 0;
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            let text = fs::read_to_string(&path).unwrap();
            assert!(sources.iter().any(|source| source.contains(&text)), "{path:?} is unused");
            files += 1;
        }
    }
    assert!(files > 0, "no WGSL was found");
}
