//! glTF files that use extensions which no player reads.

use floptle_model::{convert_model, decompress_draco};
use memchr::memmem;

use crate::picture::Budget;
use crate::{Error, ReadBeside, is_foreign_picture};

const DRACO: &str = "KHR_draco_mesh_compression";

/// Some exporters give only a picture's type, and no extension.
const MARKS: [&str; 8] = [
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "/avif",
    "/ktx2",
    "/webp",
];

fn mentions(file: &[u8], words: &[&str]) -> bool {
    let json = match file.as_chunks::<4>().0 {
        [[b'g', b'l', b'T', b'F'], _, _, length, ..] => {
            file[16..].get(..4 + u32::from_le_bytes(*length) as usize).unwrap_or(file)
        }
        _ => file,
    };
    words.iter().any(|word| memmem::find(json, word.as_bytes()).is_some())
}

pub(crate) fn is_foreign(file: &[u8]) -> bool {
    mentions(file, &[DRACO]) || mentions(file, &MARKS)
}

pub(crate) fn convert(file: &[u8], read: &mut ReadBeside) -> Result<Vec<u8>, Error> {
    let (mut read, mut budget) = (|path: &str| read(path).map(|it| it.bytes), Budget::OF_A_MODEL);
    let picture = |old: &[u8]| is_foreign_picture(old).then(|| budget.convert(old)).transpose();
    let file = match mentions(file, &MARKS) {
        true => convert_model(file, &mut read, picture)?,
        false => file.to_vec(),
    };
    Ok(decompress_draco(&file, read)?.unwrap_or(file))
}
