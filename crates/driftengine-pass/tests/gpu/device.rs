use driftengine_pass::{DeviceError, Gpu, Tier};
use driftengine_testkit::{gpu, gpu_with};
use wgpu::Limits;

#[test]
fn the_portable_device_has_only_the_defaults() {
    let device = gpu(Tier::Portable).device;
    assert_eq!(device.limits(), Limits::default());
    assert_eq!(Tier::best(device.features()), Tier::Portable);
    assert!(matches!(Tier::Native.check(&device), Err(DeviceError::MissingFeatures(_))));
    assert_eq!(Tier::best(gpu(Tier::Native).device.features()), Tier::Native);
}

#[test]
fn a_low_limit_is_named() {
    let limits = Limits { max_storage_buffers_per_shader_stage: 4, ..Limits::default() };
    let error = Tier::Portable.check(&gpu_with(Tier::Portable, limits).device).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the device's max_storage_buffers_per_shader_stage is 4, and 8 is needed"
    );
    // wgpu's downlevel limits allow such a texture, and the GI's probes need a wider one.
    for (limits, low) in [
        (Limits { max_texture_dimension_2d: 2048, ..Limits::default() }, "texture_dimension"),
        (Limits { max_uniform_buffer_binding_size: 4096, ..Limits::default() }, "uniform"),
        (Limits { max_buffer_size: 64 << 10, ..Limits::default() }, "max_buffer_size"),
    ] {
        let error = Tier::Portable.check(&gpu_with(Tier::Portable, limits).device).unwrap_err();
        assert!(
            matches!(error, DeviceError::LowLimit { name, .. } if name.contains(low)),
            "{error}"
        );
    }
}

#[test]
fn adapters_are_found_by_part_of_their_name() {
    let name = gpu(Tier::Portable).device.adapter_info().name;
    let adapter = pollster::block_on(Gpu::adapter(
        driftengine_testkit::instance(),
        Some(&name[1..].to_uppercase()),
    ))
    .unwrap();
    assert_eq!(adapter.get_info().name, name);
    let error =
        pollster::block_on(Gpu::adapter(driftengine_testkit::instance(), Some("an abacus")))
            .unwrap_err();
    assert!(matches!(error, DeviceError::NoSuchAdapter { found, .. } if found.contains(&name)));
}
