pub fn run(_: &std::path::Path, _: crate::story::Author) -> crate::message::Result<()> { Ok(()) }
