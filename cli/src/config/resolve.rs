//! Merges the sources: flags override variables, and those the configuration file.

use super::file;
use super::flags::{Attachment, Cosmetic, Pages, Replies, Server, Settings, Startup, Tools};
use super::values::Switch;
use crate::{Error, Result};

/// The settings in force, and warnings about those that have no effect.
pub(crate) type Resolved = (Settings, Vec<String>);

trait Merge {
    /// Takes from `below` whatever is not given here.
    fn over(self, below: Self) -> Self;
}

impl<T> Merge for Option<T> {
    fn over(self, below: Self) -> Self {
        self.or(below)
    }
}

impl<T> Merge for Vec<T> {
    fn over(self, below: Self) -> Self {
        if self.is_empty() { below } else { self }
    }
}

impl Merge for Switch {
    fn over(self, below: Self) -> Self {
        Self(self.0.or(below.0))
    }
}

/// A field that is left out here does not compile.
macro_rules! merge_by_field {
    ($($group:ident: $($field:ident)*;)*) => {
        $(impl Merge for $group {
            fn over(self, below: Self) -> Self {
                Self { $($field: self.$field.over(below.$field)),* }
            }
        })*
    };
}

merge_by_field! {
    Attachment: cdp_endpoint cdp_header cdp_ca cdp_timeout;
    Startup: headless headed browser executable_path user_data_dir proxy_server proxy_bypass
        ignore_https_errors no_sandbox sandbox;
    Pages: isolated storage_state viewport_size user_agent device mobile init_script
        grant_permissions block_service_workers test_id_attribute;
    Tools: caps output_dir output_max_size save_session no_webmcp allowed_origins
        blocked_origins allow_unrestricted_file_access secrets redact_url_params timeout_action
        timeout_navigation timeout_settle;
    Replies: snapshot_mode reader snapshot_boxes console_level file_paths;
    Server: port host allowed_hosts shared_browser_context ignore_roots idle_timeout
        image_responses max_reply_chars;
    Cosmetic: background close_tabs_on_disconnect codegen no_tab_group profile_dir_name
        session_color session_name;
}

impl Merge for Settings {
    fn over(self, mut below: Self) -> Self {
        // A device stands for its size and user agent.
        if self.emulates_a_device() {
            let Pages { device, mobile, viewport_size, user_agent, .. } = &mut below.pages;
            (*device, *mobile, *viewport_size, *user_agent) = Default::default();
        }
        // Either flag of a pair of opposites overrides both.
        let (above, lower) = (&self.startup, &mut below.startup);
        if above.headless.is_on() || above.headed.is_on() {
            (lower.headless, lower.headed) = Default::default();
        }
        if above.sandbox.is_on() || above.no_sandbox.is_on() {
            (lower.sandbox, lower.no_sandbox) = Default::default();
        }
        Self {
            config: self.config.over(below.config),
            attachment: self.attachment.over(below.attachment),
            startup: self.startup.over(below.startup),
            pages: self.pages.over(below.pages),
            tools: self.tools.over(below.tools),
            replies: self.replies.over(below.replies),
            server: self.server.over(below.server),
            cosmetic: self.cosmetic.over(below.cosmetic),
            file_only: below.file_only,
        }
    }
}

impl Settings {
    /// Adds the configuration file to these flags, for any command but the server.
    pub(crate) fn with_file(self) -> Result<Resolved> {
        if self.server != Server::default() {
            return Err(Error::invalid(
                "--port and the other flags under Serving are for `axref mcp` alone",
            ));
        }
        self.resolve(Resolved::default())
    }

    pub(super) fn resolve(self, (variables, mut warnings): Resolved) -> Result<Resolved> {
        let path = self.config.as_ref().or(variables.config.as_ref());
        let (keys, of_file) = path.map(|path| file::read(path)).transpose()?.unwrap_or_default();
        let settings = self.over(variables.over(keys));
        warnings.extend(of_file.into_iter().chain(settings.cosmetic.warnings()));
        settings.validate(settings.attachment.cdp_endpoint.is_some()).map(|()| (settings, warnings))
    }

    /// The rules that hold between settings, wherever each was given.
    pub(crate) fn validate(&self, is_attached: bool) -> Result<()> {
        let running = match self.attachment.cdp_endpoint {
            Some(_) => "--cdp-endpoint",
            None => "a browser that is given",
        };
        let has_profile = self.startup.user_data_dir.is_some();
        let conflicts = [
            (self.pages.isolated.is_on() && has_profile, "--isolated", "--user-data-dir"),
            (is_attached && has_profile, running, "--user-data-dir"),
            (is_attached && self.startup.proxy_server.is_some(), running, "--proxy-server"),
            (self.pages.mobile.is_on() && self.pages.device.is_some(), "--mobile", "--device"),
        ];
        if let Some((_, one, other)) = conflicts.iter().find(|(holds, ..)| *holds) {
            return Err(Error::invalid(format!(
                "{one} and {other} cannot be used together, whether as flags, variables or keys"
            )));
        }
        if self
            .startup
            .proxy()
            .is_some_and(|(server, login)| login.is_some() && server.starts_with("socks"))
        {
            return Err(Error::invalid(
                "Chrome cannot give a password to a SOCKS proxy; use an HTTP proxy",
            ));
        }
        self.page_settings("").map(drop)
    }
}
