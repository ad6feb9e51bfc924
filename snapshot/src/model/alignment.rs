//! Pairs the nodes of two snapshots by their content, from the top down.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::line::{Line, parents};
use super::rising::longest_rising;
use crate::Snapshot;

/// How many signs each node has. Siblings are paired by the surest sign first.
const SIGNS: usize = 5;
const WHOLE_SUBTREE: usize = 0;

/// One snapshot's tree, ready to be compared.
struct Side {
    /// The last entry holds the top level.
    children: Vec<Vec<usize>>,
    /// The node's whole subtree; its own words; the first and the last words inside it; its role.
    signs: Vec<[u64; SIGNS]>,
    partners: Vec<Option<usize>>,
}

/// Siblings of both sides that lie between the same two pairs.
struct Gap {
    old: Vec<usize>,
    new: Vec<usize>,
    sign: usize,
}

/// A link's address, without the origin if that is the page's own.
pub(super) fn address<'a>(snapshot: &Snapshot, line: &'a Line) -> Option<&'a str> {
    let page = snapshot.url();
    let origin = page.match_indices('/').nth(2).map_or(page, |(at, _)| &page[..at]);
    let url = line.url.as_deref()?;
    Some(url.strip_prefix(origin).filter(|path| path.starts_with('/')).unwrap_or(url))
}

