//! Each tool of a server that is already running.

use serde_json::{Value, json};

use crate::book::Book;
use crate::support::mcp::Client;
use crate::support::prose::card;
use crate::table::{Table, timed};

pub fn measure(book: &mut Book, table: &mut Table<'_>) {
    book.run("check --all");
    table.time("Starting, and a first `status`", |_| timed(|| _ = Client::of(book).call("status", json!({})).unwrap()));
    let (middle, next, mut client) = (book.chapters / 2, book.chapters + 1, Client::of(book));
    let mut time = |name: &str, arguments: Value| timed(|| _ = client.call(name, arguments).unwrap());
    for (name, arguments) in [
        ("status", json!({})),
        ("brief", json!({ "chapter": next })),
        ("check", json!({ "chapter": next, "text": book.draft(1) })),
        ("search", json!({ "query": book.queries()[1] })),
        ("ledger", json!({ "chapter": middle })),
        ("state", json!({})),
        ("cast", json!({})),
        ("world", json!({})),
        ("read", json!({ "chapter": middle })),
        ("export", json!({ "format": "md", "chapters": "1-10" })),
    ] {
        table.time(&format!("`{name}`"), |_| time(name, arguments.clone()));
    }
    let tip = book.git(&["rev-parse", "HEAD"]);
    table.time("`submit_card`", |run| {
        time("submit_card", json!({ "chapter": next + 1 + run, "text": card("Later", "") }))
    });
    table.time("`submit_draft`", |run| {
        let taken = time("submit_draft", json!({ "chapter": next, "text": book.draft(run) }));
        (taken, book.run(&format!("reject {next}")).exits(0)).0
    });
    table.time("`submit_ledger`", |run| {
        time(
            "submit_ledger",
            json!({ "chapter": middle, "ledger": { "summary": book.filler(run, 40), "tags": [], "facts": [] } }),
        )
    });
    table.time("`submit_entry`", |run| {
        time("submit_entry", json!({ "kind": "world", "name": format!("Reef{run}"), "text": "A reef." }))
    });
    table.time("`propose`", |run| time("propose", json!({ "chapter": middle, "text": book.draft(run) })));
    book.git(&["reset", "-q", "--hard", tip.trim()]);
}
