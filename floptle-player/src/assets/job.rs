use std::sync::Arc;

use floptle_fs::{Files, GamePath, Job, OpenFile, Step};

use super::loaders::SharedPictures;
use super::{Asset, AssetError, Load, LoadContext, Loaders};

/// How much of a file one step reads and decompresses.
pub(super) const BYTES_PER_STEP: u64 = 2 << 20;

/// The part of the progress that reading the file stands for.
const READING_SHARE: f32 = 0.2;

/// Loads one asset, and the files that it names, in steps.
pub struct AssetJob {
    loaders: Arc<Loaders>,
    pub(super) context: LoadContext,
    phase: JobPhase,
}

impl std::fmt::Debug for AssetJob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AssetJob").field("path", &self.context.path).finish_non_exhaustive()
    }
}

enum JobPhase {
    Unopened,
    Reading(OpenFile, Vec<u8>),
    Decoding(Load),
}

impl AssetJob {
    /// With the built-in loaders. Does no work yet.
    pub fn new(files: Arc<dyn Files>, path: GamePath) -> Self {
        Self::with(files, path, Arc::default(), SharedPictures::default(), false)
    }

    pub(super) fn with(
        files: Arc<dyn Files>,
        path: GamePath,
        loaders: Arc<Loaders>,
        pictures: SharedPictures,
        defers_pictures: bool,
    ) -> Self {
        let dependencies = Vec::new();
        let context = LoadContext {
            files,
            path,
            defers_pictures,
            pictures,
            dependencies,
            lacked_a_file: false,
        };
        Self { loaders, context, phase: JobPhase::Unopened }
    }

    /// Takes every step at once.
    ///
    /// # Errors
    /// If the file, or a buffer that it names, is missing or damaged.
    pub fn finish(mut self) -> Result<Asset, AssetError> {
        loop {
            if let Step::Done(asset) = self.advance()? {
                return Ok(asset);
            }
        }
    }

    fn advance(&mut self) -> Result<Step<Asset>, AssetError> {
        let Self { loaders, context, phase } = self;
        let path = context.path.clone();
        let damaged = |cause| AssetError::damaged(&path, cause);
        Ok(match phase {
            JobPhase::Unopened => {
                *phase = JobPhase::Reading(context.files.open(&path)?, Vec::new());
                Step::Progress(0.0)
            }
            JobPhase::Reading(file, bytes) => {
                if !file.read_piece(bytes, BYTES_PER_STEP)? {
                    let done = bytes.len() as f32 / file.size() as f32;
                    return Ok(Step::Progress(READING_SHARE * done));
                }
                let load = loaders.begin(std::mem::take(bytes), context).map_err(damaged)?;
                *phase = JobPhase::Decoding(load);
                Step::Progress(READING_SHARE)
            }
            JobPhase::Decoding(Load::Done(asset)) => Step::Done(asset.clone()),
            JobPhase::Decoding(Load::Steps(step)) => match step(context).map_err(damaged)? {
                Step::Progress(done) => {
                    Step::Progress(READING_SHARE + (1.0 - READING_SHARE) * done)
                }
                done => done,
            },
        })
    }
}

impl Job for AssetJob {
    type Output = Result<Asset, AssetError>;

    fn step(&mut self) -> Step<Self::Output> {
        match self.advance() {
            Ok(Step::Progress(done)) => Step::Progress(done),
            Ok(Step::Done(asset)) => Step::Done(Ok(asset)),
            Err(error) => Step::Done(Err(error)),
        }
    }
}