/// For each node of `later`, its partner in `earlier`.
pub(super) fn pair(earlier: &Snapshot, later: &Snapshot) -> Vec<Option<usize>> {
    let mut pairing = Pairing { old: Side::of(earlier), new: Side::of(later), gaps: Vec::new() };
    pairing.open(earlier.lines().len(), later.lines().len());
    pairing.close_gaps();
    pairing.pair_moved();
    pairing.new.partners
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Side {
    fn of(snapshot: &Snapshot) -> Self {
        let lines = snapshot.lines();
        let mut children = vec![Vec::new(); lines.len() + 1];
        for (at, parent) in parents(lines).into_iter().enumerate() {
            children[parent.unwrap_or(lines.len())].push(at);
        }
        let mut signs = vec![[0; SIGNS]; lines.len()];
        for (at, line) in lines.iter().enumerate().rev() {
            let inside: Vec<[u64; SIGNS]> =
                children[at].iter().map(|child| signs[*child]).collect();
            let subtrees: Vec<u64> = inside.iter().map(|child| child[WHOLE_SUBTREE]).collect();
            let states: Vec<_> = line.states.public().collect();
            let own = (line.role, &line.name, &line.text);
            let whole = hash((own, states, address(snapshot, line), &line.hint, subtrees));
            // A node without words of its own is not told from its siblings by them.
            let words = line.name.as_ref().or(line.text.as_ref());
            let label = words.map_or(whole, |words| hash((line.role, words)));
            let first = inside.first().map_or(label, |child| hash((line.role, child[2])));
            let last = inside.last().map_or(label, |child| hash((line.role, child[3])));
            signs[at] = [whole, label, first, last, hash(line.role)];
        }
        Self { children, signs, partners: vec![None; lines.len()] }
    }

    fn unpaired(&self, nodes: &[usize]) -> Vec<usize> {
        nodes.iter().copied().filter(|at| self.partners[*at].is_none()).collect()
    }

    /// For each value of a sign, the places among `nodes` that have it.
    fn places(&self, nodes: &[usize], sign: usize) -> FxHashMap<u64, Vec<usize>> {
        let mut places: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (place, at) in nodes.iter().enumerate() {
            places.entry(self.signs[*at][sign]).or_default().push(place);
        }
        places
    }
}

struct Pairing {
    old: Side,
    new: Side,
    gaps: Vec<Gap>,
}

impl Pairing {
    fn open(&mut self, old: usize, new: usize) {
        let old = self.old.children[old].clone();
        let new = self.new.children[new].clone();
        self.gaps.push(Gap { old, new, sign: WHOLE_SUBTREE });
    }

    fn join(&mut self, old: usize, new: usize) {
        self.old.partners[old] = Some(new);
        self.new.partners[new] = Some(old);
        self.open(old, new);
    }

    fn close_gaps(&mut self) {
        while let Some(Gap { old, new, sign }) = self.gaps.pop() {
            let gap = Gap { old: self.old.unpaired(&old), new: self.new.unpaired(&new), sign };
            if sign < SIGNS && !gap.old.is_empty() && !gap.new.is_empty() {
                self.narrow(gap);
            }
        }
    }

    /// Pairs what the gap's sign tells, and leaves the smaller gaps between those pairs.
    fn narrow(&mut self, gap: Gap) {
        let (found, is_exhausted) = self.find_pairs(&gap);
        let in_order = longest_rising(&found);
        let sign = gap.sign + usize::from(is_exhausted);
        let leave = |gaps: &mut Vec<Gap>, old: Range<usize>, new: Range<usize>| {
            gaps.push(Gap { old: gap.old[old].to_vec(), new: gap.new[new].to_vec(), sign });
        };
        let mut old_start = 0;
        let mut new_start = 0;
        for (new, old) in found.iter().enumerate() {
            let Some(old) = *old else { continue };
            // Out of order, only a sign that no sibling shares is enough.
            if in_order[new] || !is_exhausted {
                self.join(gap.old[old], gap.new[new]);
            }
            if in_order[new] {
                leave(&mut self.gaps, old_start..old, new_start..new);
                old_start = old + 1;
                new_start = new + 1;
            }
        }
        leave(&mut self.gaps, old_start..gap.old.len(), new_start..gap.new.len());
    }

    /// For each new place, an old one. The flag says that the sign has no more to tell.
    fn find_pairs(&self, gap: &Gap) -> (Vec<Option<usize>>, bool) {
        let old_places = self.old.places(&gap.old, gap.sign);
        let new_places = self.new.places(&gap.new, gap.sign);
        let shared =
            || new_places.iter().filter_map(|(sign, new)| Some((old_places.get(sign)?, new)));
        let mut found = vec![None; gap.new.len()];
        for (old, new) in shared().filter(|(old, new)| old.len() == 1 && new.len() == 1) {
            found[new[0]] = Some(old[0]);
        }
        if found.iter().any(Option::is_some) || self.pair_ends(gap, &mut found) {
            return (found, false);
        }
        for (old, new) in shared().flat_map(|(old, new)| old.iter().zip(new)) {
            found[*new] = Some(*old);
        }
        (found, true)
    }

    /// Pairs the runs at both ends that agree, and says whether there were any.
    fn pair_ends(&self, gap: &Gap, found: &mut [Option<usize>]) -> bool {
        let agree = |(old, new): &(usize, usize)| {
            self.old.signs[gap.old[*old]][gap.sign] == self.new.signs[gap.new[*new]][gap.sign]
        };
        let head = (0..gap.old.len()).zip(0..gap.new.len()).take_while(agree).count();
        let tail = (head..gap.old.len()).rev().zip((head..gap.new.len()).rev()).take_while(agree);
        for (old, new) in (0..head).zip(0..head).chain(tail) {
            found[new] = Some(old);
        }
        found.iter().any(Option::is_some)
    }

    /// Pairs the subtrees that have gone to another parent, where only one on the page reads that way.
    fn pair_moved(&mut self) {
        let [old_places, new_places] = [&self.old, &self.new]
            .map(|side| side.places(&Vec::from_iter(0..side.partners.len()), WHOLE_SUBTREE));
        for new in 0..self.new.partners.len() {
            let sign = self.new.signs[new][WHOLE_SUBTREE];
            if let Some(&[old]) = old_places.get(&sign).map(Vec::as_slice)
                && new_places[&sign].len() == 1
                && self.new.partners[new].is_none()
                && self.old.partners[old].is_none()
            {
                self.join(old, new);
                self.close_gaps();
            }
        }
    }
}
