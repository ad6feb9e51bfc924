//! Records of a session: a recording to replay, a trace and a video.

pub(crate) mod recording;
pub(crate) mod trace;
pub(crate) mod video;
