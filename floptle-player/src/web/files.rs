//! An export's bundle, as the page has downloaded it.

use std::hint::black_box;
use std::io;
use std::sync::Arc;

use floptle_bundle::{Shard, Sharded, Shards};
use floptle_fs::{Blob, GamePath};
use floptle_web::{Failure, FailureCode, Page};

use crate::{FileKind, Game};

/// In a game with terrain, a picture with this extension may be a height map.
static FLOPTLE_PART_TERRAIN: Option<&str> = Some("png");

/// The game that `floptle export` put beside this page.
///
/// # Errors
/// If its bundle is damaged or from a later release.
pub fn exported_game(page: &Page) -> Result<Game, Failure> {
    let unusable = |cause: &dyn std::fmt::Display| Failure::new(FailureCode::NoScene, cause);
    let name = page.data_name();
    let catalog = page.file(&name).map_err(|reason| unusable(&reason))?;
    let bundle = Sharded::open(&name, catalog, Downloads(page.clone()));
    let bundle = bundle.and_then(|bundle| bundle.check_first_pack().map(|()| bundle));
    let bundle = bundle.map_err(|error| unusable(&error))?;
    spare_assets(page, &bundle);
    Ok(Game::of_export(Arc::new(bundle))?)
}

/// Lets the page put out of memory each shard that holds nothing which is read with no wait.
fn spare_assets(page: &Page, bundle: &Sharded) {
    let mut can_wait = vec![true; bundle.shards().len()];
    for file in bundle.files().iter().filter(|file| file.pack == 0) {
        let may_be_heights = black_box(&FLOPTLE_PART_TERRAIN)
            .is_some_and(|it| file.path.extension().as_deref() == Some(it));
        if may_be_heights
            || matches!(
                FileKind::of(&file.path),
                FileKind::Script | FileKind::Shader | FileKind::Other
            )
        {
            Sharded::shards_of(file).for_each(|number| can_wait[number] = false);
        }
    }
    let spared = bundle.shards().iter().zip(can_wait).filter(|it| it.1);
    spared.for_each(|(shard, _)| page.spare_file(shard.name.as_str()));
}

struct Downloads(Page);

impl Shards for Downloads {
    fn fetch(&self, shard: &Shard) -> bool {
        self.0.fetch_file(shard.name.as_str(), shard.size)
    }

    fn recall(&self, shard: &Shard) -> bool {
        self.0.recall_file(shard.name.as_str(), shard.size)
    }

    fn open(&self, shard: &Shard) -> io::Result<Box<dyn Blob>> {
        let (page, name) = (self.0.clone(), shard.name.clone());
        let size = page.file(name.as_str()).map_err(io::Error::other)?.size();
        Ok(Box::new(Download { page, name, size }))
    }
}

/// A shard by its name, so that an open one keeps no bytes alive.
struct Download {
    page: Page,
    name: GamePath,
    size: u64,
}

impl Blob for Download {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.page.file(self.name.as_str()).map_err(io::Error::other)?.read_at(offset, buffer)
    }
}
