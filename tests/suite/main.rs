//! Behaviour, through the real binary, real git, real HTTP and a real pseudo-terminal. One test
//! program, because each one costs a link.

#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod advisory;
mod architecture;
mod assistance;
mod bad_input;
mod briefing;
mod continuity;
mod corpus;
#[cfg(target_os = "linux")]
mod crashes;
mod editor;
mod exchange;
mod format;
mod fuzz;
mod gates;
mod groundwork;
mod import;
mod ledgers;
mod limits;
mod mcp;
mod models;
mod own_git;
mod planted;
mod promises;
mod properties;
mod providers;
mod publishing;
mod races;
mod reference;
mod repair;
mod restructure;
mod review;
mod reviewer;
mod rolling;
mod scale;
mod screens;
mod search;
mod sheets;
mod spending;
mod store;
mod strangers;
mod terminal;
mod tuning;
mod workstation;
