//! The forms that need a disk or threads. Nothing here is built for a page.

mod disk_store;
mod file_blob;
mod folder;
mod journal;
mod journaled_store;
mod threads;

pub use disk_store::DiskStore;
pub use file_blob::FileBlob;
pub use folder::FolderFiles;
pub use journaled_store::JournaledStore;
pub use threads::Threads;
