//! Libraries, as their package managers lay them out.

use floptle_fs::Files;

use crate::support::{BOX, Desk};
use crate::visit::Visit;

const WALLY: &str = "game/Packages/_Index";
const PESDE: &str = "game/luau_packages/.pesde/ann+greet/1.0.0/greet";

#[test]
fn packages_from_wally_and_pesde_play_check_and_ship() {
    let desk = Desk::with_game(&format!(
        "{BOX}
        local Stack, greet = require('@Packages/Stack'), require('./luau_packages/greet')
        local old = require('@lib/old')
        function start()
            task.wait(0.1)
            print(Stack.describe(), greet(), old, json.encode({{ 1 }}), random.new(1):integer(1e6), os.date('!%Y'))
            print({{ 1, nested = {{ a = vec3(1, 2, 3) }} }})
        end"
    ));
    for (file, text) in [
        ("game/.gitignore", "Packages\nluau_packages\n"),
        ("game/.luaurc", "{ // By hand\r\n\"aliases\": { \"packages\": \"Packages\", \"lib\": \"./lib\", } }"),
        ("game/lib/old.lua", "return 'lua'"),
        ("game/Packages/Stack.lua", "return require(script.Parent._Index['ann_stack@1.0.0']['stack'])"),
        (&format!("{WALLY}/ann_stack@1.0.0/List.lua"), "return require(script.Parent.Parent['ann_list@2.0.0']['list'])"),
        (&format!("{WALLY}/ann_stack@1.0.0/stack/default.project.json"), r#"{ "name": "stack", "tree": { "$path": "src" } }"#),
        (
            &format!("{WALLY}/ann_stack@1.0.0/stack/src/init.lua"),
            "local List, name = require(script.Parent.List), require(script:WaitForChild('name'))
            return { describe = function() return name .. List end, unused = function() return game:GetService('X') end }",
        ),
        (&format!("{WALLY}/ann_stack@1.0.0/stack/src/name.lua"), "return script.Parent.Name"),
        (&format!("{WALLY}/ann_stack@1.0.0/stack/src/init.spec.lua"), "return function() describe() end"),
        (&format!("{WALLY}/ann_stack@1.0.0/stack/docs/logo.png"), "no picture"),
        (&format!("{WALLY}/ann_list@2.0.0/list/init.luau"), "return require('@self/word')"),
        (&format!("{WALLY}/ann_list@2.0.0/list/word.luau"), "return ' of lists'"),
        ("game/luau_packages/greet.luau", "local module = require('./.pesde/ann+greet/1.0.0/greet/src')\nreturn module"),
        (&format!("{PESDE}/src/init.luau"), "return function() return 'hello' end"),
        (&format!("{PESDE}/pesde.toml"), "name = 'ann/greet'"),
    ] {
        desk.write(file, text);
    }
    desk.floptle("check game").passes();
    let native = desk.floptle("run game --headless --ticks 30").passes().out;
    assert!(
        native.starts_with("stack of lists\thello\tlua\t[1]\t") && native.contains("nested = {"),
        "{native}"
    );

    let mut visit = Visit::new(&desk);
    let shipped = desk.shipped().list().unwrap();
    assert!(
        shipped.iter().all(|it| !["spec", "logo", "pesde.toml"]
            .iter()
            .any(|word| it.as_str().contains(word))),
        "{shipped:?}"
    );
    assert_eq!(visit.open("?still=30"), "still");
    assert_eq!(
        (visit.logged("log").join("\n") + "\n", visit.logged("error")),
        (native, Vec::new())
    );

    desk.write("game/main.luau", "require('@other/x')");
    desk.floptle("run game --headless").fails(&["main.luau:1", "no .luaurc defines"]);
}
