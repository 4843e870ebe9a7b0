//! inkgate: a terminal workstation for writing a long novel with language models.
//!
//! Each module imports only from the groups above its own. `tests/suite/architecture.rs` holds that.

pub mod message;

pub mod prose;

pub mod story;

pub mod gate;

pub mod plan;

pub mod config;

pub mod store;

pub mod model;

pub mod formats;

pub mod ops;

pub mod agent;

pub mod present;

pub mod cli;
pub mod tui;
