//! Morph weights that the game has set, over whatever the clips say.

use std::borrow::Cow;

use floptle_model::{Model, Pose};

use super::extension::{Extension, Slot, Slotted};
use crate::suggestion::suggest;
use crate::{Changes, Error, Hasher, NodeId, State};

/// Which of a pose's weights each is, and its value.
#[derive(Clone, Debug, Default)]
struct Morphs(Vec<(usize, f32)>);

impl Slotted for Morphs {
    const SLOT: Slot = Slot::Morphs;
}

impl Extension for Morphs {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, hasher: &mut Hasher) {
        self.0.iter().for_each(|&(at, weight)| hasher.numbers([at as f64, weight.into()]));
    }

    fn apply(&self, _: f64, pose: &mut Pose) {
        for &(at, weight) in &self.0 {
            pose.weights_mut()[at] = weight;
        }
    }
}

fn all(model: &Model) -> impl Iterator<Item = (Cow<'_, str>, usize)> {
    (0..model.data().nodes.len()).flat_map(|node| model.morphs_of(node))
}

/// Each weight that has this name, and there is at least one. A face's meshes share their names.
fn find(model: &Model, name: &str) -> Result<Vec<usize>, Error> {
    let found: Vec<_> = all(model).filter(|it| it.0 == name).map(|it| it.1).collect();
    if found.is_empty() {
        let names: Vec<_> = all(model).map(|it| it.0).collect();
        let hint = if names.is_empty() {
            ", nor any other".into()
        } else {
            suggest(name, names.iter().map(|it| &**it))
        };
        return Err(format!("the model has no morph target `{name}`{hint}").into());
    }
    Ok(found)
}

impl State {
    /// Holds each morph target of this name at a weight, or with none gives it back to the clips.
    ///
    /// # Errors
    /// If the node's model has none.
    pub fn set_morph(&mut self, id: NodeId, name: &str, weight: Option<f32>) -> Result<(), Error> {
        let found = find(&*self.model_of(id)?, name)?;
        self.listed(id, Changes::MOTION).is_stirred = true;
        let Morphs(held) = self.extension_mut(id);
        held.retain(|it| found.binary_search(&it.0).is_err());
        held.extend(found.into_iter().filter_map(|at| Some((at, weight?))));
        Ok(())
    }

    /// Its weight now, whatever has set it.
    ///
    /// # Errors
    /// If the node's model has none.
    pub fn morph(&self, id: NodeId, name: &str) -> Result<f32, Error> {
        let model = self.model_of(id)?;
        Ok(self.pose_below(id, None, &model).weights()[find(&model, name)?[0]])
    }
}
