//! The records and constants that the WGSL repeats.

use driftengine_shaders::gi::{COLLECT, RAYS, SMOOTH, STANDALONE, TEND, VOXELIZE};
use driftengine_testkit::{assert_constants, assert_layout, wgsl::Wgsl};

use crate::{
    Outcome, Source,
    bounce::*,
    build::{collect::*, touch::*},
    cast::*,
    chain::{LOOK_STEPS, SECOND_LOOKS, SKY_BLUR},
    claim::*,
    emitters::*,
    gather::*,
    guide::LEAST_LIKENESS,
    layout::*,
    march::*,
    probes::*,
    records::*,
    screen::SCREEN_HALVINGS,
    smooth::*,
    standalone::FARTHEST,
    visit::*,
};

#[test]
fn records_agree() {
    assert_layout!(
        RAYS,
        Cascade { origin, voxel, lattice, slot, error },
        CacheLevel { cell, size, offset, exponent },
        GiFrame {
            stride,
            number,
            cascade_count,
            has_screen,
            size,
            texels,
            pixels_from_relative,
            relative_from_pixels,
            history_from_relative,
            screen_from_relative,
            relative_from_screen,
            eye,
            shift,
            pixel_size,
            focus,
            cells_per_unit,
            suns,
            lamps,
            cache_history,
            gather_history,
            cascades,
            levels,
        },
        FieldTriangle { corner, flags, first_edge, albedo, second_edge, glow },
        Emitter { triangle, power_so_far },
        Voxels { emitter_count, power, emitters, cells, distances, bricks },
        CachePatch { anchor, normal, light, samples },
        Cache { keys, patches },
        RayEnd { position, normal },
        Probe { lattice, voxel, faces, seen, samples },
        Guide { position, normal, motion, roughness, face, bumped, glossy, error },
        Signal { diffuse, specular, slope, frames },
    );
    assert_layout!(
        VOXELIZE,
        Building { padding, slot, voxel, speck },
        BuildCounters { triangles, tiles, listings, emitters, brick_words, specks },
        Tally { wide, narrow, touched, dust, area, look },
        Scratch { counters, tallies, gaps, tiles, listings, grains },
    );
    // In WGSL the claims go on with the ends, and their size counts one.
    use std::mem::offset_of;
    let fields = [
        ("counts", offset_of!(Claims, counts)),
        ("lit", offset_of!(Claims, lit)),
        ("keys", offset_of!(Claims, keys)),
        ("lives", offset_of!(Claims, lives)),
        ("rays", offset_of!(Claims, rays)),
        ("samples", offset_of!(Claims, samples)),
        ("ends", size_of::<Claims>()),
    ];
    Wgsl::from(TEND).assert_layout("Claims", size_of::<Claims>() + size_of::<RayEnd>(), &fields);
}

#[test]
fn constants_agree() {
    assert_constants!(RAYS, MAX_CASCADES, FIELD_SIDE, FIELD_VOXELS, FIELD_TRIANGLES, BRICK_WORDS);
    assert_constants!(RAYS, FIELD_EMITTERS, CACHE_LEVELS, HAS_BRICK, BRICK_BOX_SHIFT, BRICK_LENGTH);
    assert_constants!(RAYS, DUST_SHIFT, DUST_WORDS, TRIANGLE_OPACITY, TRIANGLE_TWO_SIDED);
    assert_constants!(RAYS, TRIANGLE_SIMPLIFIED, TRIANGLE_SAMPLED, ENDLESS, CAST_STEPS, STEP_RUN);
    assert_constants!(RAYS, DUST_SWELL, IS_DUST, NUDGE, CLEARANCE, LEAST_STEP, LIFT_VOXELS);
    assert_constants!(RAYS, CASCADE_MARGIN, SCREEN_HALVINGS, CACHE_SLOTS, BUCKET_SLOTS, HOVER);
    assert_constants!(RAYS, MOST_PATCHES, SKY_BLUR, FULL_LIFE, BOUNCE_LIFE, MOST_LIT, RAY_BITS);
    assert_constants!(RAYS, BOUNCE_RAYS, FIRST_PROBE_RAY, FIRST_GATHER_RAY, EMITTER_TRIES);
    assert_constants!(RAYS, GROUP_PATCHES, LIGHT_TRIES, PROBE_SIDE, CASCADE_PROBES, PROBE_TEXELS);
    assert_constants!(RAYS, PROBE_RAYS, PROBE_PLACE, UNSEEN_TURNS, PROBE_GROUPS, PROBE_LIFE);
    assert_constants!(RAYS, SECOND_LOOKS, LOOK_STEPS, SHARP_ROUGHNESS);
    assert_constants!(RAYS, GATHER_TILE, LEAST_LIKENESS, CONTACT_STEPS, FLAT, TRIANGLE_NAME_SHIFT);
    assert_constants!(TEND, TEND_GROUP, USUAL_LIT);
    assert_constants!(SMOOTH, AMPLE_RAYS, FEW_FRAMES, SMALL_GATHER);
    assert_constants!(COLLECT, SEAL, SPARE_TRIANGLES, LEAST_RADIUS, OPACITY_SAMPLES);
    assert_constants!(VOXELIZE, FIELD_TILES, FIELD_LISTINGS, TILE_COLUMNS, BUILD_GROUP, TOUCH);
    assert_constants!(VOXELIZE, CROWD, NARROW, HAS_SPECK, AREA_STEPS, WIDEST_CUBE);
    assert_constants!(STANDALONE, FARTHEST);
    let wgsl = Wgsl::from(RAYS);
    for outcome in [Outcome::Hit, Outcome::Escaped, Outcome::Open, Outcome::Exhausted] {
        wgsl.assert_constant(&format!("FIELD_{outcome:?}").to_uppercase(), outcome as u32);
    }
    for source in [Source::Screen, Source::Field, Source::Probes, Source::Sky] {
        wgsl.assert_constant(&format!("FROM_{source:?}").to_uppercase(), source as u32);
    }
}
