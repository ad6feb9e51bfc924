//! The phones and tablets that `--device` emulates.

use axref_page::Settings;
use axref_page::snapshot::quote;

use self::System::{AndroidPhone, AndroidTablet, Desktop, Ipad, Iphone};
use crate::{Error, Result};

pub(super) const DEFAULT_PHONE: &str = "Pixel 10";

#[derive(Clone, Copy, PartialEq)]
enum System {
    Iphone,
    Ipad,
    AndroidPhone,
    AndroidTablet,
    Desktop,
}

type Size = (u32, u32);

/// The names, the viewport upright and on its side without the browser's bars, and the scale factor.
const DEVICES: &[(&[&str], System, Size, Size, f64)] = &[
    (&["iPhone SE"], Iphone, (320, 568), (568, 320), 2.0),
    (&["iPhone SE (3rd gen)"], Iphone, (375, 667), (667, 375), 2.0),
    (&["iPhone 12 Mini", "iPhone 13 Mini"], Iphone, (375, 629), (712, 326), 3.0),
    (&["iPhone 12", "iPhone 12 Pro", "iPhone 14"], Iphone, (390, 664), (750, 340), 3.0),
    (&["iPhone 13", "iPhone 13 Pro"], Iphone, (390, 664), (750, 342), 3.0),
    (
        &["iPhone 12 Pro Max", "iPhone 13 Pro Max", "iPhone 14 Plus"],
        Iphone,
        (428, 746),
        (832, 378),
        3.0,
    ),
    (&["iPhone 14 Pro"], Iphone, (393, 660), (734, 343), 3.0),
    (&["iPhone 14 Pro Max"], Iphone, (430, 740), (814, 380), 3.0),
    (&["iPhone 15", "iPhone 15 Pro", "iPhone 16"], Iphone, (393, 659), (734, 343), 3.0),
    (
        &["iPhone 15 Plus", "iPhone 15 Pro Max", "iPhone 16 Plus"],
        Iphone,
        (430, 739),
        (814, 380),
        3.0,
    ),
    (&["iPhone 16 Pro", "iPhone 17", "iPhone 17 Pro"], Iphone, (402, 681), (756, 352), 3.0),
    (&["iPhone 16 Pro Max", "iPhone 17 Pro Max"], Iphone, (440, 763), (838, 390), 3.0),
    (&["iPhone 16e", "iPhone 17e"], Iphone, (390, 651), (726, 340), 3.0),
    (&["iPad Mini", "iPad (gen 5)", "iPad (gen 6)"], Ipad, (768, 1024), (1024, 768), 2.0),
    (&["iPad (gen 7)"], Ipad, (810, 1080), (1080, 810), 2.0),
    (&["iPad (gen 11)"], Ipad, (656, 944), (944, 656), 2.5),
    (&["iPad Pro 11"], Ipad, (834, 1194), (1194, 834), 2.0),
    (&["Pixel 5"], AndroidPhone, (393, 727), (802, 293), 2.75),
    (&["Pixel 7", "Pixel 7a", "Pixel 8", "Pixel 8a"], AndroidPhone, (412, 839), (863, 360), 2.625),
    (&["Pixel 7 Pro"], AndroidPhone, (412, 816), (840, 360), 3.5),
    (&["Pixel 9", "Pixel 10"], AndroidPhone, (360, 732), (756, 308), 3.0),
    (&["Pixel 9 Pro", "Pixel 10 Pro"], AndroidPhone, (427, 876), (900, 375), 3.0),
    (
        &["Pixel 8 Pro", "Pixel 9 Pro XL", "Pixel 10 Pro XL"],
        AndroidPhone,
        (448, 921),
        (945, 396),
        3.0,
    ),
    (&["Galaxy S9+"], AndroidPhone, (320, 658), (658, 320), 4.5),
    (&["Galaxy S24"], AndroidPhone, (360, 780), (780, 360), 3.0),
    (&["Galaxy A55"], AndroidPhone, (480, 1040), (1040, 480), 2.25),
    (&["Galaxy Tab S4"], AndroidTablet, (712, 1138), (1138, 712), 2.25),
    (&["Galaxy Tab S9"], AndroidTablet, (640, 1024), (1024, 640), 2.5),
    (&["Desktop Chrome"], Desktop, (1280, 720), (1280, 720), 1.0),
    (&["Desktop Chrome HiDPI"], Desktop, (1280, 720), (1280, 720), 2.0),
];

pub(super) struct Device {
    name: &'static str,
    system: System,
    viewport: Size,
    scale_factor: f64,
}

impl Device {
    pub(super) fn named(text: &str) -> Result<Self> {
        let wanted = Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
        let turned = wanted.strip_suffix(" landscape");
        for &(names, system, upright, landscape, scale_factor) in DEVICES {
            if let Some(name) =
                names.iter().find(|name| name.eq_ignore_ascii_case(turned.unwrap_or(&wanted)))
            {
                let viewport = if turned.is_some() { landscape } else { upright };
                return Ok(Self { name, system, viewport, scale_factor });
            }
        }
        let names: Vec<&str> = DEVICES.iter().flat_map(|device| device.0).copied().collect();
        Err(Error::invalid(format!(
            "--device {} is not known. These are, each also with \" landscape\": {}",
            quote(text),
            names.join(", ")
        )))
    }

    pub(super) fn emulate(&self, settings: Settings, chrome_version: &str) -> Settings {
        let (width, height) = self.viewport;
        settings
            .viewport(width, height)
            .device_scale_factor(self.scale_factor)
            .mobile(self.system != Desktop)
            .touch(self.system != Desktop)
            .user_agent(&self.user_agent(chrome_version))
    }

    fn user_agent(&self, chrome_version: &str) -> String {
        let safari = |platform: &str| {
            format!(
                "Mozilla/5.0 ({platform} 18_7 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1"
            )
        };
        let chrome = |platform: &str, mobile: &str| {
            format!(
                "Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chrome_version} {mobile}Safari/537.36"
            )
        };
        let android = format!("Linux; Android 14; {}", self.name);
        match self.system {
            Iphone => safari("iPhone; CPU iPhone OS"),
            Ipad => safari("iPad; CPU OS"),
            AndroidPhone => chrome(&android, "Mobile "),
            AndroidTablet => chrome(&android, ""),
            Desktop => chrome("Windows NT 10.0; Win64; x64", ""),
        }
    }
}
