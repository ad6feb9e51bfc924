//! The flags that reach a running browser, or start one.

use std::path::PathBuf;

use axref_page::client::{ConnectOptions, LaunchOptions};
use clap::Args;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::values::{deadline, header};
use crate::{Error, Result};

const USUAL_PORT: &str = "9222";
/// Takes the place of the usual port. It makes no command attach that would otherwise launch.
const ENDPOINT_VARIABLE: &str = "AXREF_ENDPOINT";

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Attaching to a running browser")]
#[serde(default)]
pub(crate) struct Attachment {
    /// A port, host:port, http(s) or ws(s) address, or profile folder
    #[arg(long, visible_alias = "cdp", value_name = "ENDPOINT")]
    pub(crate) cdp_endpoint: Option<String>,
    /// A header for the endpoint; may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    pub(super) cdp_header: Vec<String>,
    /// A PEM file with the endpoint's private CA
    #[arg(long, value_name = "FILE")]
    cdp_ca: Option<PathBuf>,
    /// How long connecting may take [default: 30000]
    #[arg(long, value_name = "MS")]
    cdp_timeout: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Starting a browser")]
#[serde(default)]
pub(crate) struct Startup {
    /// Run without a window (the default, except for mcp where there is a display)
    #[arg(long, conflicts_with = "headed")]
    pub(crate) headless: bool,
    /// Show the window
    #[arg(long, conflicts_with = "cdp_endpoint")]
    pub(crate) headed: bool,
    /// chrome, chromium or msedge, or a channel such as chrome-beta
    #[arg(long, value_name = "NAME", value_parser = Channel::parse)]
    pub(crate) browser: Option<Channel>,
    /// The browser to run [default: $CHROME, PATH, the usual places]
    #[arg(long, value_name = "FILE")]
    executable_path: Option<PathBuf>,
    /// A profile folder to use and keep
    #[arg(long, value_name = "FOLDER", conflicts_with = "cdp_endpoint")]
    pub(crate) user_data_dir: Option<PathBuf>,
    /// A proxy, such as http://proxy:3128 or http://user:password@proxy:3128
    #[arg(long, value_name = "URL", conflicts_with = "cdp_endpoint")]
    pub(super) proxy_server: Option<String>,
    /// Hosts that bypass the proxy, separated by commas
    #[arg(long, value_name = "HOSTS")]
    proxy_bypass: Option<String>,
    /// Accept any certificate
    #[arg(long)]
    pub(super) ignore_https_errors: bool,
    /// Turn Chrome's sandbox off, where a container does not allow it
    #[arg(long)]
    pub(super) no_sandbox: bool,
    /// Keep the sandbox on, also for root
    #[arg(long, conflicts_with = "no_sandbox")]
    pub(super) sandbox: bool,
}

impl Attachment {
    /// Attaches to the endpoint, or else to the default one.
    pub(crate) async fn connect(&self) -> Result<axref_page::Browser> {
        let waiting = || {
            eprintln!("axref: waiting for you to choose Allow at Chrome's remote debugging prompt")
        };
        let mut options = ConnectOptions::new()
            .connect_timeout(deadline(self.cdp_timeout, 30_000))
            .on_approval_wait(waiting);
        for line in &self.cdp_header {
            let (name, value) = header(line)?;
            options = options.header(name, value);
        }
        if let Some(path) = &self.cdp_ca {
            options = options.root_certificate(
                std::fs::read(path).map_err(|error| Error::of_file("read", path, error))?,
            );
        }
        Ok(options
            .connect(self.endpoint(&std::env::var(ENDPOINT_VARIABLE).unwrap_or_default()))
            .await?)
    }

    fn endpoint<'a>(&'a self, variable: &'a str) -> &'a str {
        let default = if variable.trim().is_empty() { USUAL_PORT } else { variable };
        self.cdp_endpoint.as_deref().unwrap_or(default)
    }
}

impl Startup {
    pub(crate) fn options(&self) -> Result<LaunchOptions> {
        let mut options = LaunchOptions::new().headless(!self.headed);
        let executable = match (&self.executable_path, &self.browser) {
            (None, Some(channel)) => channel.find()?,
            (given, _) => given.clone(),
        };
        if let Some(path) = executable {
            options = options.executable(path);
        }
        if let Some(folder) = &self.user_data_dir {
            options = options.user_data_dir(folder);
        }
        if self.sandbox {
            options = options.without_arg("--no-sandbox");
        }
        let flags = [
            self.proxy().map(|(server, _)| format!("--proxy-server={server}")),
            self.bypass_list().map(|hosts| format!("--proxy-bypass-list={hosts}")),
            self.ignore_https_errors.then(|| "--ignore-certificate-errors".to_owned()),
            self.no_sandbox.then(|| "--no-sandbox".to_owned()),
        ];
        Ok(flags.into_iter().flatten().fold(options, LaunchOptions::arg))
    }

    /// The proxy's address, and apart from it any user and password, which Chrome does not take there.
    pub(crate) fn proxy(&self) -> Option<(String, Option<(String, String)>)> {
        let given = self.proxy_server.as_deref()?.trim();
        let (scheme, rest) = given.split_at(given.find("://").map_or(0, |at| at + "://".len()));
        let Some((credentials, server)) = rest.rsplit_once('@') else {
            return Some((given.to_owned(), None));
        };
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some((format!("{scheme}{server}"), Some((decode(user), decode(password)))))
    }

    /// As in Playwright, the loopback goes through a proxy too, unless a later rule names it.
    fn bypass_list(&self) -> Option<String> {
        // Chrome writes `*.example.com` for `.example.com`.
        let rule =
            |host: &str| if host.starts_with('.') { format!("*{host}") } else { host.to_owned() };
        let hosts = self.proxy_bypass.iter().flat_map(|hosts| hosts.split([',', ';']));
        let loopback = self.proxy_server.as_ref().map(|_| "<-loopback>".to_owned());
        let rules: Vec<String> =
            loopback.into_iter().chain(hosts.map(str::trim).map(rule)).collect();
        (!rules.is_empty()).then(|| rules.join(";"))
    }
}

#[cfg(test)]
mod tests {
    use super::Attachment;

    #[test]
    fn the_flag_outranks_the_variable_and_that_the_usual_port() {
        let flagged = Attachment { cdp_endpoint: Some("1".into()), ..Attachment::default() };
        assert_eq!(flagged.endpoint("2"), "1");
        assert_eq!(Attachment::default().endpoint("2"), "2");
        assert_eq!(Attachment::default().endpoint(" "), "9222");
    }
}
