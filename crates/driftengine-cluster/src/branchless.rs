//! Small steps of inner loops, in forms whose time does not depend on a guess at the data.

/// Pushes `item` if it is `wanted`.
#[inline(always)]
pub(crate) fn push_if<T: Copy>(list: &mut Vec<T>, item: T, wanted: bool) {
    let length = list.len();
    list.push(item);
    list.truncate(length + usize::from(wanted));
}

/// Of numbers that are not negative. Their bits sort as they do, and compare far faster.
#[inline]
pub(crate) fn greatest(numbers: impl Iterator<Item = f32>) -> f32 {
    f32::from_bits(numbers.fold(0, |most, number| most.max(number.to_bits() as i32)) as u32)
}

/// Likewise. It is infinite if there are none.
#[cfg(feature = "bake")]
#[inline]
pub(crate) fn least(numbers: impl Iterator<Item = f32>) -> f32 {
    f32::from_bits(numbers.map(f32::to_bits).fold(f32::INFINITY.to_bits(), u32::min))
}
