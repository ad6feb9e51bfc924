//! Tools for cookies and for saved storage states.

use axref_page::Cookie;
use axref_page::internal::describe_refusal;
use axref_page::snapshot::quote;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Note, Report};
use crate::session::{Context, read_state};
use crate::{Error, ErrorKind, Result};

fn bare(domain: &str) -> String {
    domain.trim().trim_start_matches('.').to_ascii_lowercase()
}

/// A cookie that is asked for by name is on `domain` itself, and any other on a subdomain too.
async fn matching(
    context: &mut Context,
    name: Option<&str>,
    domain: Option<&str>,
    path: Option<&str>,
) -> Result<Vec<Cookie>> {
    let mut cookies = context.page().await?.cookies().await?;
    cookies.retain(|cookie| {
        name.is_none_or(|name| cookie.name == name.trim())
            && domain.is_none_or(|domain| {
                let (own, wanted) = (bare(&cookie.domain), bare(domain));
                own == wanted || (name.is_none() && own.ends_with(&format!(".{wanted}")))
            })
            && path.is_none_or(|path| cookie.path == path.trim())
    });
    match name {
        Some(name) if cookies.is_empty() => {
            Err(Error::new(ErrorKind::Target, format!("there is no cookie {}", quote(name))))
        }
        _ => Ok(cookies),
    }
}

async fn deleted(context: &mut Context, cookies: &[Cookie]) -> Result<Report> {
    let page = context.page().await?;
    for cookie in cookies {
        page.delete_cookie(cookie).await?;
    }
    Ok(Report::message(format!("Cookies deleted: {}", cookies.len())))
}

/// List cookies.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct List {
    /// Only on this domain
    domain: Option<String>,
    /// Only on this path
    path: Option<String>,
}

impl Tool for List {
    const INFO: Info = Info::new("cookie_list", "cookie-list --domain example.com", &[])
        .needs(Capability::Storage)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(Answer::Cookies(
            matching(context, None, self.domain.as_deref(), self.path.as_deref()).await?,
        )
        .into())
    }
}

/// Show the cookies with a name.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Get {
    name: String,
}

impl Tool for Get {
    const INFO: Info = Info::new("cookie_get", "cookie-get theme", &["name"])
        .needs(Capability::Storage)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(Answer::Cookies(matching(context, Some(&self.name), None, None).await?).into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) enum SameSite {
    Strict,
    Lax,
    None,
}

/// Set a cookie.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Set {
    name: String,
    value: String,
    /// The current page's host by default
    domain: Option<String>,
    path: Option<String>,
    /// Seconds since 1970
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<SameSite>,
}

impl Tool for Set {
    const INFO: Info = Info::new("cookie_set", "cookie-set theme dark", &["name", "value"])
        .needs(Capability::Storage);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let host = url::Url::parse(&page.location().await?.url)
            .ok()
            .and_then(|url| url.host_str().map(str::to_owned));
        let domain = self
            .domain
            .or(host)
            .ok_or_else(|| Error::invalid("give a domain, or open a page first"))?;
        let mut cookie =
            Cookie::new(self.name.trim(), context.secrets().reveal(&self.value), &domain);
        cookie.path = self.path.unwrap_or(cookie.path);
        cookie.expires = self.expires;
        cookie.http_only = self.http_only;
        cookie.secure = self.secure;
        cookie.same_site = match self.same_site {
            Some(SameSite::Strict) => axref_page::SameSite::Strict,
            Some(SameSite::Lax) | None => axref_page::SameSite::Lax,
            Some(SameSite::None) => axref_page::SameSite::None,
        };
        page.set_cookie(&cookie).await?;
        Ok(Report::message("The cookie is set"))
    }
}

/// Delete the cookies with a name.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Delete {
    name: String,
    /// Only on this domain, and not on its subdomains
    domain: Option<String>,
    /// Only on this path
    path: Option<String>,
}

impl Tool for Delete {
    const INFO: Info =
        Info::new("cookie_delete", "cookie-delete theme", &["name"]).needs(Capability::Storage);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let cookies =
            matching(context, Some(&self.name), self.domain.as_deref(), self.path.as_deref())
                .await?;
        deleted(context, &cookies).await
    }
}

/// Delete every cookie of every site.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Clear {}

impl Tool for Clear {
    const INFO: Info = Info::new("cookie_clear", "cookie-clear", &[]).needs(Capability::Storage);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let cookies = matching(context, None, None, None).await?;
        deleted(context, &cookies).await
    }
}

/// Save cookies, local storage and IndexedDB to a file, in Playwright's format.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SaveState {
    /// Where to save it
    filename: Option<String>,
}

impl Tool for SaveState {
    const INFO: Info = Info::new("storage_state", "storage-state state.json", &["filename"])
        .needs(Capability::Storage)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let state = context.page().await?.storage_state().await?;
        let text = format!("{:#}\n", json!(state));
        let saved = context.files().save(self.filename.as_deref(), "json", text.as_bytes())?;
        let notes = state.left_out().iter().map(|what| Note::Text(format!("Left out: {what}")));
        Ok(Report { notes: notes.collect(), ..saved.into() })
    }
}

/// Load cookies, local storage and IndexedDB from a file. Others are kept.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct LoadState {
    filename: String,
}

impl Tool for LoadState {
    const INFO: Info =
        Info::new("set_storage_state", "set-storage-state state.json", &["filename"])
            .needs(Capability::Storage);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let state = read_state(&context.files().to_read(&self.filename)?)?;
        let refused = context.page().await?.restore_storage_state(&state).await?;
        let mut message = "The state is loaded; reload the page to use it".to_owned();
        if !refused.is_empty() {
            message = format!("{message}. Skipped: {}", describe_refusal(&refused));
        }
        Ok(Report::message(message))
    }
}
