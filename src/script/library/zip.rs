//! `zip::`.

use std::io::{Cursor, Read, Write};

use anyhow::ensure;
use rhai::{Blob, Dynamic, Map, Module};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::native::{Context, Fallible, broken, bytes_of, misuse};
use crate::net::MAX_BODY;

const MAX_FILES: usize = 10_000;

pub fn module() -> Module {
    let mut module = Module::new();
    module.set_native_fn("create", |ctx: Context, files: Map| {
        let files = files.iter().map(|(name, data)| Ok((name.as_str(), bytes_of(&ctx, data)?)));
        create(&files.collect::<Fallible<Vec<_>>>()?).map_err(|error| misuse(&ctx, error.to_string()))
    });
    module.set_native_fn("read", |ctx: Context, data: Dynamic| {
        read(&bytes_of(&ctx, &data)?).map_err(|error| broken(&ctx, format!("cannot read the archive: {error}")))
    });
    module
}

fn create(files: &[(&str, Blob)]) -> anyhow::Result<Blob> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn read(data: &[u8]) -> anyhow::Result<Map> {
    let mut archive = ZipArchive::new(Cursor::new(data))?;
    ensure!(archive.len() <= MAX_FILES, "it has more than {MAX_FILES} files");
    let (mut files, mut room) = (Map::new(), MAX_BODY);
    for index in 0..archive.len() {
        let (mut file, mut content) = (archive.by_index(index)?, Blob::new());
        // The sizes that an archive declares can be false.
        (&mut file).take(room as u64 + 1).read_to_end(&mut content)?;
        ensure!(content.len() <= room, "it unpacks to more than 16 MiB");
        room -= content.len();
        files.insert(file.name()?.as_ref().into(), Dynamic::from_blob(content));
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_leave_the_folder_are_kept_as_written() {
        let names = ["../../a.txt", "/etc/b", r"..\c", "é"];
        let files = read(&create(&names.map(|name| (name, name.into()))).unwrap()).unwrap();
        for name in names {
            assert_eq!(files[name].clone().into_blob().unwrap(), name.as_bytes());
        }
    }

    #[test]
    fn an_archive_may_reach_its_limits_and_not_pass_them() {
        let names: Vec<_> = (0..=MAX_FILES).map(|number| number.to_string()).collect();
        let files: Vec<_> = names.iter().map(|name| (name.as_str(), Blob::new())).collect();
        assert_eq!(read(&create(&files[1..]).unwrap()).unwrap().len(), MAX_FILES);
        assert!(read(&create(&files).unwrap()).unwrap_err().to_string().contains("10000 files"));
        assert!(read(&create(&[("a", vec![0; MAX_BODY])]).unwrap()).is_ok());
    }

    #[test]
    fn a_bomb_and_a_non_archive_are_refused() {
        let half = vec![0; MAX_BODY / 2 + 1];
        let bomb = create(&[("a", half.clone()), ("b", half)]).unwrap();
        assert!(read(&bomb).unwrap_err().to_string().contains("16 MiB"));
        assert!(read(b"<html>").is_err());
    }
}
