//! The longest increasing subsequence.

/// Marks a longest run of rising values: the nodes that can be said to have stayed in place.
pub(super) fn longest_rising(values: &[Option<usize>]) -> Vec<bool> {
    let mut tails = Vec::<usize>::new();
    let mut previous = vec![None; values.len()];
    for at in (0..values.len()).filter(|at| values[*at].is_some()) {
        let length = tails.partition_point(|tail| values[*tail] < values[at]);
        previous[at] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let mut marked = vec![false; values.len()];
    std::iter::successors(tails.last().copied(), |at| previous[*at])
        .for_each(|at| marked[at] = true);
    marked
}
