//! The methods that read one element. None of them waits for it to appear.

use serde::de::DeserializeOwned;

use super::Page;
use crate::action::{fill, toggle};
use crate::locator::resolve;
use crate::output::element;
use crate::snapshot::internal::Entry;
use crate::{Element, Locator, Rect, Result, script};

impl Page {
    /// The one element that `target` matches now. It does not wait.
    pub async fn locate(&self, target: impl Into<Locator>) -> Result<Element> {
        let target = target.into();
        self.look_at(&target, resolve::only(&self.0, &target)).await
    }

    /// Every element that `target` matches now.
    pub async fn locate_all(&self, target: impl Into<Locator>) -> Result<Vec<Element>> {
        let target = target.into();
        self.look_at(&target, resolve::all(&self.0, &target)).await
    }

    /// How many elements `target` matches now.
    pub async fn count(&self, target: impl Into<Locator>) -> Result<usize> {
        let target = target.into();
        self.look_at(&target, resolve::count(&self.0, &target)).await
    }

    /// An element's tag, such as `button`.
    pub async fn tag_name(&self, target: impl Into<Locator>) -> Result<String> {
        self.read(target.into(), element::tag_name()).await
    }

    /// The value of an element's attribute, if it has that.
    pub async fn attribute(
        &self,
        target: impl Into<Locator>,
        name: &str,
    ) -> Result<Option<String>> {
        self.read(target.into(), script::attribute(name.trim())).await
    }

    /// An element's text as it is drawn, or all of it if the element is hidden.
    pub async fn inner_text(&self, target: impl Into<Locator>) -> Result<String> {
        self.read(target.into(), element::inner_text()).await
    }

    /// The HTML inside an element.
    pub async fn inner_html(&self, target: impl Into<Locator>) -> Result<String> {
        self.read(target.into(), element::inner_html()).await
    }

    /// The HTML of an element, with its own tags.
    pub async fn outer_html(&self, target: impl Into<Locator>) -> Result<String> {
        self.read(target.into(), element::outer_html()).await
    }

    /// What a field holds: its text, or the labels of a `<select>`'s chosen options, joined by
    /// commas. A password is returned as it is.
    pub async fn value(&self, target: impl Into<Locator>) -> Result<String> {
        let target = target.into();
        self.look_at(&target, fill::value(&self.0, &target)).await
    }

    /// An element's box in the tab's viewport, through any frames, or `None` if it is not visible.
    pub async fn bounding_box(&self, target: impl Into<Locator>) -> Result<Option<Rect>> {
        let target = target.into();
        self.look_at(&target, element::bounding_box(&self.0, &target)).await
    }

    /// Whether an element matches and is drawn, in the viewport or not, and is not
    /// [unseen](crate::State::Unseen).
    pub async fn is_visible(&self, target: impl Into<Locator>) -> Result<bool> {
        let target = target.into();
        self.look_at(&target, element::is_visible(&self.0, &target)).await
    }

    /// Whether neither an element nor one around it is disabled, natively or by `aria-disabled`.
    pub async fn is_enabled(&self, target: impl Into<Locator>) -> Result<bool> {
        self.read(target.into(), element::is_enabled()).await
    }

    /// Whether a checkbox, radio button or switch is on.
    pub async fn is_checked(&self, target: impl Into<Locator>) -> Result<bool> {
        let target = target.into();
        self.look_at(&target, toggle::is_checked(&self.0, &target)).await
    }

    async fn read<T: DeserializeOwned>(&self, target: Locator, entry: Entry<T>) -> Result<T> {
        self.look_at(&target, element::read(&self.0, &target, entry)).await
    }

    async fn look_at<T>(
        &self,
        target: &Locator,
        look: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.0.run(&self.0.action_progress(target.to_string()), look).await
    }
}
