//! The devices that `--device` emulates.

use axref_page::Settings;
use axref_page::snapshot::quote;

use crate::{Error, Result};

pub(super) const DEFAULT_PHONE: &str = "Pixel 10";
const DEVICES: &str = include_str!("devices.txt");

pub(super) struct Device {
    name: &'static str,
    kind: &'static str,
    viewport: (u32, u32),
    scale_factor: f64,
}

fn all(is_turned: bool) -> impl Iterator<Item = Device> {
    let read = move |line: &'static str| {
        let [kind, upright, turned, scale, names] = line.splitn(5, ' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (width, height) = if is_turned { turned } else { upright }.split_once('x')?;
        let (viewport, scale_factor) =
            ((width.parse().ok()?, height.parse().ok()?), scale.parse().ok()?);
        Some(names.split(", ").map(move |name| Device { name, kind, viewport, scale_factor }))
    };
    DEVICES.lines().filter_map(read).flatten()
}

impl Device {
    pub(super) fn named(text: &str) -> Result<Self> {
        let wanted = Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
        let turned = wanted.strip_suffix(" landscape");
        let is_it = |device: &Self| device.name.eq_ignore_ascii_case(turned.unwrap_or(&wanted));
        all(turned.is_some()).find(is_it).ok_or_else(|| {
            Error::invalid(format!(
                "--device {} is not known. These are, each also with \" landscape\": {}",
                quote(text),
                Vec::from_iter(all(false).map(|device| device.name)).join(", ")
            ))
        })
    }

    pub(super) fn emulate(&self, settings: Settings, chrome_version: &str) -> Settings {
        let (width, height) = self.viewport;
        let is_handheld = !self.name.starts_with("Desktop");
        settings
            .viewport(width, height)
            .device_scale_factor(self.scale_factor)
            .mobile(is_handheld)
            .touch(is_handheld)
            .user_agent(&self.user_agent(chrome_version))
    }

    fn user_agent(&self, version: &str) -> String {
        let safari = |platform: &str, end: &str| {
            format!("({platform}) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 {end}")
        };
        let ios = |start: &str| {
            safari(&format!("{start} 18_7 like Mac OS X"), "Mobile/15E148 Safari/604.1")
        };
        let chrome = |platform: &str, mobile: &str| {
            format!(
                "({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} {mobile}Safari/537.36"
            )
        };
        let android = format!("Linux; Android 14; {}", self.name.replace(['(', ')'], ""));
        let windows = "Windows NT 10.0; Win64; x64";
        let rest = match self.kind {
            "iphone" => ios("iPhone; CPU iPhone OS"),
            "ipad" => ios("iPad; CPU OS"),
            "phone" => chrome(&android, "Mobile "),
            "tablet" => chrome(&android, ""),
            "safari" => safari("Macintosh; Intel Mac OS X 10_15_7", "Safari/605.1.15"),
            "firefox" => format!("({windows}; rv:140.0) Gecko/20100101 Firefox/140.0"),
            "edge" => format!("{} Edg/{version}", chrome(windows, "")),
            _ => chrome(windows, ""),
        };
        format!("Mozilla/5.0 {rest}")
    }
}
