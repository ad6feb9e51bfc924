//! Choosing options.

use serde::Deserialize;

use super::actionability::{self, Actionability};
use super::pipeline::Action;
use super::precondition::Checked;
use super::verify::{ReadBack, Wanted, remember_field};
use super::{drop_down, nudge};
use crate::script::PAGE_SCRIPT;
use crate::{Locator, Result};

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// `None` for what is no `<select>`.
    fn prepare_select(wanted: &[&str]) -> Option<Checked<Choice>> = prepareSelect;
}

#[derive(Deserialize)]
struct Choice {
    /// The labels of the options.
    value: String,
    /// For a [`nudge`].
    keys: Vec<String>,
}

pub(crate) async fn select(action: &Action<'_>, target: &Locator, options: &[&str]) -> Result<()> {
    let attempt = |attempt| async move {
        let field =
            actionability::check(action, target, Actionability::KEYS, attempt).await?.element;
        let remembered = field.run(remember_field());
        action.tab().snapshotter().note_input(Some(&field));
        action.mark_start_in(&field).await?;
        remembered.await?;
        let choice = field.run(prepare_select(options)).await?;
        Ok((field, choice.map(|choice| choice.of(target)).transpose()?))
    };
    let (field, choice) = action.retry(target, attempt).await?;
    let Some(Choice { value, keys }) = choice else {
        return drop_down::select(action, target, &field, options).await;
    };
    action.expect(ReadBack::new(target, &field, Wanted::Choice(value)));
    nudge::set(action, &field, &keys).await
}
