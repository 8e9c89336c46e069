//! PNG encoding, for screenshots.

use super::Picture;

impl Picture {
    /// The picture as a PNG file.
    #[expect(clippy::missing_panics_doc, reason = "a picture's size and length are always valid")]
    pub fn to_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| {
                writer.write_image_data(self.pixels())?;
                writer.finish()
            })
            .expect("a valid picture can be written to memory");
        file
    }
}
