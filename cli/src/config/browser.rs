//! Turns the settings into a connection to a running browser, or the options to start one.

use axref_page::client::{ConnectOptions, LaunchOptions};
use percent_encoding::percent_decode_str;

use super::flags::{Attachment, Settings, Startup};
use super::values::{deadline, header};
use crate::{Error, Result};

const USUAL_PORT: &str = "9222";
/// Takes the place of the usual port. It makes no command attach that would otherwise launch.
const ENDPOINT_VARIABLE: &str = "AXREF_ENDPOINT";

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
        let mut options = LaunchOptions::new().headless(!self.headed.is_on());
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
        if self.sandbox.is_on() {
            options = options.without_arg("--no-sandbox");
        }
        let flags = [
            self.proxy().map(|(server, _)| format!("--proxy-server={server}")),
            self.bypass_list().map(|hosts| format!("--proxy-bypass-list={hosts}")),
            self.ignore_https_errors.is_on().then(|| "--ignore-certificate-errors".to_owned()),
            self.no_sandbox.is_on().then(|| "--no-sandbox".to_owned()),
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

impl Settings {
    pub(crate) fn launch_options(&self) -> Result<LaunchOptions> {
        let mut options = self.startup.options()?;
        if !self.tools.no_webmcp.is_on() {
            options = options.arg("--enable-features=WebMCP");
        }
        let file = &self.file_only;
        options = file.args.iter().fold(options, LaunchOptions::arg);
        options = file.ignore_default_args.iter().fold(options, |all, flag| all.without_arg(flag));
        Ok(file.env.iter().fold(options, |all, (name, value)| all.env(name, value)))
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
