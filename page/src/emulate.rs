//! Viewport, user agent, media and network emulation. Each ends with the page's sessions.

use crate::client::{Call, Value, json};
use crate::{Error, Page, Result};

const MAX_VIEWPORT_PX: u32 = 16_384;
const MEDIA: &str = "Emulation.setEmulatedMedia";

impl Page {
    /// Sets the size of the viewport, in CSS pixels. The window is left as it is.
    pub async fn set_viewport(&self, width: u32, height: u32) -> Result<()> {
        if ![width, height].iter().all(|side| (1..=MAX_VIEWPORT_PX).contains(side)) {
            return Err(Error::invalid(format!(
                "each side of a viewport must be from 1 to {MAX_VIEWPORT_PX} pixels"
            )));
        }
        let params =
            json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
        self.send("Emulation.setDeviceMetricsOverride", params).await.map(drop)
    }

    /// Sets the user agent that scripts and servers see.
    pub async fn set_user_agent(&self, user_agent: &str) -> Result<()> {
        self.set("Emulation.setUserAgentOverride", json!({ "userAgent": user_agent.trim() })).await
    }

    /// Sets a CSS media feature, such as `prefers-color-scheme` to `dark`. `None` resets it.
    pub async fn emulate_media_feature(&self, name: &str, value: Option<&str>) -> Result<()> {
        let (name, mut media) = (name.trim().to_ascii_lowercase(), self.media());
        let mut features = media["features"].as_array().cloned().unwrap_or_default();
        features.retain(|feature| feature["name"] != name);
        features.extend(
            value.map(|value| json!({ "name": name, "value": value.trim().to_ascii_lowercase() })),
        );
        media["features"] = features.into();
        self.set(MEDIA, media).await
    }

    /// Sets the CSS media type, `screen` or `print`. `None` resets it.
    pub async fn emulate_media_type(&self, media_type: Option<&str>) -> Result<()> {
        let mut media = self.media();
        media["media"] = media_type.unwrap_or_default().trim().to_ascii_lowercase().into();
        self.set(MEDIA, media).await
    }

    /// Cuts the tab off from the network, or connects it again.
    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        let params = json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        self.set("Network.emulateNetworkConditions", params).await
    }

    fn media(&self) -> Value {
        self.0.monitor.state().setting(MEDIA).cloned().unwrap_or_else(|| json!({}))
    }

    async fn set(&self, method: &'static str, params: Value) -> Result<()> {
        let calls = self.0.monitor.state().set(method, params);
        self.confirm(calls).await
    }

    /// Awaits a command that went to every frame. Only the tab's answer counts: a frame may vanish or hang.
    pub(crate) async fn confirm(&self, calls: Vec<Call<Value>>) -> Result<()> {
        let patience = self.0.options.action_timeout;
        let answers =
            futures::future::join_all(calls.into_iter().map(|call| call.timeout(patience)));
        let top = self.unless_dialog(async { Ok(answers.await.into_iter().next()) }).await?;
        top.transpose()?;
        self.0.session.failure().map_or(Ok(()), |error| Err(error.into()))
    }
}
