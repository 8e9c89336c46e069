//! Where each character of a text lies, for a caret or a selection.

use super::{TextStyle, Ui};

/// Characters that are drawn as one: a letter with its accents, a ligature, or a paragraph's end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    /// Its first byte in the text. It lasts until the next cluster's.
    pub start: usize,
    /// Its line, from 0.
    pub line: usize,
    /// The edge at which reading enters it, rightward from the text's position.
    pub leading: f32,
    /// The edge at which reading leaves it. That is the left one in Hebrew or Arabic.
    pub trailing: f32,
}

impl Ui {
    /// The clusters of what [`Ui::text`] would draw, in the order in which they are read. The last
    /// is the end of the text, and has no width.
    pub fn clusters(&mut self, text: &str, style: &TextStyle) -> Vec<Cluster> {
        self.measure(text, style);
        let (lines, glyphs) = (&self.typesetter.lines, &self.typesetter.glyphs);
        let mut clusters = Vec::with_capacity(glyphs.len() + 1);
        for (index, line) in lines.iter().enumerate() {
            let mut add = |start, [leading, trailing]: [f32; 2]| {
                let (leading, trailing) = (leading * style.size, trailing * style.size);
                clusters.push(Cluster { start, line: index, leading, trailing });
            };
            let left = -line.width * style.align.share();
            let mut pen = left;
            for cluster in glyphs[line.glyphs.clone()].chunk_by(|_, next| next.joined) {
                let right = pen + cluster.iter().map(|glyph| glyph.advance).sum::<f32>();
                let is_leftward = cluster[0].level % 2 == 1;
                add(cluster[0].start, if is_leftward { [right, pen] } else { [pen, right] });
                pen = right;
            }
            let next = lines.get(index + 1).map_or(glyphs.len(), |next| next.glyphs.start);
            let dropped = glyphs[line.glyphs.end..next].iter().map(|space| space.start);
            let edge = if line.is_leftward { left } else { pen };
            dropped.chain(line.end).for_each(|start| add(start, [edge; 2]));
        }
        if text.is_empty() || text.ends_with('\n') {
            let (start, line) = (text.len(), lines.len());
            clusters.push(Cluster { start, line, leading: 0.0, trailing: 0.0 });
        }
        clusters.sort_unstable_by_key(|cluster| cluster.start);
        clusters
    }
}
