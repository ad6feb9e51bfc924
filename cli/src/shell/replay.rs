//! Plays a recording, and stops at the step where the page differs.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use axref_page::snapshot::quote;
use axref_page::{Condition, Page};
use serde_json::Value;

use crate::journal::recording::expectation::{Expectation, path_of};
use crate::journal::recording::file::{self, Step, placeholder};
use crate::reply::answer::map_strings;
use crate::reply::escape::json_text;
use crate::session::Secrets;
use crate::{Error, ErrorKind, Result, Toolbox, disk, tools};

const MAX_FILE_BYTES: u64 = 32 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) fn read(path: &Path) -> Result<Vec<Step>> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::of_file("read", path, cause);
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(unreadable(&format!("a recording is at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    file::parse(&disk::decode(path, &bytes)?).map_err(|cause| unreadable(&cause))
}

/// Nothing is played unless every step can be. `on_step` hears of each as it begins.
pub(crate) async fn play(
    toolbox: &mut Toolbox,
    steps: &[Step],
    mut on_step: impl FnMut(usize, &Step),
) -> Result<()> {
    let secrets = toolbox.context().secrets().clone();
    let at = |number: usize, step: &Step, error: Error| {
        let tool = quote(&step.tool);
        let message = format!("step {number} of {} ({tool}): {error}", steps.len());
        error.reworded(secrets.redactor().prose(&message))
    };
    for (number, step) in (1..).zip(steps) {
        check(step, &secrets).map_err(|error| at(number, step, error))?;
    }
    for (number, step) in (1..).zip(steps) {
        on_step(number, step);
        play_step(toolbox, step, &secrets).await.map_err(|error| at(number, step, error))?;
    }
    Ok(())
}

fn check(step: &Step, secrets: &Secrets) -> Result<()> {
    tools::named(&step.tool)?.coerce(step.arguments.clone())?;
    if let Some(flaw) = step.flaw() {
        return Err(Error::invalid(flaw));
    }
    let text = json_text(&step.arguments);
    let named = text.split("<secret>").skip(1).filter_map(|rest| rest.split_once("</secret>"));
    match named.map(|(name, _)| name).find(|name| !secrets.by_name().contains_key(*name)) {
        Some(name) => Err(Error::invalid(format!("it needs {} from --secrets FILE", quote(name)))),
        None => Ok(()),
    }
}

fn reveal(text: &str, secrets: &Secrets) -> String {
    let named = secrets.by_name().iter();
    named.fold(text.to_owned(), |text, (name, value)| text.replace(&placeholder(name), value))
}

async fn play_step(toolbox: &mut Toolbox, step: &Step, secrets: &Secrets) -> Result<()> {
    let patience = toolbox.context().settings().expect_timeout();
    for (selector, wanted) in &step.counts {
        let page = toolbox.context_mut().page().await?;
        let selector = reveal(selector, secrets);
        until(patience, async || {
            let count = page.count(&selector).await?;
            let difference = format!("{selector} matches {count} elements, and matched {wanted}");
            Ok((count != *wanted).then_some(difference))
        })
        .await?;
    }
    for (selector, texts) in &step.beside {
        let page = toolbox.context_mut().page().await?;
        let selector = reveal(selector, secrets);
        until(patience, async || {
            Ok(match page.missing_beside(&(&selector).into(), texts).await {
                Err(error) if page.session().failure().is_none() => Some(error.to_string()),
                missing => {
                    missing?.map(|text| format!("{selector} is not shown with {}", quote(&text)))
                }
            })
        })
        .await?;
    }
    let page = toolbox.context().tracked().cloned();
    let arguments: Value = map_strings(step.arguments.clone(), &|text| reveal(text, secrets));
    toolbox.call_any(&step.tool, arguments).await.into_result()?;
    if let Some(page) = page.filter(|_| step.expect.tab_closes) {
        let is_open = || page.session().failure().is_none();
        until(patience, async || Ok(is_open().then(|| "the tab did not close".to_owned()))).await?;
        toolbox.context_mut().recover().await;
    }
    match toolbox.context().tracked().filter(|page| page.dialog().is_none()) {
        Some(page) => expect(page, &step.expect, patience).await,
        None => Ok(()),
    }
}

async fn expect(page: &Page, expected: &Expectation, patience: Duration) -> Result<()> {
    if let Some(wanted) = &expected.path {
        until(patience, async || {
            let path = path_of(&page.location().await?.url).unwrap_or_default();
            let difference = format!("its path is {}, and was {}", quote(&path), quote(wanted));
            Ok((path != *wanted).then_some(difference))
        })
        .await?;
    }
    for text in &expected.texts {
        match page.wait_for(Condition::Text(text.clone()), patience).await {
            Err(error) if error.kind() == axref_page::ErrorKind::Timeout => {
                return Err(differs(error));
            }
            waited => waited?,
        }
    }
    Ok(())
}

fn differs(how: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Failed, format!("the page differs from the recording: {how}"))
}

/// Waits until `look` finds no difference.
async fn until(patience: Duration, look: impl AsyncFn() -> Result<Option<String>>) -> Result<()> {
    let start = Instant::now();
    loop {
        let look_began = Instant::now();
        let Some(difference) = look().await? else { return Ok(()) };
        if start.elapsed() > patience {
            return Err(differs(difference));
        }
        // An app that draws in its idle moments would have none if we looked without a break.
        tokio::time::sleep(POLL_INTERVAL.max(look_began.elapsed())).await;
    }
}
