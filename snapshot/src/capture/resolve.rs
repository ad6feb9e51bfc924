//! From a ref back to its element, checked against what the page says now.

use serde::Deserialize;

use super::document::Document;
use super::full::Revealed;
use super::live::ask_node;
use crate::ax::{Kind, Mirror};
use crate::refs::Issued;
use crate::{Element, Error, ErrorKind, Ref, Result, Role, build, lock};

#[derive(Deserialize)]
struct Inspected {
    connected: bool,
    label: String,
}

impl Document {
    /// A stale ref's error says only why; the caller adds what stands there now.
    pub(crate) async fn resolve(&self, reference: Ref) -> Result<Element> {
        let stale = |why: &str| Error::new(ErrorKind::StaleRef, why);
        let issued = lock(&self.refs)
            .find(reference)
            .ok_or_else(|| stale("it is from another page, or its element has changed"))?;
        self.world.touch();
        let checked = match self.check(&issued).await {
            Err(error)
                if error.kind() == ErrorKind::Hidden && self.state.lock().await.survey.lazy =>
            {
                let _revealed = Revealed::new(&self.world);
                self.check(&issued).await
            }
            checked => checked,
        };
        checked.map_err(|error| match error.kind() {
            _ if error.is_document_gone() => stale("its element is gone"),
            ErrorKind::Hidden => Error::new(ErrorKind::Hidden, format!("{reference} {error}")),
            _ => error,
        })
    }

    async fn check(&self, Issued { dom, identity, .. }: &Issued) -> Result<Element> {
        if *dom == 0 {
            return Err(Error::new(
                ErrorKind::InvalidInput,
                "that ref is text from a style sheet; use the node around it",
            ));
        }
        let now = ask_node(&self.world, *dom);
        let element = Element::unchecked(&self.world, *dom).await?;
        let inspected =
            self.world.require::<Inspected>("inspect", &[], &[element.object_id()]).await?.data;
        if !inspected.connected {
            return Err(Error::new(ErrorKind::StaleRef, "its element is gone"));
        }
        let mirror = Mirror::new(now.await?.nodes);
        let node = mirror.get(mirror.root()).copied().unwrap_or_default();
        if node.kind == Kind::Ignored
            && (identity.role != Role::Generic || !identity.name.is_empty())
        {
            return Err(Error::new(
                ErrorKind::Hidden,
                "is hidden now, or is behind a modal dialog",
            ));
        }
        let name = build::name_without_password(mirror.text(node.name));
        let same = identity.role == Role::Text
            || (identity.role == node.kind.role()
                && *identity.name == name
                && identity.label.as_deref().is_none_or(|label| label == inspected.label));
        if same {
            Ok(element)
        } else {
            Err(Error::new(ErrorKind::StaleRef, "its element's role or name has changed"))
        }
    }
}
