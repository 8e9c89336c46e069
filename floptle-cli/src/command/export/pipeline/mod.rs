//! Turns a project's files into those that ship: in parallel, and once for each content.

mod encoding;
mod font;
mod loop_starts;
mod model;
mod sound;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use floptle_bundle::Compression;
use floptle_fs::GamePath;
use floptle_player::{FileKind, Manifest};
use floptle_render::{
    Picture, PictureDecoder, PictureRole, compress_picture, compress_texture, read_height_map,
    strip_metadata, verify_picture, with_preview,
};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) use self::encoding::Encoding;
use super::materials::MaterialNeeds;
use super::needs;
use crate::command::check::findings;
use crate::command::project::repertoire::Repertoire;
use crate::command::project::settings::Treatment;
use crate::command::project::{Project, converted};
use crate::command::stash::{Inputs, Output, Stash, Stashed};
use crate::toolchain::Cache;

const ROLES: [PictureRole; 3] = [PictureRole::Color, PictureRole::Data, PictureRole::Normals];

/// A lossy WebP, AVIF or KTX2 picture would be ten times as large as a PNG.
const QUALITY_OF_LOSSY_SOURCES: u8 = 92;

/// What one of the project's files became. Its first output takes its place.
pub(super) struct Made {
    pub(super) path: GamePath,
    pub(super) size_before: u64,
    pub(super) stashed: Stashed<Notes>,
    pub(super) was_cached: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notes {
    /// For a model: the files beside it that it shows, each with an index into [`ROLES`].
    pub(super) pictures: BTreeMap<String, usize>,
    /// For a model: the buffers that it has swallowed.
    pub(super) buffers: Vec<String>,
    /// For a model: the scripts that its nodes name, as those of a level do.
    pub(super) scripts: BTreeSet<String>,
    /// For a model: the parts of the player that its materials need.
    pub(super) materials: MaterialNeeds,
    /// The width and height of each picture among its outputs.
    pub(super) sizes: Vec<[u32; 2]>,
    /// Whether it is a picture that a terrain may take its heights from.
    pub(super) is_height_map: bool,
    /// The formats of the pictures and sounds that its outputs are, or may hold.
    pub(super) encodings: BTreeSet<Encoding>,
}

/// One file's conversion.
struct Job<'a> {
    project: &'a Project,
    path: &'a GamePath,
    treatment: Treatment,
    /// The seconds that a loop may go back to.
    loop_starts: &'a [f64],
    /// Whether the game has a terrain.
    has_terrain: bool,
    /// What a font has to keep, unless that is everything.
    characters: Option<&'a str>,
    inputs: Inputs,
    notes: Notes,
}

/// Converts every file, and lists all that are faulty.
pub(super) fn run(project: &Project, cache: &Cache) -> Result<Vec<Made>> {
    // One that cannot be opened says why with the rest.
    let sized = |path| (project.stored.open(&path).map_or(0, |file| file.size()), path);
    let mut paths: Vec<_> = project.paths()?.into_iter().map(sized).collect();
    let loop_starts = loop_starts::find(&*project.stored, paths.iter().map(|file| &file.1));
    let has_terrain = needs::has_terrain(project, &mut paths.iter().map(|file| &file.1))?;
    let has_font = paths.iter().any(|file| FileKind::of(&file.1) == FileKind::Font);
    let characters = if has_font { Repertoire::of(project)?.for_fonts() } else { None };
    // The largest go first, so that no core is left with one at the end.
    paths.sort_by(|a, b| b.cmp(a));
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}")?;
    let bar = ProgressBar::new(paths.iter().map(|file| file.0).sum()).with_style(style);
    let convert_all =
        |paths: Vec<(u64, GamePath)>, roles: &BTreeMap<String, usize>| -> Vec<Result<Made>> {
            let one = |(size, path): (u64, GamePath)| {
                let role = roles.get(path.as_str()).map(|&role| ROLES[role]);
                let made = convert(
                    project,
                    cache,
                    &path,
                    role,
                    &loop_starts,
                    has_terrain,
                    characters.as_deref(),
                );
                bar.inc(size);
                made
            };
            paths.into_iter().par_bridge().map(one).collect()
        };

    // Models come first, since only they know what their pictures mean.
    let (models, others): (Vec<_>, _) =
        paths.into_iter().partition(|file| FileKind::of(&file.1) == FileKind::Model);
    let (mut outcomes, mut roles) = (convert_all(models, &BTreeMap::new()), BTreeMap::new());
    for (path, &role) in outcomes.iter().flatten().flat_map(|model| &model.stashed.notes.pictures) {
        roles
            .entry(path.clone())
            .and_modify(|known: &mut usize| *known = role.max(*known))
            .or_insert(role);
    }
    outcomes.extend(convert_all(others, &roles));
    bar.finish_and_clear();

    let mut faults: Vec<_> = outcomes
        .iter()
        .filter_map(|one| one.as_ref().err())
        .map(|error| format!("{error:#}"))
        .collect();
    faults.sort();
    ensure!(faults.is_empty(), "nothing was exported, because of these:\n{}", faults.join("\n"));
    let mut made: Vec<Made> = outcomes.into_iter().flatten().collect();
    made.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(made)
}

