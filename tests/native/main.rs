//! Tests of everything that needs no browser. They are one binary, which links faster than many.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod answers;
mod calculate;
mod call_styles;
mod data_files;
mod debugger;
mod evidence;
mod experiments;
mod exports;
mod failures;
mod grading;
mod history;
mod imports;
mod keys;
mod lab_file;
mod lesson_file;
mod limits;
mod links;
mod loop_properties;
mod loop_rules;
mod markdown;
mod own_loop;
mod providers;
mod rate_limits;
mod run_file;
mod saved_work;
mod streams;
mod support;
mod toolset;
mod weather;
mod wire_cases;
