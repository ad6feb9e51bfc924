//! What `navigator.userAgentData` and the `Sec-CH-UA` headers say, to agree with a user agent.

use crate::Settings;
use crate::cdp::emulation::UserAgentMetadata;

/// What stands before the system's version in a user agent, and the system's name in the hints.
const SYSTEMS: [(&str, &str); 7] = [
    ("Android ", "Android"),
    ("iPhone OS ", "iOS"),
    ("CPU OS ", "iOS"),
    ("Mac OS X ", "macOS"),
    ("Windows NT ", "Windows"),
    ("CrOS ", "Chrome OS"),
    ("Linux", "Linux"),
];

pub(super) fn of(settings: &Settings) -> Option<UserAgentMetadata> {
    let agent = settings.user_agent.as_deref()?;
    let (rest, system) =
        SYSTEMS.iter().find_map(|(mark, name)| Some((agent.split_once(mark)?.1, *name)))?;
    let version = rest.split(|c: char| !c.is_ascii_digit() && !"._".contains(c)).next()?;
    let after = rest.split(')').next()?.rsplit_once("; ").filter(|_| system == "Android");
    let model = after.map_or("", |(_, model)| model);
    let architecture = if ["Android", "iOS"].contains(&system) { "" } else { "x86" };
    // As in Chrome, a tablet is not mobile.
    let is_mobile = agent.contains("Mobile") && !agent.contains("iPad");
    Some(UserAgentMetadata::new(system, version.replace('_', "."), architecture, model, is_mobile))
}
