//! The debugger's views. Their code loads on first use.

pub mod compare;
pub mod evidence;
pub mod experiment;
mod experiment_form;
pub mod experiment_results;
pub mod experiment_store;
pub mod fork;
pub mod paste;
pub mod paused_call;
pub mod requests;
pub mod take_away;
pub mod tokens;
