//! Generates normals that are smooth except across sharp edges.

use glam::{Vec3A, Vec3Swizzles};
use rayon::prelude::*;

use super::bins::counting_sort;
use super::forest::Forest;
use super::patch::{TASK, Vertex};
use super::source::{Source, indices};
use super::split::Uncut;
use super::weld::Numbering;
use crate::branchless::push_if;
use crate::codec::encode_normal;

/// Cosines of the angle between two faces: over 38° is sharp, under 10° gentle, under 0.1° flat.
const SHARP: f32 = 0.788;
const GENTLE: f32 = 0.985;
const FLAT: f32 = 0.999_998_5;
/// A cosine within 0.1° of a right angle.
const SQUARE: f32 = 0.002;
/// The cosine of half the sharp angle: faces this near their mean have no sharp edge.
const NEAR_MEAN: f32 = 0.946;
/// An edge this share of the mesh's size is too long to come from a scanner.
const LONG_EDGE: f32 = 1.0 / 16.0;

/// The normals at the points that regions share, where no one region has all the faces.
pub(super) struct BorderNormals {
    /// Sorted.
    corners: Vec<BorderCorner>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BorderCorner {
    point: u32,
    /// Its place in the mesh's indices.
    corner: u32,
    normal: u32,
}

impl BorderNormals {
    pub fn new(source: &Source) -> Self {
        let of_region = |region: usize| {
            let mut corners = Vec::new();
            for triangle in source.regions.items(region) {
                for (corner, vertex) in (3 * triangle..).zip(indices(source.mesh, triangle)) {
                    let point = source.points[vertex];
                    if source.marks.is_border(point) {
                        corners.push(BorderCorner { point, corner, normal: 0 });
                    }
                }
            }
            corners
        };
        let regions: Vec<_> = (0..source.regions.count()).into_par_iter().map(of_region).collect();
        let mut corners = regions.concat();
        drop(regions);
        corners.par_sort_unstable();

        let mut fans: Vec<_> = corners.chunk_by_mut(|a, b| a.point == b.point).collect();
        fans.par_iter_mut().with_min_len(TASK / 8).for_each_init(Fan::default, |fan, corners| {
            fan.faces.clear();
            fan.faces.extend(corners.iter().map(|at| Face::of_source(source, at.corner)));
            fan.shade(source.grid.size, |index, normal| corners[index].normal = normal);
        });
        Self { corners }
    }

    /// A packed normal for each corner of a region, which has the mesh's triangles `numbers`.
    pub fn smooth(&self, source: &Source, numbers: &[u32], uncut: &Uncut) -> Vec<u32> {
        let mut points = Numbering::new(uncut.vertices.len());
        let locate = |(vertex, &row): (&Vertex, &u32)| {
            (source.exact_position(row as usize), points.number(vertex.point, vertex.point))
        };
        let vertices: Vec<(Vec3A, u32)> =
            uncut.vertices.iter().zip(&uncut.rows).map(locate).collect();
        let corners_of = |triangle: usize| {
            let [a, b, c] = uncut.triangles[triangle];
            let [a, b, c] = [vertices[a as usize], vertices[b as usize], vertices[c as usize]];
            ([a.0, b.0, c.0], [a.1, b.1, c.1])
        };

        // Most points simply take the mean of their faces, which needs no list of them.
        let mut means = vec![Vec3A::ZERO; points.keys.len()];
        let add = |triangle: usize| {
            let (positions, points) = corners_of(triangle);
            let facet = Facet::new(positions);
            for (point, weight) in points.into_iter().zip(facet.weights.to_array()) {
                means[point as usize] += facet.normal * weight;
            }
            (facet, points)
        };
        let facets: Vec<(Facet, [u32; 3])> = (0..numbers.len()).map(add).collect();
        means.iter_mut().for_each(|mean| *mean = mean.normalize_or_zero());
        let packed: Vec<u32> = means.iter().map(|&mean| encode_normal(mean.into())).collect();
        let mut listed: Vec<bool> =
            points.keys.iter().map(|&point| source.marks.is_border(point)).collect();
        for (facet, points) in &facets {
            for &point in points {
                listed[point as usize] |= !is_near(facet.normal, means[point as usize]);
            }
        }
        let (mut normals, mut rest) = (Vec::with_capacity(3 * numbers.len()), Vec::new());
        for &point in facets.iter().flat_map(|(_, points)| points) {
            push_if(&mut rest, (point, normals.len() as u32), listed[point as usize]);
            normals.push(packed[point as usize]);
        }

        let (rest, starts) = counting_sort(rest.iter().copied(), listed.len());
        let mut fan = Fan::default();
        for (&point, ends) in points.keys.iter().zip(starts.windows(2)) {
            let corners = &rest[ends[0] as usize..ends[1] as usize];
            if corners.is_empty() {
                continue;
            }
            if source.marks.is_border(point) {
                let known = self.at(point);
                for &corner in corners {
                    let in_mesh = 3 * numbers[corner as usize / 3] + corner % 3;
                    let index = known.partition_point(|known| known.corner < in_mesh);
                    normals[corner as usize] = known[index].normal;
                }
                continue;
            }
            fan.faces.clear();
            fan.faces.extend(corners.iter().map(|&corner| {
                let (facet, points) = &facets[corner as usize / 3];
                facet.seen_from(corner as usize % 3, *points)
            }));
            fan.shade(source.grid.size, |index, normal| normals[corners[index] as usize] = normal);
        }
        normals
    }

