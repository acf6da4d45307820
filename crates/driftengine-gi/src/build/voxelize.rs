//! From a cascade's triangles to its bricks and distances. The twin of `gi/voxelize.wgsl`.

use glam::{IVec3, U8Vec4, UVec3, UVec4, Vec4Swizzles, ivec3, uvec3, uvec4};

use super::{
    Builder,
    touch::{AREA_STEPS, CROWD, grains},
};
use crate::{
    layout::{
        BRICK_BOX_SHIFT, BRICK_LENGTH, BRICK_WORDS, DUST_SHIFT, FIELD_EMITTERS, FIELD_SIDE,
        FIELD_VOXELS, HAS_BRICK, TRIANGLE_OPACITY, WIDEST_CUBE, brick_head, voxel_index,
    },
    packing::pack_albedo,
    records::Tally,
};

/// What is known of the space around a voxel, along the axes so far.
#[derive(Clone, Copy)]
struct Gap {
    /// The sides of the empty cubes that reach from it, for each way along those axes.
    forwards: UVec4,
    backwards: UVec4,
    /// The square of the distance to the nearest touched voxel's box, in half voxels.
    square: u32,
}

/// The grains of a mask.
fn each_grain(mask: u64) -> impl Iterator<Item = UVec3> + Clone {
    let bits = (0..64).filter(move |bit| mask >> bit & 1 != 0);
    bits.map(|bit| (UVec3::splat(bit) >> uvec3(0, 2, 4)) & 3)
}

/// The first and last grains along x, y and z, in two bits each.
fn grain_box(mask: u64) -> u32 {
    let low = each_grain(mask).fold(UVec3::MAX, UVec3::min);
    (low + 64 * each_grain(mask).fold(UVec3::ZERO, UVec3::max)).dot(uvec3(1, 4, 16))
}

/// `before` has four cubes' sides and the square, from the axes before `axis`.
fn spread(before: &[(UVec4, u32)], axis: u32) -> impl Iterator<Item = Gap> {
    (0..FIELD_VOXELS).map(move |voxel| {
        let pitch = FIELD_SIDE.pow(axis);
        let (along, (sides, square)) = (voxel / pitch % FIELD_SIDE, before[voxel as usize]);
        (1..WIDEST_CUBE).fold(Gap { forwards: sides, backwards: sides, square }, |gap, ring| {
            // Past the side, the last voxel is tried again from farther off, which does no harm.
            let ahead = before[(voxel + ring.min(FIELD_SIDE - 1 - along) * pitch) as usize];
            let behind = before[(voxel - ring.min(along) * pitch) as usize];
            Gap {
                forwards: gap.forwards.min(ahead.0.max(UVec4::splat(ring))),
                backwards: gap.backwards.min(behind.0.max(UVec4::splat(ring))),
                square: gap.square.min(ahead.1.min(behind.1) + (2 * ring - 1).pow(2)),
            }
        })
    })
}

impl Builder<'_> {
    /// Writes all of a touched voxel's brick but its list, and returns its cell.
    fn begin_brick(&mut self, tally: Tally) -> u32 {
        let wide = tally.wide.min(BRICK_LENGTH);
        let mut head = vec![wide + tally.narrow];
        if tally.narrow > CROWD {
            // A sheet fills at least 0.45 of its grains, and must stop every ray. Less is loose bits.
            let filled = tally.area as f32 / AREA_STEPS / grains(tally.dust).count_ones() as f32;
            let opaque = TRIANGLE_OPACITY as f32;
            let opacity = (5.0 * filled * filled * opaque).clamp(1.0, opaque) as u32;
            let albedo = U8Vec4::from(tally.look.to_le_bytes()).as_vec4().xyz() / 255.0;
            head = vec![
                wide | opacity << DUST_SHIFT,
                tally.dust[0],
                tally.dust[1],
                pack_albedo(albedo),
            ];
        }
        let address = self.counters.brick_words;
        self.counters.brick_words += head.len() as u32 + (head[0] & BRICK_LENGTH);
        if self.counters.brick_words > BRICK_WORDS {
            return 0;
        }
        self.voxels.bricks[address as usize..][..head.len()].copy_from_slice(&head);
        HAS_BRICK | grain_box(grains(tally.touched)) << BRICK_BOX_SHIFT | address
    }

    /// From a voxel's centre to the nearest touched grain, if that is in the voxel or the next.
    fn grain_distance(&self, voxel: i32) -> f32 {
        let side = FIELD_SIDE as i32;
        let own = ivec3(voxel, voxel / side, voxel / (side * side)) % side;
        let offsets =
            (0..27).map(|neighbour| ivec3(neighbour, neighbour / 3, neighbour / 9) % 3 - 1);
        let masks = offsets
            .filter(|offset| (own + offset).as_uvec3().max_element() < FIELD_SIDE)
            .map(|offset| (offset, grains(self.tallies[voxel_index(own + offset)].touched)));
        let near = masks.filter(|(_, mask)| *mask != 0).flat_map(|(offset, mask)| {
            each_grain(mask).map(move |grain| grain.as_ivec3() + 4 * offset)
        });
        let squares = near.map(|grain: IVec3| (grain - 2).max(1 - grain).length_squared());
        (squares.fold(36, i32::min) as f32).sqrt() / 4.0
    }

    pub(super) fn voxelize(&mut self) {
        let widest = (UVec4::splat(WIDEST_CUBE), (2 * WIDEST_CUBE - 1).pow(2));
        let own = |tally: &Tally| if tally.touched == [0; 2] { widest } else { (UVec4::ZERO, 0) };
        let gaps: Vec<_> = self.tallies.iter().map(own).collect();
        let both = |gap: Gap| (uvec4(gap.forwards.x, gap.backwards.x, 0, 0).xyxy(), gap.square);
        let gaps: Vec<_> = spread(&gaps, 0).map(both).collect();
        let both = |gap: Gap| (UVec4::from((gap.forwards.xy(), gap.backwards.xy())), gap.square);
        let gaps: Vec<_> = spread(&gaps, 1).map(both).collect();
        for (voxel, Gap { forwards, backwards, square }) in spread(&gaps, 2).enumerate() {
            self.voxels.cells[voxel] = match square {
                0 => self.begin_brick(self.tallies[voxel]),
                _ => (forwards - 1 + (backwards - 1) * 4096).dot(uvec4(1, 8, 64, 512)),
            };
            self.voxels.distances[voxel] = if square <= 3 {
                self.grain_distance(voxel as i32)
            } else {
                (square as f32).sqrt() / 2.0
            };
        }

        for listing in &self.listings {
            let cell = self.voxels.cells[listing.voxel];
            let brick = &mut self.voxels.bricks[(cell % BRICK_WORDS) as usize..];
            // The narrow ones come last, past the end of a list that has dust in their place.
            let rank = listing.rank + u32::from(listing.narrow) * self.tallies[listing.voxel].wide;
            if cell >= HAS_BRICK && rank < brick[0] & BRICK_LENGTH {
                brick[(brick_head(brick[0]) + rank) as usize] = listing.triangle;
            }
        }

        (self.voxels.emitter_count, self.voxels.power) =
            (self.counters.emitters.min(FIELD_EMITTERS), 0.0);
        for emitter in &mut self.voxels.emitters[..self.voxels.emitter_count as usize] {
            self.voxels.power += emitter.power_so_far;
            emitter.power_so_far = self.voxels.power;
        }
    }
}
