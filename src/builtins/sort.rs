//! A stable merge sort that makes use of existing order, for comparisons that may fail or lie.
//!
//! The standard library's sorts may panic when a comparison contradicts itself, which a script's is
//! free to do. Here every index is bounded by lengths alone, so the result is always a permutation.

/// Shorter runs are extended by binary insertion, which needs the fewest comparisons.
const MIN_RUN: usize = 32;
/// Once a merge has taken this many in a row from one run, it searches for the end of the streak.
const LONG_STREAK: u32 = 7;
/// The items of a shorter merge are likely to be in the processor's cache already.
const LONG_MERGE: usize = 2048;
const LOOKAHEAD: usize = 3;

pub trait Order<T> {
    type Error;

    fn is_less(&mut self, later: T, earlier: T) -> Result<bool, Self::Error>;

    /// A hint that this item will soon be compared.
    fn prepare(&self, _item: T) {}
}

impl<T, E, F: FnMut(T, T) -> Result<bool, E>> Order<T> for F {
    type Error = E;

    #[inline]
    fn is_less(&mut self, later: T, earlier: T) -> Result<bool, E> {
        self(later, earlier)
    }
}

/// Sorts `items`, asking `is_less(later, earlier)` whether two of them are out of order.
///
/// After an error some items may be missing from the slice and others repeated.
pub fn merge_sort<T: Copy, E>(
    items: &mut [T],
    is_less: impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    merge_sort_in(items, is_less)
}

/// [`merge_sort`], for an order that is more than a function.
pub fn merge_sort_in<T: Copy, O: Order<T>>(items: &mut [T], order: O) -> Result<(), O::Error> {
    let mut sorter = Sorter { order, spare: Vec::new() };
    // The start of each run that waits to be merged, and the depth of the boundary after it.
    let mut waiting: Vec<(usize, u32)> = Vec::new();
    let (mut start, mut middle) = (0, sorter.make_run(items)?);
    while middle < items.len() || !waiting.is_empty() {
        let end = middle + sorter.make_run(&mut items[middle..])?;
        let depth = if end > middle { boundary_depth(start, middle, end, items.len()) } else { 0 };
        while let Some((earlier, _)) = waiting.pop_if(|&mut (_, deeper)| deeper >= depth) {
            sorter.merge(&mut items[earlier..middle], start - earlier)?;
            start = earlier;
        }
        if end > middle {
            waiting.push((start, depth));
            (start, middle) = (middle, end);
        }
    }
    Ok(())
}

/// How deep the boundary between two runs lies in a balanced tree over all the items. Merging the
/// deepest first is Powersort's rule: <https://arxiv.org/abs/1805.04154>
fn boundary_depth(start: usize, middle: usize, end: usize, total: usize) -> u32 {
    let fraction = |twice_center: usize| (((twice_center as u128) << 63) / total as u128) as u64;
    (fraction(start + middle) ^ fraction(middle + end)).leading_zeros()
}

struct Sorter<T, O> {
    order: O,
    spare: Vec<T>,
}

impl<T: Copy, E, O: Order<T, Error = E>> Sorter<T, O> {
    /// Puts a prefix of `items` in order, and gives its length.
    fn make_run(&mut self, items: &mut [T]) -> Result<usize, E> {
        if items.len() < 2 {
            return Ok(items.len());
        }
        let descends = self.order.is_less(items[1], items[0])?;
        let mut length = 2;
        while length < items.len()
            && self.order.is_less(items[length], items[length - 1])? == descends
        {
            length += 1;
        }
        if descends {
            // The descent is strict, so no equal items change places.
            items[..length].reverse();
        }
        let wanted = if items.len() < 2 * MIN_RUN { items.len() } else { MIN_RUN };
        for next in length..wanted {
            let item = items[next];
            let place = first_where(&items[..next], |earlier| self.order.is_less(item, earlier))?;
            items.copy_within(place..next, place + 1);
            items[place] = item;
        }
        Ok(length.max(wanted))
    }

