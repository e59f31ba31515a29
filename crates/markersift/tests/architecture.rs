//! The code keeps to `ARCHITECTURE.md`, whose table of the core's modules is the one list of their order.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn source(krate: &str) -> PathBuf {
    Path::new(ROOT).join("crates").join(krate).join("src")
}

/// Each Rust file below `folder`, by its path from there.
fn files(folder: &Path) -> BTreeMap<PathBuf, TokenStream> {
    let (mut files, mut waiting) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.insert(
                path.strip_prefix(folder).unwrap().to_owned(),
                fs::read_to_string(&path).unwrap().parse().unwrap(),
            );
        }
    }
    files
}

/// The core's modules, from the bottom up.
fn order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("ARCHITECTURE.md")).unwrap();
    let rows = page
        .split_once("| module |")
        .unwrap()
        .1
        .lines()
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .map(str::to_owned)
        .collect()
}

/// The first name of each path that `code` starts at `root`, or that climbs there from `depth` modules down.
fn reached(code: TokenStream, root: &str, depth: usize, found: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let is = |at: usize, word: &str| {
        tokens
            .get(at)
            .is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == word)
    };
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = group.delimiter() == Delimiter::Brace && at >= 2 && is(at - 2, "mod");
            reached(group.stream(), root, depth.saturating_add(is_module.into()), found);
        }
        let climbs = (0..depth).all(|step| is(at + 3 * step, "super"));
        let after = if climbs { at + 3 * depth } else { at + 3 };
        if (climbs || is(at, root)) && is(after - 1, ":") {
            found.extend(first_names(&tokens[after]));
        }
    }
}

/// `a` of `a`, and `a` and `c` of `{a::b, c}`.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![token.to_string()] };
    let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
    tokens
        .split(|token| token.to_string() == ",")
        .filter_map(|path| path.first())
        .flat_map(first_names)
        .collect()
}

/// The module behind each name that the core's root exports.
fn exports() -> BTreeMap<String, String> {
    let root = fs::read_to_string(source("markersift-core").join("lib.rs")).unwrap();
    let paths = root.split(';').filter_map(|item| item.split_once(" use ")?.1.split_once("::"));
    let names = paths.flat_map(|(module, names)| {
        names
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .map(move |name| (name.to_owned(), module.to_owned()))
    });
    names.collect()
}

/// The core's modules that `code` uses.
fn modules_used(code: TokenStream, root: &str, depth: usize) -> BTreeSet<String> {
    let (mut names, exports) = (BTreeSet::new(), exports());
    reached(code, root, depth, &mut names);
    names.remove("VERSION");
    names.into_iter().map(|name| exports.get(&name).cloned().unwrap_or(name)).collect()
}

/// What the core's file at `path` uses that does not stand at or below its own module.
fn against_the_order(path: &Path, code: TokenStream) -> Vec<String> {
    let (order, parts) = (order(), path.with_extension(""));
    let own = order
        .iter()
        .position(|module| parts.starts_with(module))
        .expect("the page lists every module");
    let depth = parts.iter().filter(|part| *part != "mod").count();
    modules_used(code, "crate", depth)
        .into_iter()
        .filter(|module| !order[..=own].contains(module))
        .collect()
}

#[test]
fn imports_run_one_way() {
    for (path, code) in
        files(&source("markersift-core")).into_iter().filter(|(path, _)| path != "lib.rs")
    {
        assert_eq!(against_the_order(&path, code), [""; 0], "{}", path.display());
    }
}

#[test]
fn every_way_to_import_upwards_is_caught() {
    for (path, code, caught) in [
        ("learn/knn.rs", "use crate::select::Selection;", "select"),
        ("learn/knn.rs", "use crate::{Result, tune::{Rule}};", "tune"),
        ("learn/knn.rs", "fn f() { g(crate::Plan::new) }", "run"),
        ("learn/knn.rs", "use super::super::settings;", "settings"),
        ("learn/mod.rs", "mod tests { use super::*; use super::super::audit; }", "audit"),
        ("learn/mod.rs", "use crate::*;", "*"),
    ] {
        assert_eq!(against_the_order(Path::new(path), code.parse().unwrap()), [caught], "{code}");
    }
}

#[test]
fn the_page_lists_no_module_that_is_gone() {
    let files = files(&source("markersift-core"));
    for module in order() {
        assert!(files.keys().any(|path| path.with_extension("").starts_with(&module)), "{module}");
    }
}

/// So no default of a later release can reach the report of an earlier run.
#[test]
fn the_report_knows_the_record_and_no_method() {
    for (path, code) in files(&source("markersift-report")) {
        for module in modules_used(code, "markersift_core", usize::MAX) {
            assert!(
                ["data", "message", "predict", "schema"].contains(&&*module),
                "{}: {module}",
                path.display()
            );
        }
    }
}

#[test]
fn a_name_stands_for_one_type() {
    let mut seen = BTreeMap::new();
    for (path, code) in files(&source("markersift-core")) {
        let words: Vec<String> = code.into_iter().map(|token| token.to_string()).collect();
        for pair in words.windows(2).filter(|pair| ["struct", "enum", "trait"].contains(&&*pair[0]))
        {
            assert_eq!(
                seen.insert(pair[1].clone(), path.clone()),
                None,
                "{} in {}",
                pair[1],
                path.display()
            );
        }
    }
}
