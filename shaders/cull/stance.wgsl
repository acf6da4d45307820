// How an instance is deformed. Twin: driftengine-cull, stance.rs.

// Off, every mesh is drawn at rest.
override DEFORMS: bool = true;

const WIND_BLOCKS: u32 = 2u;
// Gusts repeat after this many cells, which keeps their phase precise anywhere.
const WIND_CELLS: i32 = 256;

struct WindRecord {
    direction: vec3f,
    strength: f32,
    phase: f32,
    wavenumber: f32,
    set_at: u32,
}

struct Stance {
    // Where the wind takes a vertex whose sway is 1, in mesh space.
    gust: vec3f,
    pose: u32,
}

fn load_wind(address: u32) -> WindRecord {
    let blowing = bitcast<vec4f>(pool_block(address));
    let rest = pool_block(address + 1u);
    return WindRecord(blowing.xyz, blowing.w, bitcast<f32>(rest.x), bitcast<f32>(rest.y), rest.z);
}

// No longer than the wind's strength.
fn gust(instance: Instance, wind: WindRecord) -> vec3f {
    let offset = vec3f(instance.x_axis.w, instance.y_axis.w, instance.z_axis.w);
    let wrapped = ((instance.cell + WIND_CELLS / 2) & vec3i(WIND_CELLS - 1)) - WIND_CELLS / 2;
    let position = fma(vec3f(wrapped), vec3f(CELL_SIZE), offset);
    let across = vec3f(wind.direction.z, 0.0, -wind.direction.x);
    let turns = wind.phase - vec2f(dot(position, wind.direction), dot(position, across)) * wind.wavenumber;
    // Whole turns go first: GPUs' sines are exact only near zero.
    let waves = sin((fract(turns * vec2f(1.0, 2.0)) - 0.5) * 6.2831853);
    let world = wind.direction * (0.55 + 0.4 * waves.x) + across * (0.2 * waves.y);
    let axes = mat3x3f(instance.x_axis.xyz, instance.y_axis.xyz, instance.z_axis.xyz);
    return posed_direction(world * axes, vec3f(0.0)) * (length(world) * wind.strength);
}

// As of the upload numbered `drawn`; the greatest number gives the present.
fn stance_of(instance: Instance, drawn: u32) -> Stance {
    var stance = Stance();
    if DEFORMS {
        let shape = load_shape(instance.shape & ~MIRRORED);
        stance.pose = select(shape.pose, shape.previous_pose, shape.posed_at > drawn);
        if shape.sways != 0u {
            let earlier = load_wind(shape.wind).set_at > drawn;
            stance.gust = gust(instance, load_wind(shape.wind + select(0u, WIND_BLOCKS, earlier)));
        }
    }
    return stance;
}

fn present_stance(instance: u32) -> Stance {
    return stance_of(instances[instance], 0xffffffffu);
}

fn stanced_position(cluster: ClusterRef, vertex: u32, stance: Stance) -> vec3f {
    if DEFORMS {
        return fma(stance.gust, vec3f(cluster_sway(cluster, vertex)), posed_position(cluster, vertex, stance.pose));
    }
    return cluster_position(cluster, vertex);
}

fn stanced_vertex(cluster: ClusterRef, vertex: u32, stance: Stance) -> PosedVertex {
    if DEFORMS {
        var posed = posed_vertex(cluster, vertex, stance.pose);
        posed.position = fma(stance.gust, vec3f(cluster_sway(cluster, vertex)), posed.position);
        return posed;
    }
    return PosedVertex(cluster_position(cluster, vertex), cluster_normal(cluster, vertex), cluster_tangent(cluster, vertex));
}
