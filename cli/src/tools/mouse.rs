//! Tools that use the mouse by coordinates, in CSS pixels from the viewport's corner.

use std::time::Duration;

use axref_page::Click;
use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::MouseButton;
use crate::Result;
use crate::config::Capability;
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::Report;
use crate::session::{Context, page_report};

/// Move the mouse to a point of the viewport.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Move {
    x: f64,
    y: f64,
}

impl Tool for Move {
    const INFO: Info =
        Info::new("mouse_move_xy", "mouse-move-xy 120 80", &["x", "y"]).needs(Capability::Vision);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.mouse_move(self.x, self.y).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Click at a point of the viewport, whatever is there.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ClickAt {
    x: f64,
    y: f64,
    #[serde(default)]
    button: MouseButton,
    click_count: Option<Count>,
    /// Milliseconds to hold the button
    delay: Option<Count>,
}

impl Tool for ClickAt {
    const INFO: Info =
        Info::new("mouse_click_xy", "mouse-click-xy 120 80", &["x", "y"]).needs(Capability::Vision);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let hold = Duration::from_millis(self.delay.map_or(Ok(0), Count::narrow)?);
        let click = Click::new()
            .button(self.button.into())
            .count(self.click_count.map_or(Ok(1), Count::narrow)?)
            .hold(hold);
        let outcome = context.page().await?.mouse_click(self.x, self.y, &click).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Drag from one point of the viewport to another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DragAt {
    start_x: f64,
    start_y: f64,
    end_x: f64,
    end_y: f64,
}

impl Tool for DragAt {
    const INFO: Info = Info::new(
        "mouse_drag_xy",
        "mouse-drag-xy 10 10 200 80",
        &["startX", "startY", "endX", "endY"],
    )
    .needs(Capability::Vision);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context
            .page()
            .await?
            .mouse_drag((self.start_x, self.start_y), (self.end_x, self.end_y))
            .await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Press (down) or release (up) a mouse button where the mouse is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Press<const DOWN: bool> {
    #[serde(default)]
    button: MouseButton,
}

impl<const DOWN: bool> Tool for Press<DOWN> {
    const INFO: Info = if DOWN {
        Info::new("mouse_down", "mouse-down", &[])
    } else {
        Info::new("mouse_up", "mouse-up", &[])
    }
    .needs(Capability::Vision);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let button = self.button.into();
        let outcome =
            if DOWN { page.mouse_down(button).await? } else { page.mouse_up(button).await? };
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Turn the mouse wheel where the mouse is, by so many pixels.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Wheel {
    #[serde(default)]
    delta_x: f64,
    #[serde(default)]
    delta_y: f64,
}

impl Tool for Wheel {
    const INFO: Info = Info::new("mouse_wheel", "mouse-wheel 0 400", &["deltaX", "deltaY"])
        .needs(Capability::Vision);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.mouse_wheel(self.delta_x, self.delta_y).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}