/// `role` is what a model takes this file for.
fn convert(
    project: &Project,
    cache: &Cache,
    path: &GamePath,
    role: Option<PictureRole>,
    loop_starts: &[f64],
    has_terrain: bool,
    characters: Option<&str>,
) -> Result<Made> {
    let (bytes, manifest) = (project.stored.read(path)?, &project.game.manifest);
    let (kind, treatment) =
        (role.map_or(FileKind::of(path), |_| FileKind::Picture), project.settings.treatment(path));
    // Only what shapes this kind of file, so that changing one setting redoes little.
    let settings = match kind {
        FileKind::Script => format!("{}", manifest.vectors),
        FileKind::Sound => format!("{} {loop_starts:?}", treatment.sound_quality),
        FileKind::Picture => format!("{role:?} {has_terrain} {:?}", treatment.pictures),
        FileKind::Font => characters.unwrap_or_default().into(),
        FileKind::Model => format!("{} {:?}", manifest.physics, treatment.pictures),
        _ if path.as_str() == Manifest::FILE => manifest.to_json(),
        _ => String::new(),
    };
    let stash =
        Stash::new(cache, &[format!("{path} {} {settings}", treatment.is_kept).as_bytes(), &bytes]);
    let (size_before, cached) = (bytes.len() as u64, stash.get(&*project.stored));
    let was_cached = cached.is_some();
    let stashed = match cached {
        Some(stashed) => stashed,
        None => {
            let mut job = Job {
                project,
                path,
                treatment,
                loop_starts,
                has_terrain,
                characters,
                inputs: Inputs::new(),
                notes: Notes::default(),
            };
            let outputs = job.run(kind, role, bytes)?;
            stash.put(&outputs, job.inputs, job.notes)?
        }
    };
    Ok(Made { path: path.clone(), size_before, stashed, was_cached })
}

impl Job<'_> {
    fn run(
        &mut self,
        kind: FileKind,
        role: Option<PictureRole>,
        bytes: Vec<u8>,
    ) -> Result<Vec<Output>> {
        let (game, path) = (&self.project.game, self.path.clone());
        let size_before = bytes.len();
        let (bytes, inputs) = converted::plain(&*self.project.stored, &path, kind, bytes)?;
        self.inputs = inputs;
        let (bytes, compression) = match kind {
            FileKind::Model => return self.model(bytes).with_context(|| path.clone()),
            FileKind::Script => (
                floptle_luau::compile(path.as_str(), &bytes, game.manifest.vectors)?,
                Compression::Best,
            ),
            FileKind::Picture => {
                // Play depends on every bit of a height map, and a script may work its name out.
                self.notes.is_height_map = self.has_terrain
                    && bytes.starts_with(b"\x89PNG")
                    && read_height_map(&bytes).is_ok();
                self.treatment.is_kept |= self.notes.is_height_map;
                (self.picture(&bytes, role).with_context(|| path.clone())?, Compression::Quick)
            }
            FileKind::Sound => {
                let (bytes, compression) = self.sound(bytes, size_before)?;
                self.notes.encodings.insert(Encoding::of_sound(&bytes));
                (bytes, compression)
            }
            _ if path.as_str() == Manifest::FILE => {
                let (path, bytes) =
                    (Manifest::EXPORTED_FILE.parse()?, game.manifest.to_json().into());
                return Ok(vec![Output { path, bytes, compression: Compression::Best }]);
            }
            _ => {
                let findings: Vec<_> =
                    findings::in_file(game, &path).iter().map(ToString::to_string).collect();
                ensure!(findings.is_empty(), "{}", findings.join("\n"));
                let is_cut = kind == FileKind::Font && !self.treatment.is_kept;
                let cut = self.characters.filter(|_| is_cut).and_then(|it| font::cut(&bytes, it));
                let bytes = cut.unwrap_or(bytes);
                // A model's buffer seldom ships, as the model swallows it.
                let is_buffer = path.extension().as_deref() == Some("bin");
                (bytes, if is_buffer { Compression::Quick } else { Compression::Best })
            }
        };
        Ok(vec![Output { path, bytes, compression }])
    }

    /// `role` is what a model takes the picture for, if one shows it.
    fn picture(&mut self, file: &[u8], role: Option<PictureRole>) -> Result<Vec<u8>> {
        let Treatment { is_kept, pictures: mut loss, .. } = self.treatment;
        if floptle_import::was_lossy(file) {
            loss.jpeg_quality.get_or_insert(QUALITY_OF_LOSSY_SOURCES);
        }
        let shipped = match role {
            _ if is_kept => {
                verify_picture(file).and_then(|()| Picture::decode(file))?;
                strip_metadata(file)
            }
            Some(role) => with_preview(compress_texture(file, role, loss)?)?,
            None => with_preview(compress_picture(file, PictureRole::Color, loss)?)?,
        };
        self.notes.sizes.push(PictureDecoder::new(shipped.clone())?.size());
        self.notes.encodings.insert(Encoding::of_picture(&shipped));
        Ok(shipped)
    }
}