    fn at(&self, point: u32) -> &[BorderCorner] {
        let onward = &self.corners[self.corners.partition_point(|known| known.point < point)..];
        // Nearly every fan is short, and then the search stays within the cache.
        let near = onward.get(..16).filter(|near| near[15].point != point).unwrap_or(onward);
        &near[..near.partition_point(|known| known.point == point)]
    }
}

/// A triangle, with a number for each of its corners.
struct Facet {
    normal: Vec3A,
    /// Area times angle: area quiets slivers, and angle ignores how a quad was split.
    weights: Vec3A,
    /// The squared length of the longer edge that meets there.
    reaches: Vec3A,
}

impl Facet {
    #[inline]
    fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let (normal, area) = ca.cross(ab).normalize_and_length();
        let cosines = -Vec3A::new(ca.dot(ab), ab.dot(bc), bc.dot(ca));
        // Within 0.07 of `atan2(area, cosine)`, scaled so that a right angle is 1.
        let angles = 1.0 - cosines / (area + cosines.abs()).max(Vec3A::splat(f32::MIN_POSITIVE));
        let squared_edges = cosines + cosines.yzx();
        Self {
            normal: if area > 0.0 { normal } else { Vec3A::ZERO },
            weights: area * angles,
            reaches: squared_edges.max(squared_edges.zxy()),
        }
    }

    fn seen_from(&self, corner: usize, [a, b, c]: [u32; 3]) -> Face {
        let ring = [a, b, c, a, b];
        Face {
            neighbours: [ring[corner + 1], ring[corner + 2]],
            normal: self.normal,
            weight: self.weights.to_array()[corner],
            squared_reach: self.reaches.to_array()[corner],
        }
    }
}

/// A triangle as seen from one corner.
struct Face {
    /// The points at its other two corners.
    neighbours: [u32; 2],
    normal: Vec3A,
    weight: f32,
    squared_reach: f32,
}

impl Face {
    fn of_source(source: &Source, corner: u32) -> Self {
        let vertices = indices(source.mesh, corner / 3);
        Facet::new(vertices.map(|vertex| source.exact_position(vertex)))
            .seen_from(corner as usize % 3, vertices.map(|vertex| source.points[vertex]))
    }
}

fn is_near(normal: Vec3A, mean: Vec3A) -> bool {
    normal.dot(mean) > NEAR_MEAN
}

/// The faces around one point, and room to work.
#[derive(Default)]
struct Fan {
    faces: Vec<Face>,
    /// A neighbouring point in the high half, and the index of a face at it in the low.
    spokes: Vec<u64>,
    /// The faces that share a normal.
    sectors: Forest,
    sums: Vec<Vec3A>,
}

impl Fan {
    /// Gives `store` each face's index and packed normal.
    fn shade(&mut self, mesh_size: f32, mut store: impl FnMut(usize, u32)) {
        let sum: Vec3A = self.faces.iter().map(|face| face.normal * face.weight).sum();
        let mean = sum.normalize_or_zero();
        let even = self.faces.iter().all(|face| is_near(face.normal, mean));
        // Faces that cancel out, as on a sheet modelled from both sides, have no mean to share.
        let weight: f32 = self.faces.iter().map(|face| face.weight).sum();
        if even || !(self.find_creases(mesh_size) || sum.length() < 0.01 * weight) {
            let normal = encode_normal(mean.into());
            return (0..self.faces.len()).for_each(|index| store(index, normal));
        }
        self.sums.clear();
        self.sums.resize(self.faces.len(), Vec3A::ZERO);
        for (index, face) in self.faces.iter().enumerate() {
            self.sums[self.sectors.root(index)] += face.normal * face.weight;
        }
        for index in 0..self.faces.len() {
            let sum = self.sums[self.sectors.root(index)];
            store(index, encode_normal(sum.normalize_or(mean).into()));
        }
    }

    /// Joins faces across edges that are not sharp, and says whether the sharp ones were meant.
    /// Noise bends every edge by some amount; a design has long edges, flat or square ones,
    /// or only sharp and gentle ones.
    fn find_creases(&mut self, mesh_size: f32) -> bool {
        self.spokes.clear();
        for (index, face) in self.faces.iter().enumerate() {
            self.spokes.extend(face.neighbours.map(|point| u64::from(point) << 32 | index as u64));
        }
        self.spokes.sort_unstable();
        self.sectors.reset(self.faces.len());

        let (mut exact, mut gentle, mut middling) = (false, 0, 0);
        for edge in self.spokes.chunk_by(|a, b| a >> 32 == b >> 32) {
            // An edge rarely has over two faces; the limit keeps a stack of thousands linear.
            let pairs = (1..edge.len()).flat_map(|b| (b.saturating_sub(3)..b).map(move |a| (a, b)));
            for (a, b) in pairs.map(|(a, b)| (edge[a] as u32 as usize, edge[b] as u32 as usize)) {
                let cosine = self.faces[a].normal.dot(self.faces[b].normal);
                exact |= cosine > FLAT
                    || (cosine.abs() < SQUARE && self.faces[a].weight * self.faces[b].weight > 0.0);
                if cosine > SHARP {
                    *(if cosine > GENTLE { &mut gentle } else { &mut middling }) += 1;
                    self.sectors.join(a, b);
                }
            }
        }
        exact
            || (gentle >= 2 && middling == 0)
            || self.faces.iter().any(|face| face.squared_reach > (LONG_EDGE * mesh_size).powi(2))
    }
}
