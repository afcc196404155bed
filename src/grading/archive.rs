//! The zip of submissions that an LMS gives. Files are unpacked one at a time, and never past their limit.

use crate::limits::{self, SUBMISSION, UNPACKED};
use std::io::{Cursor, Read};
use zip::ZipArchive;

pub struct Archive(ZipArchive<Cursor<Vec<u8>>>);

/// What an operating system leaves in a folder.
pub fn is_litter(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or("").to_ascii_lowercase();
    path.contains("__MACOSX")
        || name.is_empty()
        || name.starts_with('.')
        || ["thumbs.db", "desktop.ini"].contains(&&*name)
}

impl Archive {
    /// With each file's position and path.
    pub fn open(bytes: Vec<u8>) -> Result<(Self, Vec<(usize, String)>), String> {
        let mut zip =
            ZipArchive::new(Cursor::new(bytes)).map_err(|error| format!("It is not a whole zip file: {error}."))?;
        let (mut files, mut total) = (Vec::new(), 0u64);
        for position in 0..zip.len() {
            let Ok(file) = zip.by_index_raw(position) else { continue };
            let path = file.name().map_or_else(|_| format!("file {}", position + 1), |name| name.to_string());
            if !is_litter(&path) {
                // One that is too large is refused by itself, without being unpacked.
                total += Some(file.size()).filter(|size| *size <= SUBMISSION.bytes as u64).unwrap_or(0);
                files.push((position, path));
            }
            UNPACKED.check(total.try_into().unwrap_or(usize::MAX))?;
            if files.len() > limits::SUBMISSIONS {
                return Err(format!("A zip file can hold at most {} submissions.", limits::SUBMISSIONS));
            }
        }
        Ok((Self(zip), files))
    }

    /// The bytes of a name that is not UTF-8. Windows writes those in its own encoding, which the zip does not record.
    pub fn legacy_name(&mut self, position: usize) -> Option<Vec<u8>> {
        let name = self.0.by_index_raw(position).ok()?.name_raw().to_vec();
        // macOS writes UTF-8 without setting the zip's flag for it, so the flag cannot rule UTF-8 out.
        String::from_utf8(name).err().map(|error| error.into_bytes())
    }

    pub fn read(&mut self, position: usize) -> Result<Vec<u8>, String> {
        let cannot = |error: &dyn std::fmt::Display| format!("It cannot be unpacked: {error}.");
        let file = self.0.by_index(position).map_err(|error| cannot(&error))?;
        let stated = file.size().try_into().unwrap_or(usize::MAX);
        SUBMISSION.check(stated)?;
        let mut bytes = Vec::with_capacity(stated);
        file.take(stated as u64 + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))?;
        if bytes.len() > stated { Err(cannot(&"it is larger than the zip file says")) } else { Ok(bytes) }
    }
}
