//! The workstation: one state, one `update`, pure views, and all slow work off the UI thread.

mod action;
mod app;
mod commands;
mod connect;
mod desk;
mod importing;
mod look;
mod overlay;
mod runtime;
mod shelf;
mod shell;
mod terminal;
mod text;
mod view;
mod workers;

pub use runtime::run;
