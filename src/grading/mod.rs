//! Grading submissions. `docs/grading.md` describes it for instructors.

pub mod archive;
pub mod audit;
pub mod fit;
pub mod key;
pub mod sheet;
