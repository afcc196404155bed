//! Glassloop shows every step of an LLM tool loop. `docs/architecture.md` is the map of these modules.

pub mod export;
pub mod formula;
pub mod grading;
pub mod insight;
pub mod json;
pub mod lab;
pub mod lesson;
pub mod limits;
pub mod link;
pub mod markdown;
pub mod protocol;
pub mod run;
pub mod saved;
pub mod schema;
pub mod secrets;
pub mod toml_file;
pub mod tools;
pub mod words;
pub mod work;

#[cfg(target_arch = "wasm32")]
pub mod browser;
#[cfg(target_arch = "wasm32")]
pub mod ui;
