//! A group's clusters as one string of bits. No number changes: only triangles and vertices are
//! put in another order.

mod bits;
mod field;
mod walk;

use bits::{Reader, Writer, after_step, step};
use bytemuck::{cast, cast_ref};
use driftengine_cluster::{
    ClusterHead, ClusterRef, Field, Malformed, Unpacked,
    layout::{MAX_GROUP_CLUSTERS, MAX_TRIANGLES, MAX_VERTICES},
};

type HeadWords = [u32; 25];

pub(crate) fn encode<'a>(clusters: impl Iterator<Item = ClusterRef<'a>>) -> Vec<u8> {
    encode_unpacked(clusters.map(|cluster| cluster.unpack()))
}

fn encode_unpacked(clusters: impl Iterator<Item = Unpacked>) -> Vec<u8> {
    let (mut bits, mut last) = (Writer::default(), HeadWords::default());
    for Unpacked { head, triangles, fields } in clusters {
        let words: HeadWords = cast(head);
        last.iter().zip(words).for_each(|(&from, to)| bits.sized(step(from, to, 32)));
        last = words;
        let (walk, sources) = walk::write(&triangles, &mut bits);
        for (field, width) in fields.iter().zip(head.widths()) {
            let mut walked: Field = [0; MAX_VERTICES as usize];
            walked.iter_mut().zip(&sources).for_each(|(to, &from)| *to = field[usize::from(from)]);
            field::write(&walked, width, &walk.neighbours, &mut bits);
        }
    }
    bits.finish()
}

/// Reads `count` clusters, which have still to be checked by packing them.
pub(crate) fn decode(page: &[u8], count: u32) -> Result<Vec<Unpacked>, Malformed> {
    Malformed::unless(count <= MAX_GROUP_CLUSTERS, "a group has too many clusters")?;
    let (mut bits, mut words) = (Reader::new(page), HeadWords::default());
    let cluster = |_| {
        words = words.map(|from| after_step(from, bits.sized(), 32));
        let mut head: ClusterHead = *cast_ref(&words);
        let triangles = head.record.triangles();
        let counted = (1..=MAX_TRIANGLES).contains(&triangles);
        Malformed::unless(counted, "a cluster has no triangles, or too many")?;
        let walk = walk::read(triangles as usize, &mut bits)?;
        // The walk meets only the vertices that a triangle uses.
        head.record.counts = head.record.counts & !0xff00 | (walk.neighbours.len() as u32) << 8;
        let field = |width| field::read(width, &walk.neighbours, &mut bits);
        let fields = head.widths().into_iter().map(field).collect();
        Ok(Unpacked { head, triangles: walk.triangles, fields })
    };
    let clusters = (0..count).map(cluster).collect::<Result<_, _>>()?;
    bits.finish().map(|()| clusters)
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use driftengine_cluster::{ClusterMesh, layout::HAS_ROWS};
    use driftengine_model::shapes;
    use proptest::{collection::vec, prelude::*};

    use super::*;

    /// Each triangle as its corners' numbers, sorted.
    fn soup(cluster: &Unpacked) -> Vec<[Vec<u32>; 3]> {
        let numbers = |at: u8| cluster.fields.iter().map(|field| field[usize::from(at)]).collect();
        let mut soup: Vec<_> = cluster.triangles.iter().map(|of| of.map(numbers)).collect();
        soup.sort();
        soup
    }

    proptest! {
        #![proptest_config(driftengine_testkit::seeded(256))]

        /// With few vertices, edges are shared by many triangles and corners repeat.
        #[test]
        fn any_triangles_and_numbers_come_back(
            vertices in 1..=128_u8,
            corners in vec(any::<[u8; 3]>(), 1..=128),
            format in 0..1_u32 << 21,
            seed in any::<u64>(),
        ) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut head = ClusterHead::zeroed();
            (head.record.format, head.detail_mask) = (format | HAS_ROWS, random.u32(..1 << 11));
            head.record.counts = corners.len() as u32 | u32::from(vertices) << 8;
            (head.rows.width, head.uvs[1].format) = (31, random.u32(..));
            let field = |width: u32| {
                let (base, spread) = (random.u32(..), random.u32(0..32));
                std::array::from_fn(|_| base.wrapping_add(random.u32(..) >> spread >> 1) % (1 << width))
            };
            let fields = head.widths().into_iter().map(field).collect();
            let triangles = corners.iter().map(|of| of.map(|corner| corner % vertices)).collect();
            let cluster = Unpacked { head, triangles, fields };
            let read = decode(&encode_unpacked([cluster.clone(), cluster.clone()].into_iter()), 2);
            prop_assert_eq!(soup(&read.unwrap()[1]), soup(&cluster));
        }
    }

    /// A checksum keeps these from the decoder, unless it was made to match.
    #[test]
    fn a_page_with_any_bit_changed_is_refused_or_can_be_read_back() {
        let model = shapes::character(300);
        let mesh = ClusterMesh::bake(&model.meshes[0].mesh).unwrap();
        let (summary, group) = (mesh.summary(), mesh.groups().len() - 1);
        let (page, count) = (encode(mesh.clusters(group)), mesh.groups()[group].cluster_count());
        let mut refused = 0;
        for bit in 0..8 * page.len().min(1200) {
            let mut changed = page.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            let packed = decode(&changed, count).and_then(|of| summary.pack(group as u32, &of));
            let Ok(blocks) = packed else {
                refused += 1;
                continue;
            };
            let cluster = ClusterRef::new(&blocks, 0);
            for corner in (0..cluster.header.triangles()).flat_map(|at| cluster.triangle(at)) {
                assert!(cluster.position(corner).is_finite());
                assert!(cluster.row(corner).is_none_or(|row| row < summary.rows));
            }
        }
        assert!(refused > 100);
        assert!((0..page.len()).all(|length| decode(&page[..length], count).is_err()));
    }
}
