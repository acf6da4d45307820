//! A cluster as plain numbers, for files to compress, and packing it again.

use bytemuck::{Pod, Zeroable, cast};

use crate::bits::BitWriter;
use crate::layout::{
    Block, CLUSTER_BLOCKS, CORNER_BITS, Cluster, DETAIL_BITS, DETAIL_COUNT, HAS_COLORS,
    HAS_DETAILS, HAS_FIRST_UVS, HAS_ROWS, HAS_SECOND_UVS, HAS_TANGENTS, MAX_STEPS, MAX_TRIANGLES,
    MAX_VERTICES, NORMAL_BITS, RowBox, UvBox,
};
use crate::{ClusterRef, Malformed};

/// One number of each vertex.
pub type Field = [u32; MAX_VERTICES as usize];

const UV_FLAGS: [u32; 2] = [HAS_FIRST_UVS, HAS_SECOND_UVS];
/// The flags that each put a box before the data.
const BOXED: u32 = HAS_FIRST_UVS | HAS_SECOND_UVS | HAS_ROWS;

/// All of a cluster but its triangles and vertices. Offsets, and what it lacks, are zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ClusterHead {
    /// Its record.
    pub record: Cluster,
    /// Which of the details it stores.
    pub detail_mask: u32,
    /// Each set of UVs.
    pub uvs: [UvBox; 2],
    /// Its rows.
    pub rows: RowBox,
}

/// The parts of a cluster's data that follow its triangles.
#[derive(Clone, Copy)]
enum Part {
    Plain,
    Details,
    Uvs(usize),
    Rows,
}

impl ClusterHead {
    /// The bits of each of a vertex's numbers, in the order of the [packed data](Cluster).
    pub fn widths(&self) -> Vec<u32> {
        self.parts().into_iter().flat_map(|(_, widths)| widths).collect()
    }

    fn has(&self, flag: u32) -> bool {
        self.record.format & flag != 0
    }

    /// The parts that it has, each with the widths of a vertex's numbers.
    fn parts(&self) -> Vec<(Part, Vec<u32>)> {
        let details = (self.detail_mask & ((1 << DETAIL_COUNT) - 1)).count_ones() as usize;
        let uvs = |set: usize| (Part::Uvs(set), self.uvs[set].widths().to_array().to_vec());
        let parts = [
            Some((Part::Plain, self.record.widths().to_array().to_vec())),
            Some((Part::Plain, vec![NORMAL_BITS; 2])),
            self.has(HAS_COLORS).then(|| (Part::Plain, vec![8; 4])),
            self.has(HAS_TANGENTS).then(|| (Part::Plain, vec![NORMAL_BITS, NORMAL_BITS, 2])),
            self.has(HAS_DETAILS).then(|| (Part::Details, vec![DETAIL_BITS; details])),
            self.has(HAS_FIRST_UVS).then(|| uvs(0)),
            self.has(HAS_SECOND_UVS).then(|| uvs(1)),
            self.has(HAS_ROWS).then(|| (Part::Rows, vec![self.rows.width & 31])),
        ];
        parts.into_iter().flatten().collect()
    }
}

/// A cluster with each number on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Unpacked {
    /// What the numbers mean.
    pub head: ClusterHead,
    /// Three vertex numbers each.
    pub triangles: Vec<[u8; 3]>,
    /// One for each of [`ClusterHead::widths`].
    pub fields: Vec<Field>,
}

impl ClusterRef<'_> {
    /// The blocks that its record, boxes and data take.
    pub fn blocks(&self) -> u32 {
        let (head, boxes) = (self.head(), self.header.format & BOXED);
        let bits = self.header.triangles() * 3 * CORNER_BITS
            + self.header.vertices() * head.widths().iter().sum::<u32>()
            + u32::from(self.has(HAS_DETAILS)) * DETAIL_COUNT;
        CLUSTER_BLOCKS + boxes.count_ones() + bits.div_ceil(128)
    }

    /// Its head, with the boxes' offsets still in it.
    fn head(&self) -> ClusterHead {
        let record = Cluster { data: 0, ..self.header };
        let mut head = ClusterHead { record, ..ClusterHead::zeroed() };
        let mut boxes = self.before.iter().rev().copied();
        for set in (0..2).filter(|&set| self.has(UV_FLAGS[set])) {
            head.uvs[set] = cast(boxes.next().unwrap_or_default());
        }
        if self.has(HAS_ROWS) {
            head.rows = cast(boxes.next().unwrap_or_default());
        }
        if self.has(HAS_DETAILS) {
            head.detail_mask = self.bits(self.details_start(), DETAIL_COUNT);
        }
        head
    }

    /// Its numbers, exactly as they are packed.
    pub fn unpack(&self) -> Unpacked {
        let (mut head, record) = (self.head(), self.header);
        let (mut bit, mut fields) = (record.triangles() * 3 * CORNER_BITS, Vec::new());
        for (part, widths) in head.parts() {
            bit = match part {
                Part::Plain => bit,
                Part::Details => bit + DETAIL_COUNT,
                Part::Uvs(set) => std::mem::take(&mut head.uvs[set].start),
                Part::Rows => std::mem::take(&mut head.rows.start),
            };
            let first = fields.len();
            fields.resize(first + widths.len(), [0; MAX_VERTICES as usize]);
            for vertex in 0..record.vertices() as usize {
                for (field, &width) in fields[first..].iter_mut().zip(&widths) {
                    field[vertex] = self.bits(bit, width);
                    bit += width;
                }
            }
        }
        let corners = |triangle| self.triangle(triangle).map(|corner| corner as u8);
        Unpacked { head, triangles: (0..record.triangles()).map(corners).collect(), fields }
    }
}

