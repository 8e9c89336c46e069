//! Saves in a browser.

use serde_json::json;

use crate::support::{Desk, eventually};
use crate::visit::Visit;

const GAME: &str = "print('start', tostring(save.get('a')):sub(1, 99), save.get('b'))
    page.expose('set', function(pair) return { save.set(pair[1], pair[2]) } end)
    page.expose('clear', function() save.clear() end)
    local function setNoise(size)
        local noise = buffer.create(size)
        for at = 0, size - 4, 4 do buffer.writeu32(noise, at, math.random(2 ^ 31 - 1)) end
        return { save.set('a', buffer.tostring(noise)) }
    end
    page.expose('setNoise', setNoise)
    page.expose('setNoiseAndQuit', function(size) setNoise(size) app.quit() end)
    page.expose('setMany', function(count)
        for n = 1, count do assert(save.set(`k{n}`, n)) end
        return count
    end)
    page.expose('sizes', function()
        local sizes = { many = 0 }
        for _, key in { 'a', 'b', 'old' } do sizes[key] = save.get(key) and #save.get(key) end
        while save.get(`k{sizes.many + 1}`) == sizes.many + 1 do sizes.many += 1 end
        return sizes
    end)";

fn opening(visit: &mut Visit, path: &str) -> String {
    visit.open_at(&format!("{}{path}", visit.host.url));
    visit.logged("log").pop().unwrap()
}

#[test]
fn saves_follow_the_id_and_two_tabs_keep_each_others_keys() {
    let desk = Desk::with_game(GAME);
    let mut visit = Visit::new(&desk);
    desk.floptle("export game --target web --out site/moved").passes();
    desk.write("game/floptle.toml", "id = 'test'")
        .floptle("export game --target web --out site/other")
        .passes();

    visit.open("");
    let mut first = visit.another_tab();
    visit.open("");
    first.eval("floptle.call('set', ['a', 1])").unwrap();
    first.call("Page.close", json!({})).unwrap();
    visit.eval("floptle.call('set', ['b', 2])");
    assert_eq!(opening(&mut visit, "site/other/"), "start\tnil\tnil");
    visit.eval("floptle.call('set', ['a', 9]).then(() => floptle.call('clear'))");
    assert_eq!(opening(&mut visit, "site/moved/?v=2"), "start\t1\t2");
}

const FILL: &str = "for (let size = 1 << 22, n = 0; size >= 1; ) try { localStorage['filler' + n++] = 'x'.repeat(size) } catch { size >>= 1 }";

/// Makes a part of the browser's storage throw, as it does where the person has turned it off.
fn turn_off(visit: &mut Visit, part: &str) {
    visit.prepare(&format!("Object.defineProperty(window, '{part}', {{ get() {{ throw new DOMException('denied', 'SecurityError') }} }})"));
}

/// Waits until the database has a thousand keys, and for the writes that have begun by then.
fn await_database(visit: &mut Visit) {
    visit.until("new Promise((done) => { const open = indexedDB.open('floptle/test-1');
        open.onsuccess = () => open.result.transaction('values').objectStore('values').count().onsuccess =
            ({ target }) => (open.result.close(), done(target.result > 1000)) })");
}

#[test]
fn where_storage_is_full_or_refused_both_script_and_person_are_told() {
    let desk = Desk::with_game(GAME);
    let mut visit = Visit::new(&desk);
    turn_off(&mut visit, "indexedDB");
    visit.open("");
    visit.eval("floptle.call('set', ['a', 'early'])");
    visit.eval(FILL);
    assert_eq!(visit.eval("floptle.call('set', ['b', 'fits where the record was'])")[0], true);
    assert!(!visit.text("document.body.innerText").contains("not being saved"));
    let refusal = visit.eval("floptle.call('set', ['a', 'x'.repeat(9000)])");
    assert!(refusal[0] == false && refusal[1].as_str().unwrap().contains("Quota"), "{refusal}");
    assert!(visit.text("document.body.innerText").contains("not being saved"));
    assert_eq!(opening(&mut visit, "site/"), "start\tearly\tfits where the record was");

    turn_off(&mut visit, "localStorage");
    assert_eq!(opening(&mut visit, "site/"), "start\tnil\tnil");
    assert_eq!(visit.eval("floptle.call('set', ['a', 1])")[0], false);
    assert!(visit.text("document.body.innerText").contains("not being saved"));
    assert_eq!(visit.text("floptle.state"), "running");

    visit.another_tab();
    visit.call(
        "Storage.overrideQuotaForOrigin",
        json!({ "origin": visit.host.url, "quotaSize": 1e6 }),
    );
    visit.open("");
    let mut answers = (0..50).map(|_| visit.eval("floptle.call('setNoise', 6e6)"));
    assert!(answers.any(|answer| answer[0] == false));
    assert!(visit.text("document.body.innerText").contains("not being saved"));
    assert_eq!(opening(&mut visit, "site/"), "start\tearly\tfits where the record was");
}

#[test]
fn a_frame_whose_storage_will_be_erased_says_so() {
    let desk = Desk::with_game("print(save.set('a', 1))");
    let mut visit = Visit::new(&desk);
    desk.write("outer.html", "<iframe credentialless src='site/'></iframe>");
    visit.open_other("outer.html");
    assert!(visit.printed_after("false\t").contains("erases an embedded game's storage"));
}

