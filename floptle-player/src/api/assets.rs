use super::Library;
use super::arguments::Path;

pub(super) fn library() -> Library {
    Library::new("assets").function("preload", |call| {
        let paths: Vec<Path> = call.arg("paths")?;
        let asked_at = call.location();
        for Path(path) in paths {
            call.world.assets.request(&path, || asked_at.clone());
        }
        Ok(())
    })
}
