//! What an export comes to and costs, and what its page costs. `cargo xtask bench export` runs it.
//!
//! Each argument picks a part: `size`, `textures`, `pipeline`, `memory`, `first-frame` or `page`.

mod loss;
mod page;
mod project;
mod textures;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use floptle_bundle::{Shard, Sharded};
use floptle_fs::{Blob, FileBlob, Files, FolderFiles};

/// As `docs/export.md` gives them.
const WEB_SETTINGS: &str =
    "[export]\nsound_quality = 0\nmax_picture_size = 1024\npicture_quality = 85\n";

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."))
}

fn samples() -> PathBuf {
    checkout().join(std::env::var_os("FLOPTLE_SAMPLES").unwrap_or("../shared/samples".into()))
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("export").join(name)
}

/// A row of the table. `is_met` is `None` for a figure that has no target.
fn row(measure: &str, figure: impl std::fmt::Display, target: &str, is_met: Option<bool>) {
    let verdict = is_met.map_or("", |is_met| if is_met { "met" } else { "MISSED" });
    println!("| {measure} | {figure} | {target} | {verdict} |");
}

fn main() -> Result<()> {
    let parts: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|own| own == part);
    println!("| Measure | Figure | Target | |\n| --- | --- | --- | --- |");
    if is_wanted("page") {
        page::own_cost()?;
        page::many_starts()?;
    }
    if !samples().is_dir() {
        println!("The rest is skipped, as {} is missing; set FLOPTLE_SAMPLES", samples().display());
        return Ok(());
    }
    if is_wanted("first-frame") {
        page::first_frame()?;
    }
    if is_wanted("size") {
        size(&project::derive()?)?;
    }
    if is_wanted("textures") {
        textures::memory_and_loss(&project::derive_pictures()?)?;
    }
    if is_wanted("pipeline") {
        pipeline(&project::derive()?)?;
    }
    if is_wanted("memory") {
        page::loading_everything(&project::derive()?)?;
    }
    Ok(())
}

/// Exports `project` to `out`. Gives the seconds that took, and its peak megabytes where the
/// system tells.
fn export(project: &Path, settings: &str, out: &Path) -> Result<(f64, f64)> {
    if !settings.is_empty() {
        fs::write(
            project.join("floptle.toml"),
            format!("id = 'bench'\nvec3 = 'fast'\n{settings}"),
        )?;
    }
    let mut tool = Command::new(env!("CARGO_BIN_EXE_floptle"));
    tool.arg("export").arg(project).args(["--target", "web", "--out"]).arg(out);
    fs::create_dir_all(scratch(""))?;
    let (began, log, mut peak) = (Instant::now(), scratch("export.log"), f64::NAN);
    let mut child = tool.stdout(Stdio::null()).stderr(fs::File::create(&log)?).spawn()?;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = line.and_then(|number| number.trim().parse().ok()).map_or(peak, |kb: f64| kb / 1e3);
        std::thread::sleep(Duration::from_millis(5));
    }
    ensure!(child.wait()?.success(), "the export failed:\n{}", fs::read_to_string(log)?);
    Ok((began.elapsed().as_secs_f64(), peak))
}

fn open_export(folder: &Path) -> Result<Sharded> {
    let record: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("floptle-export.json"))?)?;
    let (catalog, folder) =
        (folder.join(record["bundle"].as_str().unwrap_or_default()), folder.to_owned());
    let beside = move |shard: &Shard| {
        let blob =
            FileBlob::open(folder.join(shard.name.as_str())).map_err(std::io::Error::other)?;
        Ok(Box::new(blob) as Box<dyn Blob>)
    };
    Ok(Sharded::open("bench", FileBlob::open(catalog)?, beside)?)
}

fn megabytes_in(folder: &Path) -> Result<f64> {
    let files = FolderFiles::new(folder)?;
    files.list()?.iter().map(|path| Ok(files.open(path)?.size() as f64 / 1e6)).sum()
}

/// A scene that needs a model, a picture and a sound, with the rest in packs.
const OPENING: &str = "scene.spawn({ model = 'models/model-0.glb' })
    scene.spawn({ shape = 'box', material = { image = 'pictures/picture-0.png' } })
    audio.play('sound/track-0.ogg')";
const PACKS: &str = "[packs]
    opening = ['model-0.glb', 'picture-0.png', 'track-0.ogg']
    rest = ['*-{1,2,3,4,5,6,7,8,9}*']";

fn size(project: &Path) -> Result<()> {
    let (out, whole) = (scratch("site"), megabytes_in(project)?);
    let parts = ["sound", "pictures", "models"]
        .map(|part| megabytes_in(&project.join(part)).unwrap_or(0.0));
    row(
        "The project",
        format_args!("{whole:.0} MB: {parts:.0?} of sound, pictures and models"),
        "",
        None,
    );
    fs::write(project.join("main.luau"), OPENING)?;
    export(project, &format!("{WEB_SETTINGS}{PACKS}"), &out)?;
    let (size, shipped) = (megabytes_in(&out)?, open_export(&out)?);
    row(
        "Its export, with the web settings",
        format_args!("{size:.1} MB"),
        "55 MB or less",
        Some(size <= 55.0),
    );
    loss::report(project, &shipped)?;
    textures::download(&shipped)?;
    page::first_download(&out)
}

fn pipeline(project: &Path) -> Result<()> {
    // The player is built once for all games, and is no part of a cold export.
    let (out, small) = (scratch("site"), project::sixth_of(project)?);
    export(&project::with_main("bare", "")?, "", &out)?;
    let go_cold = || {
        drop(
            floptle_cli::toolchain::Cache::of_user()
                .map(|cache| fs::remove_dir_all(cache.folder().join("assets"))),
        )
    };
    go_cold();
    let (_, small_peak) = export(&small, WEB_SETTINGS, &out)?;

    go_cold();
    let (cold, peak) = export(project, WEB_SETTINGS, &out)?;
    fs::write(project.join("main.luau"), format!("print({cold})"))?;
    let (again, _) = export(project, "", &out)?;
    let figure = format!("{again:.2} s against {cold:.0} s: {:.0}× faster", cold / again);
    row(
        "Exporting again after one script changes",
        figure,
        "20× faster",
        Some(cold / again >= 20.0),
    );
    let figure = format!(
        "{peak:.0} MB, and {small_peak:.0} MB for a sixth of it with the same largest files"
    );
    row(
        "The export's peak memory",
        figure,
        "Not set by the project",
        Some(peak < small_peak * 1.5),
    );

    export(project, "[export]", &out)?;
    row(
        "Its export, with the default settings",
        format_args!("{:.1} MB", megabytes_in(&out)?),
        "",
        None,
    );
    loss::report(project, &open_export(&out)?)
}
