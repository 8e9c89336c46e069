//! Shows a model or a scene by itself, and plays a sound.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use egui::{ColorImage, Context, TextureHandle, TextureId};
use floptle_audio::{Device, Mix, Play, Sound, Speaker};
use floptle_fs::GamePath;
use floptle_player::render::Picture;
use floptle_player::sim::Playing;
use floptle_player::{FileKind, Game, Runtime, SceneFile, Section};

use crate::camera::FreeCamera;
use crate::stage::Stage;
use crate::{Result, error, picking};

/// In pixels.
pub(crate) const THUMBNAIL_SIDE: u32 = 128;

/// A file on a stage of its own, framed by a camera.
pub(crate) struct Exhibit {
    pub(crate) path: GamePath,
    pub(crate) runtime: Runtime,
    pub(crate) camera: FreeCamera,
}

impl Exhibit {
    pub(crate) fn new(game: Game, path: &GamePath) -> Result<Self> {
        let (mut stage, mut section) = (Stage::new(game)?, Section::new(Section::ROOT));
        section.set(if SceneFile::is_at(path) { "scene" } else { "model" }, path.as_str().into());
        let root = stage.runtime.state().root();
        stage.runtime.place(root, &"preview".parse().map_err(error)?, &Arc::new(section), &[]);
        while stage.is_loading() {
            stage.runtime.frame(Duration::ZERO, []).map_err(error)?;
        }
        let mut camera = FreeCamera { pitch: -0.35, ..FreeCamera::default() };
        picking::extent(stage.runtime.state(), &[root])
            .into_iter()
            .for_each(|extent| camera.frame(extent));
        Ok(Self { path: path.clone(), runtime: stage.runtime, camera })
    }

    pub(crate) fn clips(&self) -> Vec<String> {
        let state = self.runtime.state();
        state.tree[state.root()]
            .model
            .iter()
            .flat_map(|own| own.model.clips())
            .map(|clip| clip.name().into())
            .collect()
    }

    pub(crate) fn play(&mut self, clip: &str) -> Result<()> {
        let state = self.runtime.state_mut();
        state.time.is_paused = false;
        state.play(state.root(), clip, Playing::default()).map_err(error)
    }

    pub(crate) fn is_playing(&self) -> bool {
        !self.runtime.state().time.is_paused
    }
}

#[derive(Default)]
pub(crate) struct Thumbnails {
    /// Of pictures, which egui holds. One that cannot be read has none.
    pictures: HashMap<GamePath, Option<TextureHandle>>,
    /// Of models and scenes, which the display draws, one in each frame.
    pub(crate) drawn: HashMap<GamePath, Option<TextureId>>,
    pub(crate) wanted: Option<GamePath>,
    /// The frame in which a picture was last decoded.
    decoded: u64,
}

impl Thumbnails {
    pub(crate) fn of(&mut self, ctx: &Context, game: &Game, path: &GamePath) -> Option<TextureId> {
        if FileKind::of(path) == FileKind::Model || SceneFile::is_at(path) {
            if !self.drawn.contains_key(path) {
                self.wanted.get_or_insert(path.clone());
            }
            return *self.drawn.get(path)?;
        } else if FileKind::of(path) == FileKind::Picture && !self.pictures.contains_key(path) {
            ctx.request_repaint();
            if std::mem::replace(&mut self.decoded, ctx.cumulative_frame_nr())
                != ctx.cumulative_frame_nr()
            {
                let picture =
                    game.files.read(path).ok().and_then(|bytes| Picture::decode(&bytes).ok());
                self.pictures.insert(
                    path.clone(),
                    picture
                        .map(|it| ctx.load_texture(path.as_str(), shrunk(&it), Default::default())),
                );
            }
        }
        self.pictures.get(path)?.as_ref().map(TextureHandle::id)
    }

    pub(crate) fn forget(&mut self, path: &GamePath) {
        self.pictures.remove(path);
        self.drawn.remove(path);
    }
}

/// The middle square of it.
fn shrunk(picture: &Picture) -> ColorImage {
    let (size, side) = ([picture.width(), picture.height()], picture.width().min(picture.height()));
    let source = |at: u32, axis: usize| (size[axis] - side) / 2 + at * side / THUMBNAIL_SIDE;
    let pixels = (0..THUMBNAIL_SIDE.pow(2)).flat_map(|at| {
        picture.pixel(source(at % THUMBNAIL_SIDE, 0), source(at / THUMBNAIL_SIDE, 1))
    });
    ColorImage::from_rgba_unmultiplied([THUMBNAIL_SIDE as usize; 2], &Vec::from_iter(pixels))
}

/// A sound that is being listened to.
pub(crate) struct Audition {
    speaker: Speaker,
    mix: Mix,
    pub(crate) seconds_left: f64,
}

impl Audition {
    pub(crate) fn new(game: &Game, path: &GamePath) -> Result<Self> {
        let (sound, mut mix) =
            (Sound::load(game.files.read(path).map_err(error)?).map_err(error)?, Mix::new());
        mix.play(&sound, Play::default()).map_err(error)?;
        Ok(Self {
            speaker: Speaker::new(Device::open()),
            mix,
            seconds_left: sound.duration() + 0.3,
        })
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.speaker.update(&self.mix);
        self.mix.advance(seconds);
        self.mix.hear(&self.speaker.heard());
        self.seconds_left -= seconds;
    }
}
