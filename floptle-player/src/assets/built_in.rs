//! The loader for each kind of file that the engine knows.

use std::sync::Arc;

use floptle_audio::Loading;
use floptle_fs::{GamePath, OpenFile, Step};
use floptle_render::{Font, ModelLoader, Picture, PictureDecoder};

use super::job::BYTES_PER_STEP;
use super::{Asset, FileKind, Load, LoadContext};

type Outcome = Result<Load, String>;

pub(super) fn loader(kind: FileKind) -> fn(Vec<u8>, &mut LoadContext) -> Outcome {
    match kind {
        FileKind::Model => model,
        FileKind::Picture => picture,
        FileKind::Sound => sound,
        FileKind::Font => font,
        FileKind::Shader => shader,
        FileKind::Script | FileKind::Other => |bytes, _| Ok(Load::Done(Asset::Data(bytes.into()))),
    }
}

fn font(bytes: Vec<u8>, _: &mut LoadContext) -> Outcome {
    Ok(Load::Done(Asset::Font(Font::new(bytes).map_err(|error| error.to_string())?)))
}

fn shader(bytes: Vec<u8>, _: &mut LoadContext) -> Outcome {
    let text = String::from_utf8_lossy(&bytes);
    Ok(Load::Done(Asset::Shader(text.trim_start_matches('\u{feff}').into())))
}

fn sound(bytes: Vec<u8>, _: &mut LoadContext) -> Outcome {
    let mut loader = floptle_audio::Loader::new(bytes);
    Ok(Load::Steps(Box::new(move |_| match loader.step().map_err(|error| error.to_string())? {
        Loading::Progress(done) => Ok(Step::Progress(done)),
        Loading::Done(sound) => Ok(Step::Done(Asset::Sound(sound))),
    })))
}

fn picture(bytes: Vec<u8>, context: &mut LoadContext) -> Outcome {
    let decoder = PictureDecoder::new(bytes).map_err(|error| error.to_string())?;
    let mut decoder = decoder.deferring(context.defers_pictures);
    Ok(Load::Steps(Box::new(move |_| {
        let picture = decoder.step().map_err(|error| error.to_string())?;
        Ok(picture.map_or(Step::Progress(0.0), |it| Step::Done(Asset::Picture(it.into()))))
    })))
}

fn model(bytes: Vec<u8>, context: &mut LoadContext) -> Outcome {
    let mut loader = ModelLoader::new(bytes).deferring_pictures(context.defers_pictures);
    let mut texture = TextureLoad::Idle;
    Ok(Load::Steps(Box::new(move |context| {
        if let Some(name) = loader.next_picture() {
            if let Some(outcome) = texture.step(&name, context).transpose() {
                loader.supply_picture(outcome).map_err(|error| error.to_string())?;
            }
            return Ok(Step::Progress(loader.progress()));
        }
        let model = loader.step(|name| context.read(name)).map_err(|error| error.to_string())?;
        let done = |model| Step::Done(Asset::Model(Arc::new(model)));
        Ok(model.map_or(Step::Progress(loader.progress()), done))
    })))
}

/// Loads a picture file that a model names, unless another model has it already.
enum TextureLoad {
    Idle,
    Reading(GamePath, OpenFile, Vec<u8>),
    Decoding(GamePath, Box<PictureDecoder>),
}

impl TextureLoad {
    /// It is idle again once it has given a picture or an error.
    fn step(
        &mut self,
        name: &str,
        context: &mut LoadContext,
    ) -> Result<Option<Arc<Picture>>, String> {
        *self = match std::mem::replace(self, Self::Idle) {
            Self::Idle => {
                let path = context.depend_on(name).map_err(|error| error.to_string())?;
                if let Some(shared) = context.pictures.get(&path) {
                    return Ok(Some(shared));
                }
                let file = context.files.open(&path).map_err(|error| error.to_string())?;
                Self::Reading(path, file, Vec::new())
            }
            Self::Reading(path, mut file, mut bytes) => {
                if file.read_piece(&mut bytes, BYTES_PER_STEP).map_err(|error| error.to_string())? {
                    let decoder = PictureDecoder::new(bytes).map_err(|error| error.to_string())?;
                    let decoder = decoder.unturned().deferring(context.defers_pictures);
                    Self::Decoding(path, decoder.into())
                } else {
                    Self::Reading(path, file, bytes)
                }
            }
            Self::Decoding(path, mut decoder) => {
                match decoder.step().map_err(|error| error.to_string())? {
                    Some(picture) => return Ok(Some(context.pictures.share(path, picture))),
                    None => Self::Decoding(path, decoder),
                }
            }
        };
        Ok(None)
    }
}
