//! Splits a level's animations into groups that play on their own.

use crate::{Clip, Model, ModelData, Node, Property, Track};

/// Some of a level's clips, and the nodes that they drive. No other clip drives those.
#[derive(Debug)]
#[non_exhaustive]
pub struct Actor {
    /// Those nodes alone, with the clips. It is for posing, and not for drawing.
    pub model: Model,
    /// For each of its nodes, the level's, and what the clips drive of it.
    pub nodes: Vec<(usize, Vec<Property>)>,
    /// The level's nodes with a mesh that bends or morphs as the clips play.
    pub deformed: Vec<usize>,
}

impl Model {
    /// For each clip, the first clip of its group. Two that drive the same node are in one group.
    pub fn clip_groups(&self) -> Vec<usize> {
        fn first(links: &mut [usize], mut at: usize) -> usize {
            while links[at] != at {
                (links[at], at) = (links[links[at]], links[links[at]]);
            }
            at
        }
        let mut links: Vec<_> = (0..self.clips().len()).collect();
        let mut drivers = vec![None; self.data().nodes.len()];
        for (index, clip) in self.clips().iter().enumerate() {
            for track in clip.tracks() {
                let other = *drivers[track.node].get_or_insert(index);
                let (a, b) = (first(&mut links, index), first(&mut links, other));
                links[a.max(b)] = a.min(b);
            }
        }
        (0..links.len()).map(|at| first(&mut links, at)).collect()
    }

    /// The actor that plays these clips, which should be one [group](Self::clip_groups).
    pub fn actor(&self, clips: &[usize]) -> Option<Actor> {
        let ModelData { nodes: all, meshes, skins, .. } = self.data();
        let clips: Vec<_> = clips.iter().filter_map(|&at| self.clips().get(at)).collect();
        let mut driven = vec![Vec::new(); all.len()];
        for track in clips.iter().flat_map(|clip| clip.tracks()) {
            if !driven[track.node].contains(&track.property) {
                driven[track.node].push(track.property);
            }
        }
        let is_morphed = |node: usize| driven[node].contains(&Property::Weights);
        let moves = self.families(&|node| driven[node].len() > usize::from(is_morphed(node)));
        let bends: Vec<_> =
            skins.iter().map(|skin| skin.joints.iter().any(|&it| moves[it])).collect();
        let is_bent = |node: usize| {
            all[node].skin.and_then(|it| bends.get(it)).is_some_and(|&it| it || moves[node])
        };
        let deformed =
            (0..all.len()).filter(|&it| all[it].mesh.is_some() && (is_morphed(it) || is_bent(it)));

        let (mut data, mut nodes) = (ModelData::default(), Vec::new());
        // For each of the level's nodes, the actor's that is at or nearest above it.
        let mut nearest = vec![None; all.len()];
        for &(node, parent) in &self.rig.order {
            nearest[node] = parent.and_then(|parent| nearest[parent]);
            if !driven[node].is_empty() {
                let Node { name, transform, mesh, weights, .. } = all[node].clone();
                // A mesh is what gives a node its morph weights.
                let mesh = mesh.filter(|_| is_morphed(node)).map(|it| {
                    data.meshes.push(meshes[it].clone());
                    data.meshes.len() - 1
                });
                let parent = nearest[node].replace(nodes.len());
                data.nodes.push(Node { name, parent, transform, mesh, weights, ..Node::default() });
                nodes.push((node, driven[node].clone()));
            }
        }
        for clip in clips {
            let moved = |track: &Track| Some(Track { node: nearest[track.node]?, ..track.clone() });
            data.clips
                .push(Clip::new(clip.name(), clip.tracks().iter().filter_map(moved).collect()));
        }
        Some(Actor { model: Self::new(data).ok()?, nodes, deformed: deformed.collect() })
    }
}
