// Reads clusters from the pool. Twin: driftengine-cluster, decode.rs; the format is in layout.rs.

const MAX_TRIANGLES: u32 = 128u;
const CLUSTER_BLOCKS: u32 = 3u;
const GROUP_BLOCKS: u32 = 2u;
const CORNER_BITS: u32 = 7u;
const NORMAL_BITS: u32 = 10u;
const HAS_COLORS: u32 = 32768u;
const PAGE_SHIFT: u32 = 8u;
const NO_GROUP: u32 = 0xffffffffu;

struct Cluster {
    origin: vec3i,
    format: u32,
    counts: u32,
    data: u32,
    cone: u32,
    finer_group: u32,
    extent: vec3u,
    radius: f32,
}

struct Group {
    center: vec3f,
    radius: f32,
    error: f32,
    least_own_error: f32,
    clusters: u32,
    counts: u32,
}

// A cluster, and the word of the pool where its data starts.
struct ClusterRef {
    header: Cluster,
    word: u32,
}

@group(0) @binding(3) var<storage, read> pool: array<u32>;

fn pool_block(address: u32) -> vec4u {
    let word = address * 4u;
    return vec4u(pool[word], pool[word + 1u], pool[word + 2u], pool[word + 3u]);
}

fn load_group(address: u32) -> Group {
    let sphere = bitcast<vec4f>(pool_block(address));
    let rest = pool_block(address + 1u);
    return Group(sphere.xyz, sphere.w, bitcast<f32>(rest.x), bitcast<f32>(rest.y), rest.z, rest.w);
}

fn group_clusters(group: Group) -> u32 {
    return group.counts & 0xffu;
}

// A group that streams has no clusters while its page is absent. Those made from it stand in.
fn is_resident(group: Group) -> bool {
    return group_clusters(group) != 0u;
}

fn load_cluster(address: u32) -> ClusterRef {
    let a = pool_block(address);
    let b = pool_block(address + 1u);
    let c = pool_block(address + 2u);
    let header = Cluster(bitcast<vec3i>(a.xyz), a.w, b.x, b.y, b.z, b.w, c.xyz, bitcast<f32>(c.w));
    return ClusterRef(header, (address + header.data) * 4u);
}

fn cluster_triangles(header: Cluster) -> u32 {
    return header.counts & 0xffu;
}

fn cluster_vertices(header: Cluster) -> u32 {
    return (header.counts >> 8u) & 0xffu;
}

fn cluster_material_slot(header: Cluster) -> u32 {
    return header.counts >> 16u;
}

fn cluster_step(header: Cluster) -> f32 {
    return bitcast<f32>(header.format & 0x7f800000u);
}

fn cluster_half_extent(header: Cluster) -> vec3f {
    return vec3f(header.extent.xyz) * (0.5 * cluster_step(header));
}

fn cluster_center(header: Cluster) -> vec3f {
    return vec3f(header.origin.xyz) * cluster_step(header) + cluster_half_extent(header);
}

fn cluster_widths(header: Cluster) -> vec3u {
    return (vec3u(header.format) >> vec3u(0u, 5u, 10u)) & vec3u(31u);
}

// The 32 bits from `shift` on of two words. A product, because a shift of 32 would wrap to none.
fn join_words(low: u32, high: u32, shift: u32) -> u32 {
    return (low >> shift) + high * (2u << (31u - shift));
}

// The 32 bits of a cluster's data from `bit` on.
fn cluster_bits(cluster: ClusterRef, bit: u32) -> u32 {
    let word = cluster.word + (bit >> 5u);
    return join_words(pool[word], pool[word + 1u], bit & 31u);
}

// The 96 bits from `bit` on.
fn cluster_words(cluster: ClusterRef, bit: u32) -> vec3u {
    let word = cluster.word + (bit >> 5u);
    let words = vec4u(pool[word], pool[word + 1u], pool[word + 2u], pool[word + 3u]);
    return (words.xyz >> vec3u(bit & 31u)) + words.yzw * (2u << (~bit & 31u));
}

// The bits of two triangles from `first` on.
fn two_triangles(cluster: ClusterRef, first: u32) -> vec2u {
    let bits = 3u * CORNER_BITS;
    let words = cluster_words(cluster, first * bits);
    return vec2u(words.x, join_words(words.x, words.y, bits)) & vec2u((1u << bits) - 1u);
}

fn triangle_corners(bits: u32) -> vec3u {
    return (vec3u(bits) >> (vec3u(0u, 1u, 2u) * CORNER_BITS)) & vec3u((1u << CORNER_BITS) - 1u);
}

fn cluster_triangle(cluster: ClusterRef, triangle: u32) -> vec3u {
    return triangle_corners(cluster_bits(cluster, triangle * 3u * CORNER_BITS));
}

fn position_bit(header: Cluster, vertex: u32) -> u32 {
    let widths = cluster_widths(header);
    return cluster_triangles(header) * 3u * CORNER_BITS + vertex * (widths.x + widths.y + widths.z);
}

fn normal_bit(header: Cluster, vertex: u32) -> u32 {
    return position_bit(header, cluster_vertices(header)) + vertex * 2u * NORMAL_BITS;
}

fn cluster_position(cluster: ClusterRef, vertex: u32) -> vec3f {
    let widths = cluster_widths(cluster.header);
    let words = cluster_words(cluster, position_bit(cluster.header, vertex));
    let after_x = vec2u(join_words(words.x, words.y, widths.x), join_words(words.y, words.z, widths.x));
    let bits = vec3u(words.x, after_x.x, join_words(after_x.x, after_x.y, widths.y));
    let offset = bits & ((vec3u(1u) << widths) - 1u);
    return vec3f(cluster.header.origin + vec3i(offset)) * cluster_step(cluster.header);
}

fn decode_normal(bits: u32) -> vec3f {
    let coordinates = vec2u(bits, bits >> NORMAL_BITS) & vec2u((1u << NORMAL_BITS) - 1u);
    let middle = f32((1u << (NORMAL_BITS - 1u)) - 1u);
    let xy = (vec2f(coordinates) - middle) / middle;
    let z = 1.0 - abs(xy.x) - abs(xy.y);
    let fold = vec2f(max(-z, 0.0));
    return normalize(vec3f(xy + select(fold, -fold, xy >= vec2f(0.0)), z));
}

fn cluster_normal(cluster: ClusterRef, vertex: u32) -> vec3f {
    return decode_normal(cluster_bits(cluster, normal_bit(cluster.header, vertex)));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    let curve = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}

fn cluster_color(cluster: ClusterRef, vertex: u32) -> vec4f {
    if (cluster.header.format & HAS_COLORS) == 0u {
        return vec4f(1.0);
    }
    let bit = normal_bit(cluster.header, cluster_vertices(cluster.header)) + vertex * 32u;
    let encoded = unpack4x8unorm(cluster_bits(cluster, bit));
    return vec4f(linear_from_srgb(encoded.rgb), encoded.a);
}
