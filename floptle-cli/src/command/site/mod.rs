use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use floptle_player::{Options, Platform, Runtime, Transcript, desktop};
use floptle_render::{PictureLoss, PictureRole, compress_picture};
use floptle_web::escape;
use indicatif::DecimalBytes;
use serde_json::json;

use super::Verdict;
use super::export::icons::{icons, page_picture, with_extension};
use super::export::web::{self, PlayerFolder};
use super::export::{Destination, Owner, Record, Shipment, Target, web_player};
use super::project::Project;
use crate::content_hash::ContentHash;
use crate::toolchain::{Cache, WebBuild};

const POSTER_SIZE: [u32; 2] = [640, 360];
const POSTER_TICKS: u64 = 90;

/// Write several games as one site, with a gallery and one player that they share
#[derive(clap::Args)]
#[command(after_help = "Example:
  floptle site first-game second-game --out arcade")]
pub(super) struct Site {
    /// The projects' folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// A new or empty folder, or an earlier export of any of these games to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The gallery's heading
    #[arg(long, default_value = "Games")]
    title: String,
}

impl Site {
    pub(super) fn run(self) -> Result<Verdict> {
        let mut games =
            self.paths.iter().map(|path| Shipment::open(path)).collect::<Result<Vec<_>>>()?;
        let mut folders = BTreeMap::new();
        for (game, path) in games.iter().zip(&self.paths) {
            if let Some(other) = folders.insert(folder_of(game), path) {
                bail!(
                    "{} and {} have the same id; give one another",
                    other.display(),
                    path.display()
                );
            }
        }
        let owner = Owner::Site(games.iter().map(|game| &game.id[..]).collect());
        let (cache, mut destination) = (Cache::of_user()?, Destination::claim(&self.out, owner)?);
        for (game, path) in games.iter_mut().zip(&self.paths) {
            game.prepare(&cache).with_context(|| format!("in {}", path.display()))?;
        }
        let player = web_player(&cache, &games.iter().collect::<Vec<_>>(), None)?;
        let shared = PlayerFolder::write(&player, &mut destination)?;

        let (mut list, mut cards) = (Vec::new(), String::new());
        for game in &games {
            let (folder, title) = (folder_of(game), &game.project.game.manifest.title);
            let bundle = web::write_folder(game, &shared, Some(&folder), &mut destination)?;
            // So that `floptle run` takes the folder for an export.
            let (bundle, games) = (Some(bundle.parse()?), Some([game.id.clone()].into()));
            let record = Record { bundle, games, files: BTreeMap::new() };
            destination
                .write(&format!("{folder}/{}", Record::FILE), record.to_json().as_bytes())?;
            let (picture, extension) = poster(&game.project)?;
            let poster = format!("{folder}/poster-{}.{extension}", ContentHash::of(&picture));
            destination.write(&poster, &picture)?;
            cards += &format!(
                "<a href=\"{folder}/index.html\"><img alt=\"\" src=\"{poster}\">{}</a>\n",
                escape(title)
            );
            list.push(json!({ "id": game.id, "title": title, "url": format!("{folder}/index.html"), "poster": poster }));
        }
        let icon = list[0]["poster"].as_str().unwrap_or_default();
        let gallery = format!(
            include_str!("gallery.html"),
            title = escape(&self.title),
            icon = icon,
            cards = cards
        );
        destination.write(WebBuild::NOTICES_FILE, player.notices.as_bytes())?;
        destination.write(
            "games.json",
            format!("{:#}\n", json!({ "version": 1, "games": list })).as_bytes(),
        )?;
        destination.write("gallery.css", include_bytes!("gallery.css"))?;
        destination.write("index.html", gallery.as_bytes())?;
        let size = DecimalBytes(destination.size()?);
        destination.commit(None)?;

        for game in &games {
            eprintln!("{}", game.project.game.manifest.title);
            game.report(Target::Web)?;
        }
        eprintln!(
            "Exported {} games to {}: {size}, the player included.",
            games.len(),
            self.out.display()
        );
        Ok(Verdict::Sound)
    }
}

/// An id may start or end with a dot, and a folder may not.
fn folder_of(game: &Shipment) -> String {
    game.id.replace('.', "-")
}

/// The project's own, or else a picture of its opening, or else its icon.
fn poster(project: &Project) -> Result<(Vec<u8>, &'static str)> {
    if let Some(file) = &project.settings.page.poster {
        return page_picture(project, file, POSTER_SIZE[0] * 2);
    }
    let opening = || {
        let mut options = Options::lockstep(POSTER_TICKS);
        options.size = POSTER_SIZE;
        let mut runtime =
            Runtime::new(project.game.clone(), Platform::new(Transcript::default()), options)?;
        desktop::play_headless(&mut runtime, |_| ())?;
        let png = desktop::screenshot(&mut runtime, POSTER_SIZE)?.to_png();
        anyhow::Ok(compress_picture(
            &png,
            PictureRole::Color,
            PictureLoss { max_side: None, jpeg_quality: Some(88) },
        )?)
    };
    let picture = opening().or_else(|error| {
        eprintln!(
            "warning: {} gets its icon for a poster, since it cannot be drawn: {error}",
            project.game.manifest.title
        );
        icons(project, [POSTER_SIZE[1]]).map(|mut icons| icons.remove(0).0)
    })?;
    Ok(with_extension(picture))
}
