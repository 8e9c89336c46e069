//! Clips from another file.

use std::sync::Arc;

use floptle_luau::ScriptResult;
use floptle_render::{Matching, Model};
use floptle_sim::Error;
use floptle_sim::animation::BorrowedClips;

use super::{by_name, cue};
use crate::api::arguments::Path;
use crate::api::options::OptionsExt;
use crate::api::{Call, Class};
use crate::world::{Cue, NodeId, World};
use crate::{Asset, FileKind};

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class.method("addClips", add_clips)
}

fn add_clips(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let Path(path) = call.arg("file")?;
    let path = call.world.assets.require(FileKind::Model, path)?;
    let options = call.options(&["names", "match"])?;
    let matching = options.choice(
        "match",
        &[("names", Some(Matching::Names)), ("humanoid", Some(Matching::Humanoid))],
        None,
    )?;
    let (mut names, mut key) = (Vec::<[Arc<str>; 2]>::new(), path.to_string());
    if let Some(table) = options.given("names") {
        for (new, old) in
            by_name(table, "new names and the file's own, as in { Dance = \"mixamo.com\" }")?
        {
            names.push([new.into(), old.read::<&str>()?.into()]);
            key.extend(["/", new]);
        }
    }
    let needs = Some(path.clone());
    let mut add =
        Cue::new(("addClips", 0, &key), move |world, id, _| match world.assets.outcome(&path) {
            Some(Ok(Asset::Model(source))) => {
                let target = world.state.tree[id]
                    .model
                    .as_ref()
                    .ok_or("this node has no model to animate")?;
                let clips = shared(world, [source, &target.model], matching, &names)
                    .map_err(|it| it.within(&path))?;
                world.state.add_clips(id, clips)
            }
            Some(Err(error)) => Err(Error::new(error)),
            _ => Ok(()),
        });
    add.needs = needs;
    cue(call, id, add)
}

/// Those that another node has, or else new ones.
fn shared(
    world: &World,
    [source, target]: [&Arc<Model>; 2],
    matching: Option<Matching>,
    names: &[[Arc<str>; 2]],
) -> Result<Arc<BorrowedClips>, Error> {
    let mut known = world.tools.borrowed_clips.borrow_mut();
    known.retain(|it| it.strong_count() > 0);
    let mut living = known.iter().filter_map(|it| it.upgrade());
    if let Some(clips) = living.find(|it| it.is_of(source, target, matching, names)) {
        return Ok(clips);
    }
    let clips = Arc::new(BorrowedClips::new(source, target, matching, names)?);
    known.push(Arc::downgrade(&clips));
    Ok(clips)
}
