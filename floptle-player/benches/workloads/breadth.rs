//! Each call on nodes, in a scene of a usual size and in one ten times that.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::MemoryFiles;
use floptle_player::Transcript;
use floptle_player::sim::{Schema, Setter};

use crate::workloads::{BestLaps, open};

const SIZES: [usize; 2] = [1000, 10_000];

/// What is done to each `node`, which is number `i`. The components' calls are added to these.
const CALLS: [&str; 23] = [
    "scene.spawn({ shape = 'box' })",
    "scene.spawn({ script = 'empty.luau' })",
    "scene.find(`n{i}`)",
    "scene.tagged('rare')",
    "node:destroy()",
    "node:clone()",
    "scene.spawn({ script = 'empty.luau' }):clone()",
    "node:children()",
    "node:addTag('seen')",
    "node:send('hear', i)",
    "node:lookAt(vec3(0, 9, 0))",
    "node:setAttribute('price', i)",
    "node:getAttributes()",
    "node:after(9, print)",
    "node:task(wait)",
    "node:tween(9, { pos = vec3(0, 9, 0) })",
    "node.parent = nodes[1 + i % 10]:children()[1]",
    "node.pos += vec3(0, 1, 0)",
    "node.color = '#f80'",
    "local _ = node.worldPos",
    "physics.raycast(node.pos + vec3(0, 5, 0), vec3(0, -1, 0))",
    "graphics.line(node.pos, vec3(0, 0, 0))",
    "camera:project(node.pos)",
];

/// Each call, with what each node needs beforehand.
fn calls() -> Vec<(String, String)> {
    let needs = |call: &str| {
        if call.starts_with("physics") { "node:setBody({ kind = 'static' })" } else { "" }
    };
    let mut calls = CALLS.map(|call| (call.into(), needs(call).into())).to_vec();
    for (_, component) in Schema::default().components() {
        let (name, title) = (component.name, component.title());
        let value = match name {
            "mesh" => "triangle",
            "hidden" => "{}",
            "outline" => "'#f80'",
            _ => "true",
        };
        let set = format!("node:set{title}({value})");
        let movable =
            component.fields.iter().find(|field| field.kind == floptle_player::sim::Kind::Number);
        let tween = movable.filter(|_| component.setter == Setter::Merge).map(|field| {
            let target = format!("{{ {} = {} }}", field.name, field.range.start().max(1.0));
            (
                format!("node:tween(9, {{ {name} = {target} }})"),
                format!("node:set{title}({target})"),
            )
        });
        calls.extend([(set.clone(), String::new()), (format!("node:get{title}()"), set)]);
        calls.extend(tween);
    }
    calls
}

/// The microseconds that `call` adds to its tick and to the next one's drawing, for each node.
fn measure(call: &str, before: &str, count: usize) -> f64 {
    let main = format!(
        "local nodes, triangle = {{}}, {{ positions = {{ vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0) }} }}
         for i = 1, {count} do
            local node = scene.spawn({{ name = `n{{i}}`, shape = 'box', pos = vec3(i % 100 * 2, 0, i // 100 * 2) }})
            if i <= 10 then scene.spawn({{ parent = node, tags = {{ 'rare' }} }}) end
            nodes[i] = node
            {before}
         end
         function update()
            if time.ticks == 3 then
                for i = 11, {count} do local node = nodes[i]; {call} end
            end
         end"
    );
    let files = [
        ("floptle.toml", "physics = true\nvec3 = 'fast'"),
        ("main.luau", &main),
        ("empty.luau", ""),
    ];
    let files = files
        .into_iter()
        .fold(MemoryFiles::new(), |all, (path, text)| all.with_file(path, text).unwrap());
    let (files, mut best) = (Arc::new(files), [BestLaps::default(), BestLaps::default()]);
    for _ in 0..3 {
        let transcript = Transcript::default();
        let mut runtime = open(files.clone(), &transcript);
        let mut frame = || {
            runtime.frame(Duration::ZERO, []).unwrap();
            runtime.stage([1280, 720]);
        };
        frame();
        best.iter_mut().for_each(|best| best.time(0, &mut frame));
        assert_eq!((transcript.faults(), runtime.ticks()), (vec![], 3), "{call}");
    }
    (best[1].total_ms() - best[0].total_ms()).max(0.0) * 1e3 / (count - 10) as f64
}

/// Tables of the slowest calls, and of those that grow most.
pub(crate) fn report() -> String {
    let measured = |(call, before): (String, String)| {
        (SIZES.map(|count| measure(&call, &before, count)), call)
    };
    let mut rows: Vec<_> = calls().into_iter().map(measured).collect();
    // A call of a few nanoseconds is lost in the noise of its tick.
    let growth = |[usual, large]: [f64; 2]| large / usual.max(0.1);
    let mut text = String::new();
    for (title, key) in
        [("Slowest", &(|it: [f64; 2]| it[0]) as &dyn Fn(_) -> f64), ("Steepest", &growth)]
    {
        rows.sort_by(|a, b| key(b.0).total_cmp(&key(a.0)));
        text += &format!(
            "\n| {title} of {} | µs among 1,000 nodes | Among 10,000 | Growth |\n| --- | --: | --: | --: |\n",
            rows.len()
        );
        for &(times @ [usual, large], ref call) in &rows[..8] {
            text += &format!("| `{call}` | {usual:.2} | {large:.2} | {:.1} |\n", growth(times));
        }
    }
    text
}
