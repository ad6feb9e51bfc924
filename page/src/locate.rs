//! From a locator to its elements.

use futures::future::{join_all, try_join_all};

use crate::client::json;
use crate::locator::Step;
use crate::snapshot::{Node, quote};
use crate::{Element, Error, ErrorKind, Locator, Page, Ref, Result, Role, View, kit};

const MAX_MATCHES_LISTED: usize = 8;
const MAX_SCOPES: usize = 64;

/// A snapshot's node becomes an element only when it is needed.
enum Match {
    Element(Element),
    Node(Ref, String),
}

impl Page {
    /// The one element that `target` matches now. It does not wait.
    pub async fn locate(&self, target: impl Into<Locator>) -> Result<Element> {
        self.unless_dialog(self.only(&target.into())).await
    }

    /// Every element that `target` matches now.
    pub async fn locate_all(&self, target: impl Into<Locator>) -> Result<Vec<Element>> {
        let target = target.into();
        self.unless_dialog(async { self.elements(self.matches(&target).await?).await }).await
    }

    pub(crate) async fn only(&self, target: &Locator) -> Result<Element> {
        let found = self.matches(target).await?;
        let count = found.len();
        if count > 1 {
            let lines = found.into_iter().take(MAX_MATCHES_LISTED).map(|found| async {
                match found {
                    Match::Node(_, line) => line,
                    Match::Element(element) => quote(
                        &kit::call::<String>(&element, "describe", &[]).await.unwrap_or_default(),
                    ),
                }
            });
            let list = join_all(lines).await.join("\n- ");
            let message = format!(
                "{target} matches {count} elements; use a ref, or narrow it to one:\n- {list}"
            );
            return Err(Error::new(ErrorKind::Ambiguous, message));
        }
        let none = || Error::new(ErrorKind::NotFound, format!("{target} matches no element"));
        self.elements(found).await?.pop().ok_or_else(none)
    }

    async fn elements(&self, matches: Vec<Match>) -> Result<Vec<Element>> {
        try_join_all(matches.into_iter().map(|found| async {
            match found {
                Match::Element(element) => Ok(element),
                Match::Node(reference, _) => Ok(self.0.snapshots.resolve(reference).await?),
            }
        }))
        .await
    }

    async fn matches(&self, target: &Locator) -> Result<Vec<Match>> {
        let mut found: Option<Vec<Match>> = None;
        for step in &target.0 {
            found = Some(match step {
                Step::Ref(reference) => {
                    vec![Match::Element(self.0.snapshots.resolve(*reference).await?)]
                }
                Step::Element(element) => {
                    self.refuse_stranger(element).await?;
                    vec![Match::Element(element.clone())]
                }
                Step::Invalid(_, why) => return Err(Error::invalid(format!("in {target}, {why}"))),
                Step::Nth(index) => found.into_iter().flatten().skip(*index).take(1).collect(),
                Step::Role { role, name, exact } => {
                    let views = match found {
                        Some(outer) => self
                            .scopes(outer, target)
                            .await?
                            .iter()
                            .map(|scope| View::new().within(scope))
                            .collect(),
                        None => vec![View::new()],
                    };
                    self.by_role(&views, *role, name.as_deref(), *exact).await?
                }
                Step::Query { by, wanted, exact } => {
                    let scopes = match found {
                        Some(outer) => self.scopes(outer, target).await?,
                        None => vec![self.0.snapshots.document().await?],
                    };
                    let values = [json!(by), json!(wanted), json!(exact)];
                    let queries = scopes.iter().map(|scope| kit::query(scope, "locate", &values));
                    let inside =
                        try_join_all(queries).await.map_err(|error| match error.kind() {
                            ErrorKind::Script => Error::invalid(format!(
                                "{} is neither a ref nor a valid CSS selector",
                                quote(wanted)
                            )),
                            _ => error,
                        })?;
                    distinct(inside, |a, b| a == b).into_iter().map(Match::Element).collect()
                }
            });
        }
        Ok(found.unwrap_or_default())
    }

    /// Input goes to an element's own tab, where this page would see nothing of what follows.
    async fn refuse_stranger(&self, element: &Element) -> Result<()> {
        let mut top = element.clone();
        while let Some(owner) = top.frame_owner().await? {
            top = owner;
        }
        match top.session().target_id() == self.0.session.target_id() {
            true => Ok(()),
            false => Err(Error::invalid("that element is in another tab")),
        }
    }

    async fn scopes(&self, outer: Vec<Match>, target: &Locator) -> Result<Vec<Element>> {
        if outer.len() > MAX_SCOPES {
            let message = format!(
                "{target} looks inside {} elements, and the limit is {MAX_SCOPES}",
                outer.len()
            );
            return Err(Error::new(ErrorKind::Ambiguous, message));
        }
        try_join_all(self.elements(outer).await?.into_iter().map(|element| async move {
            match kit::call(&element, "isFrame", &[]).await? {
                true => Ok(self.0.snapshots.frame_document(&element).await?),
                false => Ok(element),
            }
        }))
        .await
    }

    async fn by_role(
        &self,
        views: &[View],
        role: Role,
        name: Option<&str>,
        exact: bool,
    ) -> Result<Vec<Match>> {
        let name = name.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" "));
        let is_named = |node: &Node<'_>, name: &String| {
            let own = node.label();
            if exact { own == name } else { own.to_lowercase().contains(&name.to_lowercase()) }
        };
        let mut found = Vec::new();
        for view in views {
            let snapshot = self.0.snapshots.capture_view(view).await?;
            let nodes = snapshot
                .nodes()
                .filter(|node| node.role() == role && name.iter().all(|name| is_named(node, name)));
            found.push(nodes.map(|node| (node.reference(), node.to_string())).collect());
        }
        Ok(distinct(found, |a, b| a.0 == b.0)
            .into_iter()
            .map(|(reference, line)| Match::Node(reference, line))
            .collect())
    }
}

/// Scopes may lie inside each other, and then find the same element twice.
fn distinct<T>(lists: Vec<Vec<T>>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut all: Vec<T> = Vec::new();
    for mut list in lists {
        list.retain(|item| !all.iter().any(|earlier| same(earlier, item)));
        all.append(&mut list);
    }
    all
}