#[test]
fn saves_outlive_a_neighbour_s_clearing_and_outgrow_local_storage() {
    let desk = Desk::with_game(GAME);
    let mut visit = Visit::new(desk.write("neighbour.html", ""));
    visit.prepare("StorageManager.prototype.persist = async () => (window.asked = true)");
    let first_release = include_bytes!("../../../floptle-player/tests/player/version-1.save");
    visit.open_other("neighbour.html");
    visit.eval(&format!(
        "localStorage['floptle/test-1/save-old'] = String.fromCharCode(...{first_release:?});
         localStorage['floptle/test-1/sign-in'] = 'a refresh token'"
    ));
    visit.open("");
    assert!(!visit.text("JSON.stringify(localStorage)").contains("refresh token"));
    assert_eq!(visit.eval("floptle.call('setMany', 1000)"), 1000);
    assert_eq!(visit.eval("window.asked"), true);
    visit.eval("floptle.call('set', ['a', 'small']).then(() => floptle.call('set', ['b', 2]))");
    assert_eq!(visit.eval("floptle.call('setNoise', 6e6)")[0], true);
    visit.eval("floptle.call('set', ['b'])");
    await_database(&mut visit);

    let expected = json!({ "a": 6_000_000, "many": 1000, "old": 3 });
    for neighbour in ["localStorage.clear()", "0", FILL, "localStorage.clear()"] {
        visit.open_other("neighbour.html");
        visit.eval(neighbour);
        visit.open("");
        assert_eq!(visit.eval("floptle.call('sizes')"), expected, "{neighbour}");
    }
    visit.open_other("neighbour.html");
    visit.eval("new Promise((done) => indexedDB.deleteDatabase('floptle/test-1').onsuccess = () => done())");
    visit.open("");
    assert_eq!(visit.eval("floptle.call('sizes')"), json!({ "many": 1000, "old": 3 }));

    visit.eval("floptle.call('setNoiseAndQuit', 7e6)");
    visit.until("floptle.state == 'quit'");
    visit.open("");
    assert_eq!(visit.eval("floptle.call('sizes')")["a"], 7_000_000);
}

#[test]
fn the_last_write_wins_between_tabs_and_when_the_database_misses_one() {
    let desk = Desk::with_game(GAME);
    let mut visit = Visit::new(&desk);
    visit.open("");
    visit.eval("floptle.call('set', ['a', 'A']).then(() => floptle.call('set', ['b', 'B']))");
    let mut first = visit.another_tab();
    visit.open("");
    visit.eval("floptle.call('set', ['a', 'other'])");
    first.eval("floptle.call('set', ['a', 'A'])").unwrap();
    assert_eq!(opening(&mut visit, "site/"), "start\tA\tB");

    // As when a tab is closed before its transaction ends.
    visit.eval("IDBTransaction.prototype.commit = IDBTransaction.prototype.abort, 0");
    visit.eval("floptle.call('set', ['a', 'later']).then(() => floptle.call('set', ['b']))");
    assert_eq!(opening(&mut visit, "site/"), "start\tlater\tnil");
    visit.eval("localStorage.clear()");
    assert_eq!(opening(&mut visit, "site/"), "start\tlater\tnil");
}

#[test]
fn a_link_opens_only_a_scene_and_gives_it_throwaway_saves() {
    let desk = Desk::with_game(GAME);
    desk.write("game/scenes/cheat.luau", "save.clear() print(save.set('b', 9), save.get('b'))");
    let mut visit = Visit::new(desk.write("game/wipe.luau", "print('wiped')"));
    visit.open("");
    visit.eval("floptle.call('set', ['a', 1])");
    assert_eq!(opening(&mut visit, "site/?scene=cheat"), "true\t9");
    assert!(visit.logged("log").ends_with(&["start\tnil\tnil".into(), "true\t9".into()]));
    assert_eq!(visit.open("?scene=wipe"), "failed");
    assert!(visit.text("floptle.error.message").contains("no scene `wipe`"));
    assert_eq!(opening(&mut visit, "site/"), "start\t1\tnil");
}

#[test]
fn a_save_file_is_downloaded_and_taken_back_and_the_desktop_replays_that() {
    let desk = Desk::with_game(&format!(
        "{GAME} function update()
            if input.pressed('KeyE') then save.export(function(...) print('exported', ...) end) end
            if input.pressed('KeyI') then save.import(function(...) print('imported', save.get('a'), save.get('b'), ...) end) end
        end"
    ));
    let mut visit = Visit::new(&desk);
    visit.prepare("HTMLInputElement.prototype.click = function () { window.wasAllowed = navigator.userActivation.isActive }");
    visit.open("?record");
    visit.call(
        "Page.setDownloadBehavior",
        json!({ "behavior": "allow", "downloadPath": desk.path("got") }),
    );
    visit.eval("floptle.call('set', ['a', 'kept'])");
    visit.press("KeyE");
    visit.wait_for_print("exported\ttrue\tnil");
    let file = desk.path("got/test-1-save.json");
    eventually("the download", || file.exists().then_some(()));

    visit.eval("floptle.call('set', ['a', 1]).then(() => floptle.call('set', ['b', 2]))");
    visit.press("KeyI");
    visit.until("window.wasAllowed");
    let input = visit.call(
        "Runtime.evaluate",
        json!({ "expression": "document.querySelector('input[type=file]')" }),
    );
    visit.call(
        "DOM.setFileInputFiles",
        json!({ "objectId": input["result"]["objectId"], "files": [file] }),
    );
    visit.wait_for_print("imported\tkept\tnil\ttrue\tnil");
    desk.write("replay", visit.text("floptle.recording()"));
    assert_eq!(opening(&mut visit, "site/"), "start\tkept\tnil");
    let replayed = desk.floptle("run game --headless --replay replay").passes().out;
    assert!(replayed.ends_with("imported\tkept\tnil\ttrue\tnil\n"), "{replayed}");
}
