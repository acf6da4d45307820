// Poses a cluster's vertices. Twin: driftengine-cluster, deform.rs; the format is in layout.rs.

const HAS_ROWS: u32 = 1048576u;
const JOINT_BLOCKS: u32 = 3u;
const FULL_WEIGHT: u32 = 65535u;
const NORMAL_GIVEN: u32 = 1048576u;
const NORMAL_DELTA_STEP: f32 = 0.00390625;
const SWAY_DETAIL: u32 = 8u;

struct RowBox {
    first: u32,
    width: u32,
    start: u32,
    padding: u32,
}

struct PoseHeader {
    tables: u32,
    joints: u32,
    morphs: u32,
    is_dynamic: u32,
}

struct ActiveMorph {
    deltas: u32,
    first_row: u32,
    rows: u32,
    weight: f32,
}

struct PosedVertex {
    position: vec3f,
    normal: vec3f,
    // xyz is zero if the tangent has to be derived.
    tangent: vec4f,
}

// What morph targets add to a vertex.
struct MorphOffsets {
    position: vec3f,
    normal: vec3f,
}

fn cluster_row(cluster: ClusterRef, vertex: u32) -> u32 {
    let back = 1u + countOneBits(cluster.header.format & (HAS_FIRST_UVS | HAS_SECOND_UVS));
    let block = pool_block((cluster.word >> 2u) - back);
    let rows = RowBox(block.x, block.y, block.z, block.w);
    let bits = cluster_bits(cluster, rows.start + vertex * rows.width);
    return rows.first + (bits & ((1u << rows.width) - 1u));
}

fn load_pose_header(pose: u32) -> PoseHeader {
    let block = pool_block(pose);
    return PoseHeader(block.x, block.y, block.z, block.w);
}

fn morph_offsets(pose: u32, header: PoseHeader, row: u32) -> MorphOffsets {
    var position = vec3f(0.0);
    var normal = vec3f(0.0);
    for (var index = 0u; index < header.morphs; index++) {
        let block = pool_block(pose + 1u + header.joints * JOINT_BLOCKS + index);
        let morph = ActiveMorph(block.x, block.y, block.z, bitcast<f32>(block.w));
        // A row before the first wraps round to a large number.
        let offset = row - morph.first_row;
        if offset < morph.rows {
            let delta = pool_block(morph.deltas + offset);
            let steps = bitcast<vec3i>(vec3u(delta.w) << vec3u(22u, 12u, 2u)) >> vec3u(22u);
            position += bitcast<vec3f>(delta.xyz) * morph.weight;
            normal += vec3f(steps) * (NORMAL_DELTA_STEP * morph.weight);
        }
    }
    return MorphOffsets(position, normal);
}

fn weighted_joint(pose: u32, joint: u32, weight: u32) -> mat3x4f {
    let address = pose + 1u + joint * JOINT_BLOCKS;
    let share = f32(weight) * (1.0 / f32(FULL_WEIGHT));
    return mat3x4f(
        bitcast<vec4f>(pool_block(address)) * share,
        bitcast<vec4f>(pool_block(address + 1u)) * share,
        bitcast<vec4f>(pool_block(address + 2u)) * share,
    );
}

// The blend of a row's joints, transposed: a point goes on its left.
fn skin_matrix(pose: u32, header: PoseHeader, row: u32) -> mat3x4f {
    var blend = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
    if header.joints == 0u {
        return blend;
    }
    let skin = pool_block(header.tables + row);
    let joints = (skin.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    let weights = (skin.zzww >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    if weights.x != 0u {
        blend = weighted_joint(pose, joints.x, weights.x);
    }
    if weights.y != 0u {
        blend += weighted_joint(pose, joints.y, weights.y);
    }
    if weights.z != 0u {
        blend += weighted_joint(pose, joints.z, weights.z);
    }
    if weights.w != 0u {
        blend += weighted_joint(pose, joints.w, weights.w);
    }
    return blend;
}

// `pose` is the address of a pose record. It is not read for a cluster that has no rows.
fn posed_position(cluster: ClusterRef, vertex: u32, pose: u32) -> vec3f {
    if !cluster_has(cluster, HAS_ROWS) {
        return cluster_position(cluster, vertex);
    }
    let header = load_pose_header(pose);
    let row = cluster_row(cluster, vertex);
    if header.is_dynamic != 0u {
        return bitcast<vec3f>(pool_block(header.tables + row).xyz);
    }
    let morphed = cluster_position(cluster, vertex) + morph_offsets(pose, header, row).position;
    return vec4f(morphed, 1.0) * skin_matrix(pose, header, row);
}

fn posed_direction(direction: vec3f, otherwise: vec3f) -> vec3f {
    let largest = max(abs(direction.x), max(abs(direction.y), abs(direction.z)));
    if largest > 1e-30 {
        return normalize(direction / largest);
    }
    return otherwise;
}

fn posed_vertex(cluster: ClusterRef, vertex: u32, pose: u32) -> PosedVertex {
    let position = cluster_position(cluster, vertex);
    let normal = cluster_normal(cluster, vertex);
    let tangent = cluster_tangent(cluster, vertex);
    if !cluster_has(cluster, HAS_ROWS) {
        return PosedVertex(position, normal, tangent);
    }
    let header = load_pose_header(pose);
    let row = cluster_row(cluster, vertex);
    if header.is_dynamic != 0u {
        let block = pool_block(header.tables + row);
        let given = select(normal, decode_normal(block.w), (block.w & NORMAL_GIVEN) != 0u);
        return PosedVertex(bitcast<vec3f>(block.xyz), given, tangent);
    }
    let offsets = morph_offsets(pose, header, row);
    let blend = skin_matrix(pose, header, row);
    let linear = mat3x3f(blend[0].xyz, blend[1].xyz, blend[2].xyz);
    let cofactors =
        mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    let handedness = select(1.0, -1.0, dot(linear[0], cofactors[0]) < 0.0);
    return PosedVertex(
        vec4f(position + offsets.position, 1.0) * blend,
        posed_direction((normal + offsets.normal) * cofactors * handedness, normal),
        vec4f(posed_direction(tangent.xyz * linear, vec3f(0.0)), tangent.w * handedness),
    );
}

// The first of a vertex's channels, without reading its other details.
fn cluster_sway(cluster: ClusterRef, vertex: u32) -> f32 {
    if !cluster_has(cluster, HAS_DETAILS) {
        return 0.0;
    }
    let start = cluster_details_bit(cluster);
    let mask = cluster_bits(cluster, start) & ((1u << DETAIL_COUNT) - 1u);
    if ((mask >> SWAY_DETAIL) & 1u) == 0u {
        return 0.0;
    }
    let index = vertex * countOneBits(mask) + countOneBits(mask & ((1u << SWAY_DETAIL) - 1u));
    return unpack2x16float(cluster_bits(cluster, start + DETAIL_COUNT + index * DETAIL_BITS) & 0xffffu).x;
}
