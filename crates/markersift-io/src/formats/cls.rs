//! GenePattern's CLS: the numbers of samples and classes, the classes' names, then a label a sample.

use std::collections::HashMap;

use crate::error::{Result, refuse};
use crate::lines::Lines;

pub(super) fn matches(head: &[&[u8]]) -> bool {
    let [sizes, names, ..] = head else { return false };
    let is_size = |byte: &u8| byte.is_ascii_digit() || byte.is_ascii_whitespace();
    sizes.starts_with(b"#numeric") || sizes.iter().all(is_size) && names.starts_with(b"#")
}

pub(super) fn read(mut lines: Lines) -> Result<Vec<String>> {
    let sizes = lines.next_text()?.unwrap_or_default();
    let mut sizes = sizes.split_whitespace().map(str::parse::<usize>);
    let (Some(Ok(n_samples)), Some(Ok(n_classes))) = (sizes.next(), sizes.next()) else {
        refuse!("this CLS file is continuous or lacks its sizes; this tool needs one of classes");
    };
    let names = lines.next_text()?.unwrap_or_default();
    let names: Vec<&str> = names.trim_start_matches('#').split_whitespace().collect();
    let mut labels = Vec::new();
    while labels.len() <= n_samples
        && let Some(line) = lines.next_text()?
    {
        labels.extend(line.split_whitespace().map(str::to_owned));
    }
    if (labels.len(), names.len()) != (n_samples, n_classes) {
        refuse!(
            "line 1 promises {n_samples} labels of {n_classes} classes, but there are {} labels and \
             {} class names; the file is cut short, or line 1 needs correcting",
            labels.len(),
            names.len()
        );
    }

    // A label is a class's name, or its number from 0, or else a code whose first use gives its turn.
    let mut name_of: HashMap<String, &str> =
        names.iter().map(|&name| (name.to_owned(), name)).collect();
    let covers =
        |name_of: &HashMap<String, &str>| labels.iter().all(|label| name_of.contains_key(label));
    if !covers(&name_of) {
        name_of =
            names.iter().enumerate().map(|(number, &name)| (number.to_string(), name)).collect();
    }
    if !covers(&name_of) {
        name_of.clear();
        for label in &labels {
            if !name_of.contains_key(label) {
                let Some(name) = names.get(name_of.len()) else {
                    refuse!("the label \"{label}\" is not among the {n_classes} classes of line 2");
                };
                name_of.insert(label.clone(), name);
            }
        }
    }
    Ok(labels.iter().map(|label| name_of[label].to_owned()).collect())
}
