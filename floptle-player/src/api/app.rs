use super::Library;

pub(super) fn library() -> Library {
    Library::new("app").function("isWeb", |call| Ok(call.world.is_web)).function("quit", |call| {
        call.world.has_quit = true;
        Ok(())
    })
}
