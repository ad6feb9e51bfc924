//! Gives a line the states and details that Chrome's node lacks or gets wrong.

use std::sync::Arc;

use crate::facts::found::DomStates;
use crate::model::details::{CURRENT_KINDS, POPUPS, SORT_ORDERS, one_of};
use crate::model::escape::normalize;
use crate::model::line::Line;
use crate::model::state::States;
use crate::{Role, State};

fn text_of(text: &Option<String>) -> Option<Arc<str>> {
    text.as_deref().map(normalize).filter(|text| !text.is_empty()).map(Arc::from)
}

/// Chrome holds a slider's ends as 32-bit floats, of which only the short spelling is meant.
pub(super) fn add_range(line: &mut Line, range: [f32; 2]) {
    let [min, max] =
        range.map(|end| end.to_string().parse().ok().filter(|end: &f64| end.is_finite()));
    if min != max {
        line.details_mut().min = min;
        line.details_mut().max = max;
    }
}

pub(super) fn apply(line: &mut Line, found: &DomStates) {
    let takes_input = line.role.is_control() || line.role == Role::Radiogroup;
    line.states.add_if(found.readonly && takes_input, State::Readonly);
    line.states.add_if(found.required && takes_input, State::Required);
    line.states.add_if(found.invalid && takes_input, State::Invalid);
    line.states.add_if(found.checked, State::Checked);
    line.states.add_if(found.active_descendant, State::ActiveDescendant);
    line.states.add_if(found.current.is_some(), State::Current);
    line.states.add_if(found.disabled_options.is_some(), States::SELECT);

    let mut details = line.details().clone();
    details.current =
        found.current.as_deref().map(|kind| one_of(&CURRENT_KINDS, kind).unwrap_or("true"));
    details.sort = found.sort.as_deref().and_then(|order| one_of(&SORT_ORDERS, order));
    details.popup = match found.popup.as_deref() {
        Some("true" | "listbox") if line.role == Role::Combobox => None,
        Some("true") => Some("menu"),
        popup => popup.and_then(|popup| one_of(&POPUPS, popup)),
    };
    details.placeholder =
        text_of(&found.placeholder).filter(|text| line.name.as_ref() != Some(text));
    details.error_message = text_of(&found.error);
    details.row_count = found.row_count;
    details.row_index = found.row_index;
    details.row_span = found.row_span.filter(|_| line.role.is_cell());
    details.column_span = found.column_span.filter(|_| line.role.is_cell());
    details.format = text_of(&found.format);
    if !line.states.has(State::Filled) {
        if found.value.is_some() {
            line.text = text_of(&found.value);
        }
        if let Some(words) =
            text_of(&found.value_text).filter(|words| line.text.as_ref() != Some(words))
        {
            let number = line.text.replace(words).and_then(|number| number.parse().ok());
            details.value_now = number.filter(|number: &f64| number.is_finite());
        }
    }
    if details != *line.details() {
        line.details = Some(details.into());
    }
}
