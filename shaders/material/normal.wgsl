// Bending normals. Twin: driftengine-material, normal.rs.

// The direction of a vector of any length.
fn direction_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let largest = max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
    if !(largest > 1e-30 && largest < 1e37) {
        return otherwise;
    }
    return normalize(vector / largest);
}

// The direction of +u, and the sign that points the bitangent along -v. Zero where UVs give none.
fn derived_tangent(normal: vec3f, position_dx: vec3f, position_dy: vec3f, at: ImagePoint) -> vec4f {
    let largest = max(abs(at.dx), abs(at.dy));
    let scale = 1.0 / max(largest, vec2f(1e-30));
    let dx = at.dx * scale;
    let dy = at.dy * scale;
    let area = dx.x * dy.y - dx.y * dy.x;
    if !(abs(area) > 1e-6) {
        return vec4f(0.0);
    }
    let along_u = direction_or((position_dx * dy.y - position_dy * dx.y) * sign(area), vec3f(0.0));
    let along_v = direction_or((position_dy * dx.x - position_dx * dy.x) * sign(area), vec3f(0.0));
    return vec4f(along_u, select(1.0, -1.0, dot(cross(normal, along_u), along_v) > 0.0));
}

// Carries `bent` out of the frame of a unit normal and a tangent, which need not be square to it.
fn from_tangent_space(normal: vec3f, tangent: vec4f, bent: vec3f) -> vec3f {
    var across = cross(normal, direction_or(tangent.xyz, vec3f(1.0, 0.0, 0.0)));
    if dot(across, across) < 1e-8 {
        let axis = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.5);
        across = cross(normal, axis);
    }
    across = normalize(across);
    let bitangent = select(across, -across, tangent.w < 0.0);
    let outward = cross(across, normal) * bent.x + bitangent * bent.y + normal * bent.z;
    return direction_or(outward, normal);
}

// Tilts a normal on ground that rises by `slopes` along the two derivatives (Mikkelsen, 2010).
fn sloped_normal(normal: vec3f, position_dx: vec3f, position_dy: vec3f, slopes: vec2f) -> vec3f {
    let x = direction_or(position_dx, vec3f(0.0));
    let y = direction_or(position_dy, vec3f(0.0));
    let face = cross(x, y);
    let uphill = (cross(y, face) * slopes.x + cross(face, x) * slopes.y) / max(dot(face, face), 1e-8);
    return direction_or(normal - uphill + normal * dot(normal, uphill), normal);
}
