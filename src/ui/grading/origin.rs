//! Where a submission's file is, so that it can be read again.

use crate::browser::files;
use crate::grading::archive::Archive;
use crate::lesson::submission::Submission;
use crate::limits::SUBMISSION;
use std::cell::RefCell;
use std::rc::Rc;
use web_sys::{File, TextDecoder};

/// What Windows may have written a zip's names in, as WHATWG labels. The first is the default. The last has no label:
/// it is the zip format's own, which the zip library reads.
pub const NAME_ENCODINGS: [(&str, &str); 6] = [
    ("euc-kr", "Korean"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("ibm866", "Cyrillic"),
    ("", "Western European"),
];

/// With the file's path.
#[derive(Clone)]
pub enum Origin {
    File(String, File),
    Zip(String, Rc<RefCell<Archive>>, usize),
}

impl Origin {
    pub fn legacy_name(&self) -> Option<Vec<u8>> {
        let Self::Zip(_, archive, position) = self else { return None };
        archive.borrow_mut().legacy_name(*position)
    }

    /// `encoding` is for a name that is not UTF-8.
    pub fn path(&self, encoding: &str) -> String {
        let (Self::File(path, _) | Self::Zip(path, ..)) = self;
        let decode = |name: Vec<u8>| TextDecoder::new_with_label(encoding).ok()?.decode_with_u8_array(&name).ok();
        self.legacy_name().and_then(decode).unwrap_or_else(|| path.clone())
    }

    pub async fn text(&self) -> Result<String, String> {
        let bytes = match self {
            Self::File(_, file) => files::read(file, SUBMISSION).await?,
            Self::Zip(_, archive, position) => archive.borrow_mut().read(*position)?,
        };
        match &bytes[..] {
            [b'%', b'P', b'D', b'F', ..] => Err("It is a PDF. Ask for the file that the lesson downloads.".into()),
            [b'P', b'K', 3, 4, ..] => {
                Err("It is a zip or an office file. Unpack it, or ask for the file that the lesson downloads.".into())
            }
            _ => files::decode(bytes),
        }
    }

    pub async fn read(&self) -> Result<Submission, String> {
        Submission::read(&self.text().await?)
    }
}
