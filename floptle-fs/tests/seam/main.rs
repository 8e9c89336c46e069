//! One suite over every implementation, then what is particular to the disk and to threads.
#![cfg(test)]
#![cfg(not(target_family = "wasm"))]

mod folder;
mod journal;
mod path;

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use floptle_fs::conformance::*;
use floptle_fs::*;

fn rest() {
    sleep(Duration::from_micros(500));
}

#[test]
fn memory_files() {
    check_files(|contents| {
        let add = |files: MemoryFiles, &(path, bytes)| files.with_file(path, bytes);
        contents.iter().try_fold(MemoryFiles::new(), add).unwrap()
    });
}

#[test]
fn blobs() {
    check_blob(|bytes| bytes);
    check_blob(|bytes| &*bytes.leak());
    let file = tempfile::NamedTempFile::new().unwrap();
    check_blob(|bytes| {
        std::fs::write(&file, bytes).unwrap();
        FileBlob::open(&file).unwrap()
    });
}

#[test]
fn stores() {
    check_store(&mut MemoryStore::default());
    let folder = tempfile::tempdir().unwrap();
    check_store(&mut DiskStore::new(folder.path().join("saves/game")));
    check_store(&mut JournaledStore::new(folder.path().join("saves/other")).unwrap());
    assert!(matches!("".parse::<StoreKey>(), Err(Error::BadKey { length: 0 })));
    assert!(matches!("k".repeat(81).parse::<StoreKey>(), Err(Error::BadKey { length: 81 })));
}

#[test]
fn a_reader_of_the_disk_store_never_sees_half_a_write() {
    let folder = tempfile::tempdir().unwrap();
    let (mut writer, reader) = (DiskStore::new(folder.path()), DiskStore::new(folder.path()));
    let key: StoreKey = "slot".parse().unwrap();
    writer.set(&key, &[0; 200_000]).unwrap();
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let written = (1..30).try_for_each(|round| writer.set(&key, &[round; 200_000]));
            done.store(true, Ordering::Relaxed);
            written.unwrap();
        });
        while !done.load(Ordering::Relaxed) {
            let value = reader.get(&key).unwrap().unwrap();
            assert!(value == [value[0]; 200_000]);
            assert_eq!(reader.keys().unwrap(), std::slice::from_ref(&key));
        }
    });
}

#[test]
fn clocks() {
    check_clock(&SystemClock::new(), sleep);
    check_clock(&InstantClock::new(), sleep);
    let manual = ManualClock::default();
    check_clock(&manual.clone(), |by| manual.advance(by));
    assert_eq!(manual.now(), Duration::from_millis(5));
}

#[test]
fn spawns() {
    check_spawn(&mut Steps::default(), || ());
    check_spawn(&mut Threads::new().unwrap(), rest);
}

#[test]
fn steps_stop_when_the_frame_has_no_more_time() {
    let mut steps = Steps::default();
    let mut taken = 0.0;
    let mut task = Task::<()>::start(&mut steps, move || {
        taken += 0.125;
        Step::Progress(taken)
    });
    let mut answers = [true, true, false].into_iter();
    steps.lend_time(&mut || answers.next().unwrap());
    assert_eq!(task.poll(), Status::Running(0.375));
    drop(steps);
    assert_eq!(task.poll(), Status::Lost);
}

#[test]
fn a_job_that_panics_is_lost_and_later_ones_run() {
    fn ending<T: Send + 'static>(mut task: Task<T>) -> Status<T> {
        let mut polls = std::iter::repeat_with(|| (rest(), task.poll()).1).take(100_000);
        polls.find(|status| !matches!(status, Status::Running(_))).unwrap()
    }
    let mut threads = Threads::new().unwrap();
    for _ in 0..9 {
        let doomed = Task::start(&mut threads, || -> Step<()> { panic!("on purpose") });
        assert_eq!(ending(doomed), Status::Lost);
    }
    assert_eq!(ending(Task::start(&mut threads, || Step::Done(7))), Status::Done(7));
}
