//! A ball whose texture is an atlas, with a closed form for where each texel belongs.

use driftengine_model::Mesh;
use glam::{Vec2, Vec3};

/// The share of a cell of the atlas that its island spans.
const FILL: f32 = 0.6;

/// Each side of a cube, blown up to radius 1, is `tiles²` islands of `cells²` quads. Islands lie
/// shuffled in the atlas, and every other one is mirrored.
pub struct Atlas {
    tiles: u32,
    cells: u32,
    /// For each cell of the atlas, its island.
    islands: Vec<u32>,
    columns: u32,
}

impl Atlas {
    pub fn new(tiles: u32, cells: u32) -> Self {
        let mut islands: Vec<u32> = (0..6 * tiles * tiles).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut islands);
        Self { tiles, cells, columns: islands.len().isqrt() as u32 + 1, islands }
    }

    pub fn mesh(&self) -> Mesh {
        let (mut mesh, mut uvs, mut tangents) = (Mesh::default(), Vec::new(), Vec::new());
        let side = self.cells + 1;
        for cell in 0..self.islands.len() as u32 {
            let first = mesh.positions.len() as u32;
            for (x, y) in (0..side * side).map(|n| (n % side, n / side)) {
                let steps = Vec2::new(x as f32, y as f32);
                let position = self.place(cell, steps);
                let along = (self.place(cell, steps + Vec2::X) - position).reject_from(position);
                let sign = Self::sign(cell);
                let within = (steps / self.cells as f32 - 0.5) * Vec2::new(sign, 1.0) * FILL;
                mesh.positions.push(position);
                uvs.push((self.middle(cell) + within) / self.columns as f32);
                tangents.push((along.normalize() * sign).extend(sign));
                if x < self.cells && y < self.cells {
                    let corners = [0, 1, side + 1, 0, side + 1, side];
                    mesh.indices.extend(corners.map(|corner| first + y * side + x + corner));
                }
            }
        }
        let normals = Some(mesh.positions.clone());
        Mesh { normals, uvs: [Some(uvs), None], tangents: Some(tangents), ..mesh }
    }

    /// The cell whose island holds `uv`, if it is not in a gutter.
    pub fn cell(&self, uv: Vec2) -> Option<u32> {
        let at = uv * self.columns as f32;
        let cell = at.y as u32 * self.columns + at.x as u32;
        ((at - self.middle(cell)).abs().max_element() < 0.505 * FILL).then_some(cell)
    }

    /// Where the ball shows `uv`.
    pub fn home(&self, uv: Vec2) -> Vec3 {
        let cell = self.cell(uv).expect("a gutter is showing");
        let within = (uv * self.columns as f32 - self.middle(cell)) / FILL;
        self.place(cell, (within * Vec2::new(Self::sign(cell), 1.0) + 0.5) * self.cells as f32)
    }

    /// The `w` of a cell's tangents.
    pub fn sign(cell: u32) -> f32 {
        if cell.is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    fn middle(&self, cell: u32) -> Vec2 {
        Vec2::new((cell % self.columns) as f32, (cell / self.columns) as f32) + 0.5
    }

    /// The place that is some `steps` of a quad into a cell's island.
    fn place(&self, cell: u32, steps: Vec2) -> Vec3 {
        let (tiles, island) = (self.tiles, self.islands[cell as usize]);
        let (side, tile) = (island as usize % 6, island / 6);
        let tile = Vec2::new((tile % tiles) as f32, (tile / tiles) as f32);
        let across = (tiles * self.cells) as f32;
        let flat = (2.0 * (tile * self.cells as f32 + steps) - across) / across;
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(side + turn) % 3]);
        let sign = if side < 3 { 1.0 } else { -1.0 };
        ((out + u * flat.x) * sign + v * flat.y).normalize()
    }
}
