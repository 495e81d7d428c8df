//! The layers of `ARCHITECTURE.md` are what the code does.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Each module's row, from the page's first table.
fn rows() -> HashMap<&'static str, u8> {
    let table = include_str!("../ARCHITECTURE.md").lines().skip_while(|line| !line.starts_with("|--")).skip(1);
    let (mut rows, mut row) = (HashMap::new(), 0);
    for line in table.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        row = cells[1].parse().unwrap_or(row);
        rows.extend(cells[2].split(", ").map(|module| (module.trim_matches('`'), row)));
    }
    rows
}

#[test]
fn each_module_imports_only_lower_rows_and_only_the_command_line_prints() {
    let (rows, import) = (rows(), Regex::new(r"crate::(\w+)").unwrap());
    let mut faults = Vec::new();
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap().map(|entry| entry.unwrap().path())
    {
        let Some(module) = folder.file_name().unwrap().to_str().filter(|_| folder.is_dir()) else { continue };
        for file in rust_files(&folder) {
            let text = fs::read_to_string(&file).unwrap();
            let imported = import.captures_iter(&text).map(|found| found.get(1).unwrap().as_str());
            let upwards = imported.filter(|other| *other != module && rows[other] <= rows[module]);
            faults.extend(upwards.map(|other| format!("{} imports {other}", file.display())));
            if module != "cli" && text.contains("println!") {
                faults.push(format!("{} prints", file.display()));
            }
        }
    }
    faults.dedup();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
