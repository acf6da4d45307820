//! Rust and WGSL agree on what they share.

use driftengine_cluster::layout::*;
use driftengine_cull::{
    Phase, View,
    bounds::{DEPTH_MARGIN, PIXEL_MARGIN, Seen},
    draws::{DRAW_WORKGROUP, DrawJob, DrawRange, Object, RESOLVE_TILE},
    instance::*,
    layout::*,
    lod::SPHERE_MARGIN,
    stance::{WIND_BLOCKS, WIND_CELLS, WindRecord},
    view::MAX_VIEWS,
    wish::URGENCY_SHIFT,
};
use driftengine_depth::CELL_SIZE;
use driftengine_shaders::cull::{CASTERS, CLUSTERS, DRAWS as DRAWS_PROGRAM, DRAWS_RESOLVE};
use driftengine_testkit::{assert_constants, assert_layout, wgsl::Wgsl};

#[test]
fn the_packed_format() {
    assert_layout!(
        CLUSTERS,
        Cluster { origin, format, counts, data, cone, finer_group, extent, radius },
        Group { center, radius, error, least_own_error, clusters, counts },
    );
    assert_constants!(CLUSTERS, MAX_TRIANGLES, CLUSTER_BLOCKS, GROUP_BLOCKS, CORNER_BITS);
    assert_constants!(CLUSTERS, NORMAL_BITS, HAS_COLORS, NO_GROUP, PAGE_SHIFT, URGENCY_SHIFT);
    assert_constants!(CLUSTERS, SHARED_PROBES, NEIGHBOUR_BITS);
    assert_eq!(
        [size_of::<Cluster>(), size_of::<Group>(), size_of::<Shape>(), size_of::<WindRecord>()],
        [CLUSTER_BLOCKS, GROUP_BLOCKS, SHAPE_BLOCKS, WIND_BLOCKS]
            .map(|count| count as usize * size_of::<Block>())
    );
}

#[test]
fn views_and_instances() {
    assert_layout!(
        CLUSTERS,
        View {
            screen_from_relative,
            previous_screen_from_relative,
            eye,
            rounding,
            cell,
            tolerance,
            offset,
            corner_tangent,
            size,
            mirrored,
            occlusion,
            sample_reach,
            pitch,
            origin,
            light,
        },
        Instance { x_axis, y_axis, z_axis, cell, shape },
        Shape {
            box_center,
            groups,
            half_extent,
            group_count,
            center,
            radius,
            reach,
            error_scale,
            pose,
            sways,
            wind,
            previous_pose,
            posed_at
        },
        WindRecord { direction, strength, phase, wavenumber, set_at },
    );
    assert_constants!(CLUSTERS, CELL_SIZE, MIRRORED, NO_SHAPE, SHAPE_BLOCKS, TWO_SIDED);
    assert_constants!(CLUSTERS, BLENDED, MASKED, MATERIAL_ADDRESS, WIND_BLOCKS, WIND_CELLS);
    assert_constants!(CLUSTERS, PIXEL_MARGIN, DEPTH_MARGIN, SPHERE_MARGIN);
    let wgsl = Wgsl::from(CLUSTERS);
    wgsl.assert_constant("EARLY", Phase::Early as u32);
    wgsl.assert_constant("LATE", Phase::Late as u32);
    wgsl.assert_constant("OUTSIDE", Seen::Outside as u32);
    wgsl.assert_constant("HIDDEN", Seen::Hidden as u32);
    wgsl.assert_constant("VISIBLE", Seen::Visible as u32);
}

#[test]
fn queues() {
    assert_layout!(
        CLUSTERS,
        Entry { instance, address, count, link },
        Label { instance, cluster },
        Batch { arguments, together, first, count, workgroup_ends },
        Queues { spans, instances, label_shift },
        Counters { wanted, early_runs, early_groups, triangles, unlabelled },
    );
    assert_constants!(CLUSTERS, RUNS, GROUPS, HIDDEN_INSTANCES, HIDDEN_CLUSTERS, DRAWS, QUEUES);
    assert_constants!(CLUSTERS, WORKGROUP, RUN_ITEMS, GROUP_ITEMS, SIZE_CLASSES, BOTH_PHASES);
    assert_constants!(
        CLUSTERS,
        NO_LABEL,
        LABEL_PROBES,
        WORKGROUP_CLUSTERS,
        MOST_TOGETHER,
        AMPLE_WORKGROUPS
    );
    assert_constants!(CASTERS, CUTOUTS, BLENDS, BATCHES, VIEW_SHIFT, MAX_VIEWS);
}

#[test]
fn draws() {
    assert_layout!(
        DRAWS_PROGRAM,
        DrawRange { indices, first_index, base_vertex, first_instance },
        Object { x_axis, y_axis, z_axis, cell, center, half_extent, range },
        DrawJob { phase, compact, objects, padding },
    );
    assert_constants!(DRAWS_PROGRAM, DRAW_WORKGROUP);
    assert_constants!(DRAWS_RESOLVE, RESOLVE_TILE);
}