    /// Merges the runs on either side of `middle`, neither of them empty.
    fn merge(&mut self, items: &mut [T], middle: usize) -> Result<(), E> {
        let (last_left, first_right) = (items[middle - 1], items[middle]);
        if !self.order.is_less(first_right, last_left)? {
            return Ok(());
        }
        let mut output =
            first_where(&items[..middle], |left| self.order.is_less(first_right, left))?;
        self.spare.clear();
        self.spare.extend_from_slice(&items[output..middle]);
        let (mut left, mut right) = (0, middle);
        let (mut streak, mut took_right) = (0, true);
        while left < self.spare.len() && right < items.len() {
            if items.len() >= LONG_MERGE {
                let upcoming = [self.spare.get(left + LOOKAHEAD), items.get(right + LOOKAHEAD)];
                upcoming.into_iter().flatten().for_each(|&item| self.order.prepare(item));
            }
            let (next_left, next_right) = (self.spare[left], items[right]);
            let takes_right = self.order.is_less(next_right, next_left)?;
            streak = if takes_right == took_right { streak + 1 } else { 0 };
            took_right = takes_right;
            let mut count = 1;
            if streak < LONG_STREAK {
                items[output] = if takes_right { next_right } else { next_left };
            } else if takes_right {
                let stays = |item| Ok(!self.order.is_less(item, next_left)?);
                count += first_near_start(&items[right + 1..], stays)?;
                items.copy_within(right..right + count, output);
            } else {
                let stays = |item| self.order.is_less(next_right, item);
                count += first_near_start(&self.spare[left + 1..], stays)?;
                items[output..output + count].copy_from_slice(&self.spare[left..left + count]);
            }
            right += count * usize::from(takes_right);
            left += count * usize::from(!takes_right);
            output += count;
        }
        items[output..right].copy_from_slice(&self.spare[left..]);
        Ok(())
    }
}

/// Bisects for the first item that passes a test which all later ones pass too.
fn first_where<T: Copy, E>(
    items: &[T],
    mut passes: impl FnMut(T) -> Result<bool, E>,
) -> Result<usize, E> {
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if passes(items[middle])? { (low, middle) } else { (middle + 1, high) };
    }
    Ok(low)
}

/// [`first_where`], in time that depends on the answer rather than on the length.
#[inline(never)]
fn first_near_start<T: Copy, E>(
    items: &[T],
    mut passes: impl FnMut(T) -> Result<bool, E>,
) -> Result<usize, E> {
    let (mut low, mut probe) = (0, 0);
    while probe < items.len() && !passes(items[probe])? {
        (low, probe) = (probe + 1, probe * 2 + 2);
    }
    Ok(low + first_where(&items[low..probe.min(items.len())], passes)?)
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

    fn sort<T: Copy>(items: &mut [T], mut is_less: impl FnMut(T, T) -> bool) {
        let Ok(()) = merge_sort::<T, std::convert::Infallible>(items, |a, b| Ok(is_less(a, b)));
    }

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..700).step_by(7) {
            let mut items: Vec<_> = (0..length).map(|id| (random.u8(..40), id)).collect();
            items[..random.usize(..=length)].sort_by_key(|item| item.0);
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort(&mut items, |a, b| a.0 < b.0);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn random_answers_lose_nothing() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut items: Vec<_> = (0..1000).collect();
        sort(&mut items, |_, _| random.bool());
        items.sort_unstable();
        assert!(items.into_iter().eq(0..1000));
    }

    #[test]
    fn a_few_strays_add_few_comparisons() {
        let mut random = fastrand::Rng::with_seed(3);
        let stray_or_own = |own| if own % 500 == 0 { random.usize(..50_000) } else { own };
        let (mut items, mut comparisons): (Vec<_>, _) =
            ((0..50_000).map(stray_or_own).collect(), 0);
        sort(&mut items, |a, b| {
            comparisons += 1;
            a < b
        });
        assert!(items.is_sorted());
        assert!(comparisons < 75_000, "{comparisons}");
    }

    #[test]
    fn ordered_input_takes_one_comparison_for_each_pair() {
        for mut items in [(0..1000).collect::<Vec<_>>(), (0..1000).rev().collect()] {
            let mut comparisons = 0;
            sort(&mut items, |a, b| {
                comparisons += 1;
                a < b
            });
            assert!(items.is_sorted());
            assert_eq!(comparisons, 999);
        }
    }
}
