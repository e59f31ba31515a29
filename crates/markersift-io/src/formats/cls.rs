//! GenePattern's CLS: the numbers of samples and classes, the classes' names, then a label a sample.

use std::collections::HashMap;

use markersift_core::vocabulary::tables::same_name;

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

    labels_by_name(&labels, &names)
}

/// A label is a class's name, or a code. GSEA gives codes the names in the order of their first use, and GenePattern in
/// that of their numbers. A wrong guess would swap the classes.
fn labels_by_name(labels: &[String], names: &[&str]) -> Result<Vec<String>> {
    let named = |label: &String| {
        let exact = names.iter().find(|&name| name == label);
        exact
            .or_else(|| names.iter().find(|name| same_name(name, label)))
            .map(|&name| name.to_owned())
    };
    if let Some(classes) = labels.iter().map(named).collect() {
        return Ok(classes);
    }
    let mut turns: HashMap<&String, usize> = HashMap::new();
    let numbers: Option<Vec<usize>> = labels.iter().map(|label| label.parse().ok()).collect();
    let first_number =
        numbers.as_ref().map(|all| usize::from(all.iter().any(|&number| number >= names.len())));
    let name = |(place, label): (usize, _)| {
        let next = turns.len();
        let Some(&name) = names.get(*turns.entry(label).or_insert(next)) else {
            refuse!("the label \"{label}\" is not among the {} classes of line 2", names.len());
        };
        let number = numbers
            .as_ref()
            .zip(first_number)
            .and_then(|(all, first)| usize::checked_sub(all[place], first));
        if let Some(other) =
            number.and_then(|number| names.get(number)).filter(|&&other| other != name)
        {
            refuse!(
                "the label {label} is \"{name}\" to GSEA, which names classes by their first use, and \"{other}\" to \
                 GenePattern, which names them by number; write the classes' names in the place of the numbers"
            );
        }
        Ok(name.to_owned())
    };
    labels.iter().enumerate().map(name).collect()
}
