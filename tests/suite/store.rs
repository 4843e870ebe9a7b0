//! Who may write what.

use inkgate::plan::Actor;
use inkgate::store::{Act, Operation, Store};
use inkgate::story::{Author, Channel, ChapterId};

use crate::support::sandbox::Sandbox;

#[expect(clippy::disallowed_methods, reason = "these tests stand in for main.rs")]
pub fn author() -> Author {
    Author::claim(Channel::Script)
}

#[test]
fn the_store_refuses_and_records_writes_outside_an_agents_scope() {
    let book = Sandbox::with_demo("en");
    let (store, grant) = (Store::open(&book.book).unwrap(), author().grant_card_approval());
    let (writer, outliner) =
        (|number| Actor::Writer(ChapterId::numbered(number)), |number| Actor::Outliner(ChapterId::numbered(number)));
    let write = |actor, path: &str| {
        store.transact(actor, |transaction| {
            transaction.write(path.parse()?, "x");
            Ok((Operation::new(Act::Draft, []), ()))
        })
    };
    let tree = book.git(&["rev-parse", "HEAD^{tree}"]);
    let attempts = [
        (writer(6), "chapters/0006.md"),
        (writer(5), "drafts/0005.md"),
        (writer(6), "drafts/0008.md"),
        (writer(6), "cards/0006.md"),
        (writer(6), "book.toml"),
        (writer(7), "drafts/0007.md"),
        (writer(7), "review/exemptions/0007.toml"),
        (writer(6), "review/work/0007.toml"),
        (outliner(7), "cards/0007.md"),
        (outliner(8), "review/approvals/0008.toml"),
        (outliner(8), "outline.md"),
        (Actor::Grantee(&grant), "review/exemptions/0007.toml"),
        (Actor::Proposer, "review/proposals/P10.toml"),
    ];
    for (actor, path) in attempts {
        write(actor, path).expect_err(path);
        assert_eq!(book.git(&["log", "-1", "--format=%s"]).trim(), format!("refuse {path}"));
    }
    assert_eq!(book.git(&["rev-parse", "HEAD^{tree}"]), tree);
    write(writer(6), "drafts/0006.md").unwrap();
    write(outliner(8), "cards/0008.md").unwrap();
    book.assert_clean();
}
