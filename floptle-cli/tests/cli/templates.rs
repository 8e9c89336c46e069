//! The games that `floptle new` writes.

use std::fs;

use crate::support::{Desk, checkout};

#[test]
fn each_template_passes_check_and_plays() {
    for entry in fs::read_dir(checkout().join("floptle-cli/templates")).unwrap() {
        let (desk, name) = (Desk::new(), entry.unwrap().file_name());
        desk.floptle(&format!("new my-game --template {}", name.display())).passes();
        let manifest = fs::read_to_string(desk.path("my-game/floptle.toml")).unwrap();
        assert!(manifest.contains("title = \"My Game\"\n"), "{manifest}");
        desk.floptle("check my-game").passes();
        desk.floptle("run my-game --headless --ticks 10").passes();
    }
}

#[test]
fn an_unknown_template_names_the_nearest_and_writes_nothing() {
    let desk = Desk::new();
    let ran = desk.floptle("new game --template coin");
    assert_eq!(ran.status, Some(2));
    assert!(ran.err.contains("a similar value exists: 'coins'"), "{}", ran.err);
    assert!(!desk.path("game").exists());
}
