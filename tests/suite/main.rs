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
mod editor;
mod exchange;
mod gates;
mod groundwork;
mod import;
mod ledgers;
mod mcp;
mod models;
mod planted;
mod properties;
mod providers;
mod publishing;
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
mod terminal;
mod tuning;
mod workstation;
