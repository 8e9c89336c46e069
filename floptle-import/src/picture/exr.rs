use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers};

use super::{Budget, Decoded};
use crate::Error;

pub(super) fn decode(file: &[u8], _: &mut Budget) -> Result<Decoded, Error> {
    let unreadable =
        |cause| Error::unusable("OpenEXR", format!("cannot be read ({cause})"), "save it as .hdr");
    let layers = exr::meta::MetaData::read_from_buffered(file, false).map_err(unreadable)?.headers;
    if layers.iter().any(|layer| layer.layer_size.width().max(layer.layer_size.height()) > 8192) {
        return Err(Error::unusable("OpenEXR", "has over 8192 pixels a side", "resize it"));
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgb_channels(
        |size, _| (size.width(), vec![[0.0; 3]; size.area()]),
        |(width, light), at, (red, green, blue): (f32, f32, f32)| {
            light[at.y() * *width + at.x()] = [red, green, blue];
        },
    );
    let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file));
    let (width, rgb) = image.map_err(unreadable)?.layer_data.channel_data.pixels;
    Ok(Decoded::Light { width: width as u32, rgb })
}
