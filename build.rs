//! Cargo can't see which files `include_dir!` reads, so it is told here.

fn main() {
    for folder in ["assets", "keymaps", "themes"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
