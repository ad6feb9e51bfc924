//! Tools for the viewport and media features, and for showing the settings.

use axref_page::Settings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::config::Capability;
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report};
use crate::session::{Context, page_report};
use crate::{Error, Result};

const CHOICES: [[&str; 2]; 5] = [
    ["light", "dark"],
    ["reduce", "no-preference"],
    ["active", "none"],
    ["more", "no-preference"],
    ["screen", "print"],
];

/// One of `CHOICES[KIND]`, a reset, or not given at all.
#[derive(Default)]
struct Choice<const KIND: usize>(Option<Option<String>>);

impl<'de, const KIND: usize> Deserialize<'de> for Choice<KIND> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Option::<String>::deserialize(source)?.filter(|name| name != "null") {
            Some(name) if !CHOICES[KIND].contains(&&*name) => {
                Err(serde::de::Error::unknown_variant(&name, &CHOICES[KIND]))
            }
            name => Ok(Self(Some(name))),
        }
    }
}

impl<const KIND: usize> JsonSchema for Choice<KIND> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Choice{KIND}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string", "enum": CHOICES[KIND] }, { "type": "null" }] })
    }
}

/// Set the size of the viewport, in all tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Resize {
    /// CSS pixels
    width: Count,
    /// CSS pixels
    height: Count,
}

impl Tool for Resize {
    const INFO: Info = Info::new("resize", "resize 390 844", &["width", "height"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let (width, height) = (self.width.narrow()?, self.height.narrow()?);
        let page = context.page().await?;
        context
            .tabs()
            .await?
            .overrides
            .configure(&page, &Settings::new().viewport(width, height))
            .await?;
        Ok(page_report::outcome(context, page.changes().await?).await)
    }
}

/// Set CSS media features, or the media type, in all tabs. null resets one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct EmulateMedia {
    #[serde(default)]
    color_scheme: Choice<0>,
    #[serde(default)]
    reduced_motion: Choice<1>,
    #[serde(default)]
    forced_colors: Choice<2>,
    #[serde(default)]
    contrast: Choice<3>,
    #[serde(default)]
    media: Choice<4>,
}

impl Tool for EmulateMedia {
    const INFO: Info = Info::new("emulate_media", "emulate-media --color-scheme dark", &[]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let features = [
            ("prefers-color-scheme", self.color_scheme.0),
            ("prefers-reduced-motion", self.reduced_motion.0),
            ("forced-colors", self.forced_colors.0),
            ("prefers-contrast", self.contrast.0),
        ];
        let mut settings = Settings::new();
        for (name, choice) in features {
            if let Some(value) = choice {
                settings = settings.media_feature(name, &value.unwrap_or_default());
            }
        }
        if let Some(media) = self.media.0 {
            settings = settings.media_type(&media.unwrap_or_default());
        }
        if settings == Settings::new() {
            return Err(Error::invalid("give at least one feature to set"));
        }
        let page = context.page().await?;
        context.tabs().await?.overrides.configure(&page, &settings).await?;
        Ok(page_report::outcome(context, page.changes().await?).await)
    }
}

/// Show the settings that were given, by flags, variables and the configuration file together.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct GetConfig {}

impl Tool for GetConfig {
    const INFO: Info =
        Info::new("get_config", "get-config", &[]).needs(Capability::Config).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(Answer::Value(context.settings().describe()).into())
    }
}