impl Unpacked {
    /// Checks all that reading it back relies on. Its rows must be below `rows`.
    pub(crate) fn check(&self, rows: u32) -> Result<(), Malformed> {
        let ClusterHead { record, uvs, rows: row_box, detail_mask } = self.head;
        let (vertices, widths) = (record.vertices() as usize, self.head.widths());
        let counted = (1..=MAX_TRIANGLES).contains(&record.triangles())
            && record.vertices() <= MAX_VERTICES
            && self.triangles.len() == record.triangles() as usize
            && self.fields.len() == widths.len()
            && detail_mask >> DETAIL_COUNT == 0
            && row_box.width < 32;
        Malformed::unless(counted, "a cluster's counts are out of range")?;
        let named = self.triangles.as_flattened().iter().all(|&at| usize::from(at) < vertices);
        Malformed::unless(named, "a triangle names a vertex that its cluster lacks")?;

        let most = |field: &Field| i64::from(field[..vertices].iter().copied().max().unwrap_or(0));
        let mut fields = self.fields.iter().map(most).zip(widths);
        let narrow = fields.clone().all(|(most, width)| most >> width == 0);
        Malformed::unless(narrow, "a vertex's number is wider than its field")?;
        let (low, extent) = (record.origin.as_i64vec3(), record.extent.as_i64vec3());
        let placed = (0..3).all(|axis| most(&self.fields[axis]) <= extent[axis])
            && low.min_element() >= (-MAX_STEPS).into()
            && (low + extent).max_element() <= MAX_STEPS.into()
            && record.step().is_normal()
            && (0.0..f32::INFINITY).contains(&record.radius);
        Malformed::unless(placed, "a cluster's bounds do not hold it")?;

        // From the end come the rows, and then each set's v and u.
        let mut last = || fields.next_back().map_or(0, |(most, _)| most);
        let has_rows = !self.head.has(HAS_ROWS) || i64::from(row_box.first) + last() < rows.into();
        Malformed::unless(has_rows, "a vertex names a row that its mesh lacks")?;
        let sets = (0..2).rev().filter(|&set| self.head.has(UV_FLAGS[set]));
        let mut origins = sets.flat_map(|set| [uvs[set].origin.y, uvs[set].origin.x]);
        let mapped = origins.all(|origin| i64::from(origin) + last() <= i32::MAX.into());
        Malformed::unless(mapped, "a vertex's UVs are out of range")
    }

    /// Appends its boxes and data to `page`, and puts its record at `address` there.
    pub(crate) fn pack(&self, page: &mut Vec<Block>, address: usize) {
        let (mut head, mut bits) = (self.head, BitWriter::default());
        for &corner in self.triangles.as_flattened() {
            bits.push(corner.into(), CORNER_BITS);
        }
        let mut rest = &self.fields[..];
        for (part, widths) in self.head.parts() {
            match part {
                Part::Plain => {}
                Part::Details => bits.push(head.detail_mask, DETAIL_COUNT),
                Part::Uvs(set) => head.uvs[set].start = bits.length(),
                Part::Rows => head.rows.start = bits.length(),
            }
            let fields;
            (fields, rest) = rest.split_at(widths.len());
            for vertex in 0..head.record.vertices() as usize {
                for (field, &width) in fields.iter().zip(&widths) {
                    bits.push(field[vertex], width);
                }
            }
        }
        page.extend(head.has(HAS_ROWS).then(|| cast::<_, Block>(head.rows)));
        let sets = (0..2).rev().filter(|&set| head.has(UV_FLAGS[set]));
        page.extend(sets.map(|set| cast::<_, Block>(head.uvs[set])));
        let record = Cluster { data: (page.len() - address) as u32, ..head.record };
        page[address..][..CLUSTER_BLOCKS as usize].copy_from_slice(&cast::<_, [Block; 3]>(record));
        page.extend(bits.blocks());
    }
}
