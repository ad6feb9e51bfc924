//! Starts a browser, and connects to it.

mod find;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::connect::DEFAULT_CALL_TIMEOUT;
use crate::endpoint::Endpoint;
use crate::process::{self, Process, profile};
use crate::{Browser, ConnectOptions, Error, ErrorKind, Result, lock};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a browser that was just dropped gets to let go of its profile folder and port.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(7);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const FLAGS: [&str; 19] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-search-engine-choice-screen",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    "--disable-hang-monitor",
    // Nobody is there to allow a popup, and a program navigates and types sooner than a person.
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
    // Edge would start itself anew, and we would lose it.
    "--edge-skip-compat-layer-relaunch",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,800",
];

const HEADLESS_FLAGS: [&str; 3] = [
    "--headless",
    // Loading the address bar's pop-ups, which nobody will see, would triple the CPU time of a start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    // Pages are told of a mouse, which can hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];
/// Chrome heeds only the last of each, so their lists are joined.
const LIST_FLAGS: [&str; 3] = ["--enable-features=", "--disable-features=", "--blink-settings="];

/// Settings for starting a browser.
///
/// The browser ends in the background when the last handle to it is dropped, and
/// [`Browser::close`] waits for that. On Linux and macOS it also ends when this process does, by
/// any signal, and its temporary profile is still removed.
///
/// ```no_run
/// # async fn run() -> axref_client::Result<()> {
/// let browser = axref_client::LaunchOptions::new().headless(false).port(9222).launch().await?;
/// let tab = browser.new_tab().await?;
/// browser.close().await;
/// # Ok(()) }
/// ```
#[derive(Clone, Default)]
pub struct LaunchOptions {
    executable: Option<PathBuf>,
    profile: Option<PathBuf>,
    headed: bool,
    port: Option<u16>,
    arguments: Vec<OsString>,
    /// The names of default flags, without their dashes.
    dropped: Vec<String>,
    environment: Vec<(OsString, OsString)>,
    call_timeout: Option<Duration>,
}

impl Browser {
    /// Starts a headless browser with a temporary profile. [`LaunchOptions`] has the settings.
    pub async fn launch() -> Result<Self> {
        LaunchOptions::new().launch().await
    }
}

impl LaunchOptions {
    /// Headless, with a temporary profile and no open port.
    pub fn new() -> Self {
        Self::default()
    }

    /// The program to run. Without it, `$CHROME`, `PATH` and the usual places are searched.
    pub fn executable(mut self, path: impl Into<PathBuf>) -> Self {
        self.executable = Some(path.into());
        self
    }

    /// A profile folder to use and keep, in place of a temporary one.
    pub fn user_data_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.profile = Some(path.into());
        self
    }

    /// Whether to run without a window. The default is `true`.
    pub fn headless(mut self, headless: bool) -> Self {
        self.headed = !headless;
        self
    }

    /// Also listens on this debugging port, for other clients. With 0 the browser picks one, which
    /// [`Browser::endpoint`] tells.
    pub fn port(mut self, port: u16) -> Self {
        self.port = Some(port);
        self
    }

    /// Adds a command-line flag, after ours. Lists of features add up.
    pub fn arg(mut self, flag: impl Into<OsString>) -> Self {
        self.arguments.push(flag.into());
        self
    }

    /// Leaves out one of the flags that are passed by default, such as `--disable-sync`. Any other
    /// flag is not passed anyway. The profile's and the connection's flags stay.
    pub fn without_arg(mut self, flag: &str) -> Self {
        self.dropped.push(flag_name(flag));
        self
    }

    /// Sets an environment variable for the browser, which inherits the others from this process.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// How long a call waits for its answer. The default is 30 s.
    pub fn call_timeout(mut self, timeout: Duration) -> Self {
        self.call_timeout = Some(timeout);
        self
    }

    /// The program that [`launch`](Self::launch) would run.
    pub fn find_executable(&self) -> Result<PathBuf> {
        find::executable(self.executable.as_deref())
    }

    /// Starts the browser, and returns when it answers.
    pub async fn launch(&self) -> Result<Browser> {
        let executable = self.find_executable()?;
        let failed = |cause: &dyn fmt::Display| {
            Error::new(
                ErrorKind::Launch,
                format!("{} did not start: {cause}", executable.display()),
            )
        };
        if self.profile.is_some() || self.port.is_some() {
            let released = until(|| (!process::any_is_ending()).then_some(()));
            let _ = tokio::time::timeout(RELEASE_TIMEOUT, released).await;
        }
        if let Some(port @ 1..) = self.port {
            // Chrome would start anyway, and clients of that port would reach some other program.
            let free = std::net::TcpListener::bind(("127.0.0.1", port));
            free.map_err(|error| failed(&format!("port {port} is not free ({error})")))?;
        }
        let (profile, temporary) = match &self.profile {
            Some(folder) => (std::path::absolute(folder).map_err(|e| failed(&e))?, None),
            None => {
                let folder = profile::temporary(&executable).map_err(|e| failed(&e))?;
                (folder.path().to_owned(), Some(folder))
            }
        };
        let earlier = Endpoint::of_profile(&profile).ok();
        let mut process =
            Process::spawn(&executable, &self.flags(&profile), &self.environment, temporary)
                .map_err(|e| failed(&e))?;
        match tokio::time::timeout(START_TIMEOUT, self.connect(&mut process, &profile, earlier))
            .await
        {
            Ok(Ok(browser)) => {
                process.note_start(self.open_port(&profile));
                *lock(&browser.session().connection().process) = Some(process);
                Ok(browser)
            }
            _ => {
                // Its last words may still be on their way.
                let exit = until(|| process.has_exited().then_some(()));
                let _ = tokio::time::timeout(Duration::from_secs(1), exit).await;
                Err(failed(&self.explain(&process.log())))
            }
        }
    }

    fn open_port(&self, profile: &Path) -> Option<u16> {
        match self.debugging_port()? {
            0 => Endpoint::of_profile(profile).ok()?.url.port(),
            chosen => Some(chosen),
        }
    }

    /// Without pipes, a port is the only way in.
    fn debugging_port(&self) -> Option<u16> {
        self.port.or(cfg!(not(unix)).then_some(0))
    }

    fn flags(&self, profile: &Path) -> Vec<OsString> {
        let mut defaults = FLAGS.to_vec();
        defaults.extend(HEADLESS_FLAGS.iter().filter(|_| !self.headed));
        // Chrome refuses to run as root with its sandbox on.
        #[cfg(unix)]
        defaults.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        // From an elevated shell it would start itself anew without the rights, and we would lose it.
        defaults.extend(cfg!(windows).then_some("--do-not-de-elevate"));
        defaults.retain(|flag| !self.dropped.contains(&flag_name(flag)));

        let mut flags: Vec<OsString> = defaults.into_iter().map(OsString::from).collect();
        flags.push(OsString::from_iter(["--user-data-dir=".as_ref(), profile.as_os_str()]));
        flags.extend(
            self.debugging_port().map(|port| format!("--remote-debugging-port={port}").into()),
        );
        flags.extend(cfg!(unix).then(|| "--remote-debugging-pipe=cbor".into()));
        flags.extend(self.arguments.iter().cloned());
        for start in LIST_FLAGS {
            let list_of = |flag: &OsString| Some(flag.to_str()?.strip_prefix(start)?.to_owned());
            let lists = Vec::from_iter(flags.iter().filter_map(list_of));
            flags.retain(|flag| list_of(flag).is_none());
            flags.extend((!lists.is_empty()).then(|| format!("{start}{}", lists.join(",")).into()));
        }
        flags.push("about:blank".into());
        flags
    }

    #[cfg(unix)]
    async fn connect(
        &self,
        process: &mut Process,
        profile: &Path,
        earlier: Option<Endpoint>,
    ) -> Result<Browser> {
        use tokio::net::unix::pipe::{Receiver, Sender};

        use crate::{Session, connection::Connection, transport::pipe, wire::Format};

        let sender =
            process.child.stdin.take().and_then(|fd| Sender::from_owned_fd(fd.into()).ok());
        let receiver =
            process.child.stdout.take().and_then(|fd| Receiver::from_owned_fd(fd.into()).ok());
        let pipes =
            sender.zip(receiver).ok_or_else(|| Error::new(ErrorKind::Launch, "no pipes"))?;
        let connection = Connection::start(Format::Cbor, |to, from| pipe::serve(pipes, to, from));
        let session = Session::of_browser(connection.into(), START_TIMEOUT);
        Browser::new(session.clone()).version().await?;
        if self.port == Some(0) {
            self.over_port(process, profile, earlier).await?;
        }
        Ok(Browser::new(session.with_timeout(self.call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT))))
    }

    #[cfg(not(unix))]
    async fn connect(
        &self,
        process: &mut Process,
        profile: &Path,
        earlier: Option<Endpoint>,
    ) -> Result<Browser> {
        self.over_port(process, profile, earlier).await
    }

    /// Waits until the debugging port answers. A kept profile names the `earlier` run's at first, whose
    /// browser may still be running, and is not ours.
    async fn over_port(
        &self,
        process: &Process,
        profile: &Path,
        earlier: Option<Endpoint>,
    ) -> Result<Browser> {
        let options =
            ConnectOptions::new().call_timeout(self.call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT));
        loop {
            let endpoint = match self.port {
                Some(port @ 1..) => Endpoint::parse(&port.to_string()),
                _ => Endpoint::of_profile(profile).and_then(|named| match &earlier {
                    Some(earlier) if *earlier == named => {
                        Err(Error::new(ErrorKind::Launch, "no port"))
                    }
                    _ => Ok(named),
                }),
            };
            let connected = async { options.connect_to(&endpoint?).await }.await;
            if connected.is_ok() || process.has_exited() {
                return connected;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    fn explain(&self, log: &str) -> String {
        let remedy = if log.contains("No usable sandbox") || log.contains("namespace") {
            "its sandbox is not available here; allow user namespaces, or pass --no-sandbox"
        } else if self.headed && (log.contains("X server") || log.contains("DISPLAY")) {
            "there is no display; run it headless"
        } else if self.profile.is_some() {
            "another browser may be using the profile folder; close it, or choose another folder"
        } else {
            "check that it is a Chrome, Chromium, Edge or Brave that runs on this machine"
        };
        if log.is_empty() { remedy.to_owned() } else { format!("{remedy}. It printed:\n{log}") }
    }
}

fn flag_name(flag: &str) -> String {
    let name = flag.split_once('=').map_or(flag, |(name, _)| name);
    name.trim().trim_start_matches('-').to_ascii_lowercase()
}

async fn until<T>(mut condition: impl FnMut() -> Option<T>) -> T {
    loop {
        match condition() {
            Some(value) => return value,
            None => tokio::time::sleep(POLL_INTERVAL).await,
        }
    }
}

impl fmt::Debug for LaunchOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A flag may hold a proxy's password.
        f.debug_struct("LaunchOptions").field("profile", &self.profile).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::LaunchOptions;

    #[test]
    fn lists_of_features_add_up() {
        let given = ["--enable-features=A", "--disable-features=B", "--enable-features=C,D"];
        let flags = given.iter().fold(LaunchOptions::new(), LaunchOptions::arg).flags("p".as_ref());
        let lists = flags.iter().filter_map(|flag| flag.to_str()?.split_once("able-features="));
        let expected = ["A,C,D", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,B"];
        assert!(lists.map(|(_, list)| list).eq(expected), "{flags:?}");
    }
}
