// Automatic exposure. Twin: driftengine-post, exposure.rs, which explains the rule.

const METER_SIDE: u32 = 128u;
const BINS: u32 = 256u;
const BINS_PER_STOP: u32 = 4u;
const DARKEST_STOP: i32 = -28i;

const AIM: f32 = -0.5;
const CEILING: f32 = 0.6;
const OPEN_FLOOR: f32 = -7.0;
const ENCLOSED_FLOOR: f32 = -4.0;
const RAMP: f32 = 3.0;
const TYPICAL_LEVEL: f32 = 0.25;

// The bins of drawn pixels, then those of the background. `adapt` leaves them empty.
@group(0) @binding(3) var<storage, read_write> histogram: array<atomic<u32>, 2u * BINS>;
@group(0) @binding(4) var<storage, read_write> stops: Stops;

var<workgroup> tile_histogram: array<atomic<u32>, 2u * BINS>;
var<workgroup> running: array<vec2u, BINS>;
var<workgroup> band_sums: array<atomic<u32>, 2>;

// A float's exponent and first two fraction bits are nearly its logarithm. Negative for black.
fn bin_of(color: vec4f) -> i32 {
    let peak = select(0.0, peak_channel(color.rgb) / max(color.a, MIN_COVERAGE), color.a > 0.0);
    return min((bitcast<i32>(peak) >> 21u) - (127 + DARKEST_STOP) * i32(BINS_PER_STOP), i32(BINS) - 1);
}

@compute @workgroup_size(POST_TILE, POST_TILE)
fn meter(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    atomicStore(&tile_histogram[lane], 0u);
    atomicStore(&tile_histogram[BINS + lane], 0u);
    workgroupBarrier();
    // The grid is skewed so that it does not fall into step with rows or columns.
    let pixel = (id.xy * METER_SIDE + id.yx) * textureDimensions(colors) / (METER_SIDE * METER_SIDE);
    let bin = bin_of(sane_color(textureLoad(colors, pixel, 0)));
    let drawn = textureLoad(depths, pixel, 0).r > 0.0;
    if bin >= 0 {
        atomicAdd(&tile_histogram[u32(bin) + select(BINS, 0u, drawn)], 1u);
    }
    workgroupBarrier();
    for (var index = lane; index < 2u * BINS; index += BINS) {
        let count = atomicLoad(&tile_histogram[index]);
        if count > 0u {
            atomicAdd(&histogram[index], count);
        }
    }
}

// Stops that bring `key` into range, if it is over the ceiling or under `lowest`.
fn correction(key: f32, lowest: f32) -> f32 {
    let nearest = clamp(key, lowest, CEILING);
    let outside = nearest - key;
    return outside + (AIM - nearest) * min(abs(outside) / RAMP, 1.0);
}

// In each pair, x is for drawn pixels and y for the background.
fn wanted_stops(totals: vec2u, band_sum: vec2u) -> f32 {
    let mean_bins = vec2f(band_sum) / vec2f(max(5u * totals, vec2u(1u)));
    let keys = (mean_bins + 0.5) / f32(BINS_PER_STOP) + f32(DARKEST_STOP);
    if totals.x == 0u {
        return select(0.0, correction(keys.y, OPEN_FLOOR), totals.y > 0u);
    }
    let enclosed = saturate((f32(totals.x) / f32(METER_SIDE * METER_SIDE) - 0.6) / 0.3);
    let wanted = correction(keys.x, mix(OPEN_FLOOR, ENCLOSED_FLOOR, enclosed));
    let headroom = select(wanted, max(correction(keys.y, ENCLOSED_FLOOR), 0.0), totals.y > 0u);
    return mix(min(wanted, headroom), wanted, enclosed);
}

// The stops that look like a fade with the share `lingering` still exposed as before.
fn shown_stops(lingering: f32) -> f32 {
    let before = TYPICAL_LEVEL * exp2(stops.before - stops.chosen);
    let below_white = mix(1.0 / (1.0 + TYPICAL_LEVEL), 1.0 / (1.0 + before), lingering);
    return stops.chosen + log2((1.0 / below_white - 1.0) / TYPICAL_LEVEL);
}

@compute @workgroup_size(BINS)
fn adapt(@builtin(local_invocation_index) bin: u32) {
    let count = vec2u(atomicExchange(&histogram[bin], 0u), atomicExchange(&histogram[BINS + bin], 0u));
    if bin < 2u {
        atomicStore(&band_sums[bin], 0u);
    }
    var through = count;
    running[bin] = through;
    for (var reach = 1u; reach < BINS; reach *= 2u) {
        workgroupBarrier();
        if bin >= reach {
            through += running[bin - reach];
        }
        workgroupBarrier();
        running[bin] = through;
    }
    workgroupBarrier();
    // Counted in twentieths of a sample, the band from 70% to 95% has whole ends.
    let totals = running[BINS - 1u];
    let in_band = clamp(20u * through, 14u * totals, 19u * totals)
        - clamp(20u * (through - count), 14u * totals, 19u * totals);
    if any(in_band > vec2u(0u)) {
        atomicAdd(&band_sums[0], in_band.x * bin);
        atomicAdd(&band_sums[1], in_band.y * bin);
    }
    workgroupBarrier();
    if bin == 0u {
        let wanted = wanted_stops(totals, vec2u(atomicLoad(&band_sums[0]), atomicLoad(&band_sums[1])));
        let shown = shown_stops(frame.lingering);
        stops = Stops(select(mix(shown, wanted, frame.adaptation), wanted, frame.adaptation == 1.0), shown);
    }
}
