//! Whether a node is in sight: not faded, cut away or clipped.

use crate::dom::geometry::{Area, Aspect, Geometry};
use crate::dom::style::Overflow;
use crate::dom::table::DomNode;

const ICON_FONTS: [&str; 4] = ["icon", "symbol", "awesome", "glyph"];

/// What an element can be seen through, and what its contents can.
#[derive(Clone, Copy)]
pub(super) struct Clips {
    pub(super) own: Area,
    pub(super) inner: Area,
}

#[derive(Clone, Copy)]
pub(super) struct Sight<'a>(pub(super) &'a Geometry<'a>);

impl Sight<'_> {
    /// The scroll position and the size.
    pub(super) fn viewport(self, node: DomNode<'_>) -> [f64; 4] {
        let known = node.table().root().and_then(|root| self.0.numbers(root, Aspect::Viewport));
        known.map_or([0.0, 0.0, 1e9, 1e9], |[x, y, width, height, _]| [x, y, width, height])
    }

    fn is_faded(self, node: DomNode<'_>) -> bool {
        self.0.numbers(node, Aspect::Look).is_some_and(|[opacity, _]| opacity == 0.0)
    }

    pub(super) fn ignores_pointer(self, node: DomNode<'_>) -> bool {
        self.0.words(node, Aspect::Pointer) == ["none"]
    }

    pub(super) fn draws_words(self, node: DomNode<'_>) -> bool {
        let font = self.0.words::<1>(node, Aspect::Font)[0].to_ascii_lowercase();
        node.style().is_visible && !ICON_FONTS.iter().any(|sign| font.contains(sign))
    }

    /// `None` where nothing of it can be seen, given that its parent's contents can through `outer`.
    pub(super) fn clips_of(self, node: DomNode<'_>, outer: Area) -> Option<Clips> {
        let style = node.style();
        let [opacity, is_cut] = self.0.numbers(node, Aspect::Look).unwrap_or([1.0, 0.0]);
        if opacity == 0.0 || (!matches!(&*style.position, "" | "static") && is_cut > 0.0) {
            return None;
        }
        let own = if &*style.position == "fixed" {
            let [_, _, width, height] = self.viewport(node);
            Area::new([0.0, 0.0, width, height])
        } else {
            outer
        };
        let is_open = style.overflow == [Overflow::Visible; 2] || style.is_inline();
        if is_open || matches!(node.tag(), "html" | "body") {
            return Some(Clips { own, inner: own });
        }
        let scrolls = style.overflow.contains(&Overflow::Scrolls);
        let area = self.0.numbers(node, if scrolls { Aspect::Box } else { Aspect::Clip });
        let inner = area.map_or(Some(own), |area| Area::new(area).seen_through(own))?;
        Some(Clips { own, inner: if scrolls { Area::EVERYWHERE } else { inner } })
    }

    /// What its ancestors let be seen of an element.
    pub(super) fn clip_around(self, node: DomNode<'_>) -> Option<Area> {
        let [x, y, ..] = self.viewport(node);
        let mut clip = Area { left: -x, top: -y, ..Area::EVERYWHERE };
        if node.table().root().is_some_and(|root| self.0.is_right_to_left(root)) {
            clip = Area::EVERYWHERE;
        }
        for ancestor in Vec::from_iter(node.ancestors()).into_iter().rev() {
            if self.is_faded(ancestor) {
                return None;
            }
            // What is fixed further in gets out of an empty clip.
            clip = self.clips_of(ancestor, clip).map(|clips| clips.inner).unwrap_or_default();
        }
        Some(clip)
    }

    pub(super) fn is_in_sight(self, node: DomNode<'_>, clip: Area) -> bool {
        self.0.area(node).is_none_or(|area| area.seen_through(clip).is_some())
    }

    pub(super) fn is_seen_at_all(self, node: DomNode<'_>) -> bool {
        let clips = self.clip_around(node).and_then(|around| self.clips_of(node, around));
        clips.is_some_and(|clips| self.is_in_sight(node, clips.own))
    }

    /// The element on top at the point that `aspect` names.
    pub(super) fn top<'a>(self, node: DomNode<'a>, aspect: Aspect) -> Option<DomNode<'a>> {
        let [key] = self.0.numbers(node, aspect)?;
        node.table().get(key as u32)
    }
}
