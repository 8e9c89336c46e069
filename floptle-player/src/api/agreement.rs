//! Holds the real API and its type definitions to one list of names.

#[path = "definitions.rs"]
mod definitions;

use std::collections::BTreeSet;

use super::*;

/// As `Node.pos` or `scene.spawn`.
fn real_names() -> BTreeSet<String> {
    fn of_class<O: floptle_luau::Object>(class: Class<O>) -> Vec<String> {
        class.names().map(|name| format!("{}.{name}", O::CLASS)).collect()
    }
    let classes = [
        of_class(node::class(&Default::default())),
        of_class(camera::class()),
        of_class(physics::joints::class()),
        of_class(audio::sound_class()),
        of_class(buses::class()),
        of_class(timers::time_class()),
        of_class(timers::timer_class()),
    ];
    let functions = libraries().map(|library| library.names().collect::<Vec<_>>());
    classes.into_iter().chain(functions).chain(written_in_luau()).flatten().collect()
}

fn written_in_luau() -> Vec<Vec<String>> {
    let files = floptle_fs::MemoryFiles::new().with_file("main.luau", "").unwrap();
    let game = crate::Game::of_script(std::sync::Arc::new(files), "main.luau".parse().unwrap());
    let world = World::with_only(crate::assets::Assets::new(&game.unwrap(), Default::default()));
    let mut host = Host::new(world, Default::default()).unwrap();
    install(&mut host, Vec::new()).unwrap();
    let names = |library| {
        let table: Table = host.lua().globals().get(library).unwrap();
        let names = table.pairs::<String, floptle_luau::mlua::Function>();
        names.map(|pair| format!("{library}.{}", pair.unwrap().0)).collect()
    };
    ["random", "signal", "task"].map(names).into()
}

#[test]
fn the_definitions_declare_exactly_the_real_names() {
    let mut declared = definitions::declared_names(TYPE_DEFINITIONS);
    let is_online = |name: &str| ONLINE_GLOBALS.contains(&name.split('.').next().unwrap());
    declared.retain(|name| cfg!(feature = "net") || !is_online(name));
    assert_eq!(declared.symmetric_difference(&real_names()).collect::<Vec<_>>(), [""; 0]);
}
