//! The check of names.
#![cfg(test)]

use floptle_luau::{Rules, check_script};

const DEFINITIONS: &str = "
    declare extern type Node with
        pos: vector
        parent: Node?
        function find(self, name: string): Node?
        function children(self): { Node }
        function after(self, seconds: number, callback: (Node) -> ()): ()
    end
    export type Look = { color: string?, light: ({ range: number? } | boolean)? }
    declare scene: { spawn: (options: Look & { params: any }) -> Node }";

/// A line that ends in `--! TEXT` must be blamed with that text, and no other may be.
#[track_caller]
fn check(source: &str) {
    let callbacks = vec!["update".into(), "onTouch".into()];
    let hints = &[("workspace", "use `scene`")];
    let mut rules = Rules { callbacks, subject: "Node".into(), hints, ..Rules::default() };
    rules.definitions.add(DEFINITIONS);
    let found = check_script("a.luau", source.as_bytes(), &rules).mistakes;
    let wanted = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("--! ")?.1)));
    let wanted: Vec<(u32, &str)> = wanted.collect();
    let is_as_wanted = found
        .iter()
        .zip(&wanted)
        .all(|(it, (line, words))| it.line == *line && it.message.contains(words));
    assert!(is_as_wanted && found.len() == wanted.len(), "{found:#?}");
}

#[test]
fn each_kind_of_wrong_name_is_found_at_its_line() {
    check(
        "local box = scene.spawn({ colour = 'red' }) --! did you mean `color`
        scene.spawn({ light = { rang = 1 } }) --! did you mean `range`
        scene.spwan({}) --! did you mean `spawn`
        print(math.flor(1)) --! did you mean `floor`
        print(box.parent.poss) --! did you mean `pos`
        local speed = 1
        print(sped) --! did you mean `speed`
        workspace.Gravity = 1 --! use `scene`
        function update(node)
            for _, child in node:children() do
                child:fnd('x') --! has no method `fnd`
            end
            node:after(1, function(it) it.poz = 1 end) --! `poz`
        end
        function ontouch() end --! did you mean `onTouch`",
    );
}

#[test]
fn what_may_be_right_raises_no_alarm() {
    check(
        "type Pair<T> = { first: T, second: T }
        local thing: any = scene.spawn({ params = { anything = 1 }, light = true })
        thing = { other = 1 }
        print(thing.other, later, `{thing.other}`, if thing then 1 else 2)
        later = 1
        local function scene2(scene) return scene.whatever end
        if jit then print(jit.version) end
        local unpack = table.unpack or unpack
        repeat local done = true until done
        for index, value in { 1 } do print(index, value) end
        for index = 1, 2 do continue end
        local Class = {}
        function Class:method<T>(...: T) return self, ... end
        function Class.Update() end
        print(scene2, unpack, (Class :: any).method, _G.x, _VERSION)",
    );
}

#[test]
fn a_module_may_have_a_part_for_another_engine() {
    check(
        "type function Wrapped(t) return types.optional(t) end
        return function(value)
            debug.profilebegin('x')
            print(UDim.new(), workspace.Gravity, script.Parent)
            print(valeu) --! did you mean `value`
        end",
    );
}

#[test]
fn a_script_nested_without_end_is_no_crash() {
    check(&format!("local a = {}1{}", "(".repeat(900), ")".repeat(900)));
    check(&format!("print(math{})", ".abs".repeat(50_000)));
}
