//! `axref doctor`: tries each way of getting a browser, and says what stands in its way.

use axref_page::Browser;
use axref_page::client::LaunchOptions;
use axref_page::snapshot::Snapshotter;
use clap::Args;
use serde_json::json;

use super::Output;
use crate::config::{Attachment, Startup};
use crate::reply::escape::json_text;
use crate::{ErrorKind, Result};

#[derive(Args)]
pub(super) struct Flags {
    #[command(flatten)]
    attachment: Attachment,
    #[command(flatten)]
    startup: Startup,
}

async fn try_reading(browser: &Browser) -> Result<String> {
    let snapshots = Snapshotter::new(browser.new_tab().await?);
    snapshots.capture().await?;
    let live = if snapshots.warm_up().await { "with" } else { "without" };
    Ok(format!("{} starts and takes snapshots, {live} the live tree", browser.version().await?))
}

impl Flags {
    pub(super) async fn run(self, json: bool) -> Output {
        let options = self.startup.options();
        let find = |options: &LaunchOptions| Ok(options.find_executable()?.display().to_string());
        let mut checks = vec![("find", options.as_ref().map_err(Clone::clone).and_then(find))];
        if let (Ok(options), Ok(_)) = (options, &checks[0].1) {
            let launched = async {
                let browser = options.launch().await?;
                let verdict = try_reading(&browser).await;
                browser.close().await;
                verdict
            };
            checks.push(("launch", launched.await));
        }
        let can_launch = checks.iter().all(|(_, verdict)| verdict.is_ok());
        let attached: Result<String> = async {
            let browser = self.attachment.connect().await?;
            Ok(format!(
                "{} answers, with {} tabs",
                browser.version().await?,
                browser.tabs().await?.len()
            ))
        }
        .await;
        // Either way will do, unless an endpoint was named.
        let is_well = attached.is_ok() || (can_launch && self.attachment.cdp_endpoint.is_none());
        checks.push(("attach", attached));
        let rows = checks.into_iter().map(|(name, verdict)| {
            (name, verdict.is_ok(), verdict.unwrap_or_else(|error| error.to_string()))
        });
        let stdout = if json {
            json_text(
                &rows
                    .map(
                        |(check, ok, detail)| json!({ "check": check, "ok": ok, "detail": detail }),
                    )
                    .collect::<Vec<_>>(),
            ) + "\n"
        } else {
            rows.map(|(check, ok, detail)| {
                format!("{} {check}: {detail}\n", if ok { "ok" } else { "no" })
            })
            .collect()
        };
        Output { code: if is_well { 0 } else { ErrorKind::Browser as u8 }, ..Output::of(stdout) }
    }
}
