//! A conversation as it is stored, and which of a page's embeds it belongs to.

use crate::json::{self, is_default};
use crate::work::{VERSION, Work};
use serde::{Deserialize, Serialize};

/// A `Work` as it is stored. Its events are stored beside it, one by one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub updated: u64,
    pub turns: usize,
    pub work: Work,
    #[serde(skip_serializing_if = "is_default")]
    pub frame: Option<Frame>,
}

/// Where an embed stands in the page that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub position: u32,
    /// How many frames that page has, of any site.
    pub frames: u32,
    /// How many of those show the same file under the same name, this one included. One that has not loaded is unseen.
    pub twins: u32,
    pub twins_before: u32,
}

/// Which copy of the app this is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Embed {
    /// From `&embed=NAME`.
    pub name: String,
    pub frame: Option<Frame>,
}

impl Record {
    pub fn read(text: &str) -> Result<Self, String> {
        let value = json::parse(text).map_err(|reason| format!("Some saved work is damaged: {reason}."))?;
        if value["version"].as_u64() > Some(VERSION.into()) {
            return Err("Some saved work comes from a newer Glassloop. It is left as it is.".into());
        }
        json::from_value(&value).map_err(|reason| format!("Some saved work is damaged: {reason}."))
    }
}

impl Embed {
    pub fn owns(&self, record: &Record) -> bool {
        let has_my_name = record.work.embed == self.name;
        match (self.frame, record.frame) {
            (None, None) => has_my_name,
            (None, Some(_)) => has_my_name && !self.name.is_empty(),
            (Some(now), Some(then)) => {
                // The order among twins outlasts other frames coming and going. But a slide's twins load one at a time.
                let goes_by_order = now.frames != then.frames || now.twins > 1 && now.twins == then.twins;
                let is_here =
                    if goes_by_order { now.twins_before == then.twins_before } else { now.position == then.position };
                has_my_name && is_here
            }
            // A record with no frame has an unnamed embed's position in place of a name.
            (Some(now), None) if self.name.is_empty() => record.work.embed == format!("frame {}", now.position),
            (Some(now), None) => has_my_name && now.twins_before == 0,
        }
    }

    /// Whether an embed with no work of its own starts from a copy of this: what was done in another position, from
    /// which it may have been moved, or, if it has no name, outside any embed.
    pub fn inherits(&self, record: &Record) -> bool {
        match (self.frame, record.frame) {
            _ if record.work.embed != self.name => false,
            (Some(_), None) => self.name.is_empty(),
            (Some(now), Some(then)) => now.twins_before == then.twins_before,
            (None, _) => false,
        }
    }
}
