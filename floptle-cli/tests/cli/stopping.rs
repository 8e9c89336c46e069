//! What a page says when it cannot go on, and what it gets over.

use serde_json::json;

use crate::host::Fault;
use crate::pipeline::write_wall;
use crate::support::{BOX, Desk, eventually, generated_art};
use crate::visit::{Visit, WATCH_GPU};

#[test]
fn a_page_says_why_it_cannot_start() {
    let desk = Desk::with_game("\nscene.spawn({ model = 'Gem.glb' })");
    desk.write("game/gem.glb", generated_art("gem.glb"));
    let mut visit = Visit::new(&desk);
    visit.fails("no-scene", &["main.luau:2", "Gem.glb", "there is gem.glb"]);

    desk.write("game/main.luau", "function start()\n error('no') end").export().passes();
    visit.fails("script-error", &["main.luau:2"]);

    desk.write("game/main.luau", "scene.spawn({ model = 'gem.glb' })").export().passes();
    visit.prepare("const { instantiate } = WebAssembly; WebAssembly.instantiate = (...all) => sessionStorage.full ? Promise.reject(new RangeError('Out of memory')) : instantiate(...all)");
    visit.eval("sessionStorage.full = 1");
    visit.fails("script-error", &["ran out of memory"]);
    visit.eval("sessionStorage.clear()");

    visit
        .prepare("GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('refused'))");
    visit.fails("device-failed", &[]);
    visit.prepare("GPU.prototype.requestAdapter = async () => null");
    visit.fails("no-adapter", &[]);
    visit.prepare("WebAssembly.validate = () => false");
    visit.fails("script-error", &["too old"]);
    visit.prepare("delete Navigator.prototype.gpu");
    visit.fails("no-webgpu", &["WebGPU"]);
}

#[test]
fn a_browser_that_knows_fewer_limits_than_wgpu_still_gives_a_device() {
    let desk = Desk::with_game("");
    let mut visit = Visit::new(&desk);
    visit.prepare(
        "const { requestDevice } = GPUAdapter.prototype, newer = 'maxStorageBuffersInVertexStage';
        delete GPUSupportedLimits.prototype[newer];
        GPUAdapter.prototype.requestDevice = function (asked) {
            window.limits = asked.requiredLimits;
            return newer in limits ? Promise.reject(new Error('unknown limit')) : requestDevice.call(this, asked);
        }",
    );
    assert_eq!((visit.open(""), visit.eval("limits.maxBindGroups")), ("running".into(), json!(4)));
}

#[test]
fn a_fault_in_the_engine_and_a_lack_of_memory_get_words() {
    let desk = Desk::with_game(
        "function update() if input.pressed('KeyM') then for _ = 1, 900000 do scene.spawn({}) end end end",
    );
    let mut visit = Visit::new(&desk);
    visit.prepare("if (location.search == '') GPUCanvasContext.prototype.configure = () => { throw new Error('no') }");
    visit.fails("device-failed", &["takes no picture"]);
    // wgpu panics at this.
    visit.prepare("if (location.search == '') GPUDevice.prototype.createTexture = () => { throw new Error('no') }");
    visit.fails("script-error", &["fault in its engine", "panicked"]);

    // The module is given a memory that cannot pass 64 MiB.
    let wasm = desk.find("site", ".wasm");
    let mut module = walrus::Module::from_file(desk.path(&wasm)).unwrap();
    module.memories.iter_mut().for_each(|memory| memory.maximum = Some(1024));
    let (page, old) = (
        std::fs::read_to_string(desk.path("site/index.html")).unwrap(),
        desk.path(&wasm).metadata().unwrap().len(),
    );
    let limited = module.emit_wasm();
    desk.write("site/index.html", page.replace(&old.to_string(), &limited.len().to_string()))
        .write(&wasm, limited);
    assert_eq!(visit.open("?small"), "running");
    visit.press("KeyM");
    visit.until(
        "floptle.state == 'failed' && document.body.innerText.includes('ran out of memory')",
    );
}

#[test]
fn a_lost_device_is_replaced_with_the_game_as_it_was_or_else_explained() {
    let desk = Desk::with_game(
        "scene.spawn({ model = 'wall.gltf' }) local n = 0 function update() if input.pressed('KeyN') then n += 1 print(n) end end",
    );
    write_wall(&desk, "game");
    let mut visit = Visit::new(&desk);
    visit.prepare(WATCH_GPU);
    assert_eq!(visit.open(""), "running");
    let before = visit.picture();
    visit.press("KeyN");
    visit.wait_for_print("1");
    visit.eval("devices[0].destroy()");
    visit.until("devices.length == 2");
    visit.press("KeyN");
    visit.wait_for_print("2");
    visit.tab.resize(300, 180).unwrap();
    visit.until("document.querySelector('canvas').width == 300");
    visit.tab.resize(320, 180).unwrap();
    eventually("the same picture", || (visit.picture() == before).then_some(()));
    assert_eq!(before.pixel(160, 90)[..3], [0, 200, 0]);

    visit.eval("window.refuses = true; devices[1].destroy()");
    assert_eq!(visit.until("floptle.error?.code"), "device-lost");
    assert!(visit.text("document.body.innerText").contains("Try again"));
}

#[test]
fn a_run_that_never_closed_leaves_its_last_lines() {
    let desk = Desk::with_game(
        "for n = 1, 500 do print('line', n) end app.setVsync(false) print(string.rep('x', 1e5))",
    );
    let mut visit = Visit::new(&desk);
    visit.open("");
    assert_eq!(
        (visit.open(""), visit.eval("floptleLastCrash()")),
        ("running".into(), json!(null)),
        "a reload is no crash"
    );
    let mut first = visit.another_tab();
    assert_eq!(
        (visit.open(""), visit.eval("floptleLastCrash()")),
        ("running".into(), json!(null)),
        "nor is a second tab"
    );
    assert!(visit.eval("JSON.stringify(localStorage).length").as_u64() < Some(60_000));
    visit.tab.go("about:blank").unwrap();

    first.call("Page.crash", json!({})).unwrap_err();
    visit.another_tab();
    visit.host.habits().faults.push((".wasm".into(), Fault::Hang));
    visit.open_other("site/");
    visit.until(
        "floptle.state == 'loading' && document.body.innerText.includes('did not close properly')",
    );
    let crash = visit.eval("floptleLastCrash()");
    let lines: Vec<_> = crash["lines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| format!("{} {}", line["level"], line["text"]))
        .collect();
    assert_eq!(lines.len(), 200);
    for kept in ["line\\t500", "\"warn\" ", "\"info\" \"memory: "] {
        assert!(lines.iter().any(|line| line.contains(kept)), "{kept} in {lines:#?}");
    }
    assert!(
        visit
            .text("document.querySelector('#crash').open = true; document.body.innerText")
            .contains("line\t500")
    );
    assert_eq!((visit.open(""), visit.eval("floptleLastCrash()")), ("running".into(), json!(null)));
}

#[test]
fn a_page_in_a_frame_tells_its_parent_of_a_fatal_error() {
    let desk = Desk::with_game(&format!("{BOX} error('private')"));
    let mut visit = Visit::new(&desk);
    let other_origin = crate::host::Host::start(desk.path("."));
    desk.write("outer.html", format!("<script>onmessage = (event) => window.told = event.data</script><iframe src='{}site/'></iframe>", other_origin.url));
    visit.open_other("outer.html");
    let heading = "The game stopped because of an error.";
    assert_eq!(
        visit.until("window.told"),
        json!({ "type": "floptle-error", "id": "test-1", "code": "script-error", "heading": heading })
    );
}
