use std::fs;
use std::process::Command;

use wasm_encoder::{CustomSection, Section};

use super::*;
use crate::toolchain::process::run;
use crate::toolchain::{Cache, TARGET, Toolchain};

fn sample() -> WebModule {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "[package]\nname = 'sample'\nedition = '2024'\n\
        [lib]\npath = 'sample.rs'\ncrate-type = ['cdylib']\n[profile.release]\nlto = true";
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.path().join("sample.rs"), include_str!("sample.rs")).unwrap();
    let mut cargo = Toolchain::set_up(&Cache::of_user().unwrap()).unwrap().cargo("rustc").unwrap();
    cargo.args(["--release", "--target-dir", "out", "--", "-Clink-arg=--emit-relocs"]);
    run(cargo.current_dir(&folder)).unwrap();

    let linked = folder.path().join(format!("out/{TARGET}/release/sample.wasm"));
    let mut wasm = fs::read(linked).unwrap();
    let map = PartMap::of_linked(&mut wasm).unwrap().to_bytes().unwrap();
    CustomSection { name: SECTION.into(), data: map.into() }.append_to(&mut wasm);
    WebModule { wasm, glue: String::new() }
}

fn answers(wasm: &[u8]) -> Vec<u32> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, wasm).unwrap();
    let script = "const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
        JSON.stringify([0, 1, 2].map(new WebAssembly.Instance(module).exports.answer))";
    let printed = run(Command::new("node").args(["--print", script]).arg(file.path()));
    serde_json::from_str(&printed.unwrap()).unwrap()
}

#[test]
fn each_choice_of_parts_runs_and_holds_only_what_they_reach() {
    let (whole, sum) = (sample(), |text: &str| text.bytes().map(u32::from).sum::<u32>());
    for bits in 0..8 {
        let [outer, inner, other] = [1, 2, 4].map(|bit| bits & bit > 0);
        let wanted = [("outer", outer), ("inner", inner), ("other", other)];
        let wasm = whole.with_parts(&wanted).unwrap().ordered().unwrap().wasm;

        let of_inner = u32::from(inner) * sum("words of the inner part");
        let of_outer = of_inner + sum("words of the outer part, and of the core") + sum("and more");
        let of_other = 3000 + sum("words of two parts") + sum("words of the other part");
        let expected =
            [sum("of the core"), u32::from(outer) * of_outer, u32::from(other) * of_other];
        assert_eq!(answers(&wasm), expected, "{wanted:?}");

        let has = |words: &str| String::from_utf8_lossy(&wasm).contains(words);
        let found = ["the outer part", "the inner part", "the other part", "two parts"].map(has);
        assert_eq!(found, [outer, outer && inner, other, outer || other], "{wanted:?}");
    }

    let error = |wanted: &[_]| whole.with_parts(wanted).unwrap_err().to_string();
    assert!(error(&[("outer", true), ("inner", true)]).contains("part `other`"));
    let misspelt = [("outer", true), ("inner", true), ("other", true), ("otter", false)];
    assert!(error(&misspelt).contains("no part `otter`"));
}

#[test]
fn the_glue_loses_only_its_unused_imports() {
    let glue =
        "const all = {\n  _1: function() {\nreturn {\nname: 1,\n};\n},\n_10: f,\n_2: g,\n};\n";
    let all = ["_1", "_10", "_2"].into();
    let kept = glue::without(glue, &all, &["_1", "_2"].into());
    assert_eq!(kept, "const all = {\n_10: f,\n_2: g,\n};\n");
}
