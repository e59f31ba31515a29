//! From the cells of a label column to classes.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use crate::data::{Annotation, is_missing, level_key, level_number, list_some};
use crate::message;
use crate::message::{Note, option};
use crate::schema::LabelOptions;
use crate::vocabulary::{Claim, claim, is_placeholder, is_quality_control};
use crate::{Error, Result, did_you_mean};

/// The most classes that a label may have.
pub const MAX_CLASSES: usize = 255;

/// The class of each sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// The classes: numbers by value, then words without regard to case.
    pub names: Vec<String>,
    /// Each sample's index in `names`, or `None` when it is left out.
    pub of_sample: Vec<Option<u8>>,
    /// With two classes, the positive one. Unless named, it is the one that is not a control,
    /// else the larger number, else the rarer, else the last.
    pub positive: Option<u8>,
    /// Whether that is only a guess, since neither the user nor the classes' names said it.
    pub is_positive_guessed: bool,
}

struct Level {
    name: String,
    samples: Vec<usize>,
}

/// Classes by their [`level_key`].
type ByKey = BTreeMap<String, Level>;

impl Labels {
    /// Finds the classes of `column`, and adds to `notes` what was joined or left out.
    pub fn new(column: &Annotation, options: &LabelOptions, notes: &mut Vec<Note>) -> Result<Self> {
        let (mut classes, options) = (gather(column, notes), &split_lists(options, column));
        for rule in &options.merge {
            merge(&mut classes, rule)?;
        }
        match &options.classes[..] {
            [] => leave_out_unreal(&mut classes, options, notes)?,
            [all] if all == "all" && !classes.contains_key(all) => {}
            named => keep(&mut classes, named, notes)?,
        }
        let positive = options.positive.as_ref().map(|name| find(&classes, name, "positive"));
        let positive = positive.transpose()?;

        let mut classes: Vec<Level> = classes.into_values().collect();
        let value = |class: &Level| level_number(&class.name).unwrap_or(f64::INFINITY);
        classes.sort_by(|a, b| value(a).total_cmp(&value(b)));
        check(&column.name, &classes)?;

        let is_positive_guessed = matches!((&classes[..], &positive), ([first, second], None) if !names_tell(first, second));
        let positive = match (&classes[..], positive) {
            ([first, _], Some(key)) => Some(u8::from(level_key(&first.name) != key)),
            ([first, second], None) => Some(default_positive(first, second)),
            (_, None) => None,
            (_, Some(_)) => {
                let problem = message![
                    format!(
                        "it applies to two classes, and there are {}; choose two with ",
                        classes.len()
                    ),
                    option("classes"),
                    " or ",
                    option("merge")
                ];
                return Err(Error::setting("positive", problem));
            }
        };
        let mut of_sample = vec![None; column.values.len()];
        for (index, class) in classes.iter().enumerate() {
            class.samples.iter().for_each(|&sample| of_sample[sample] = Some(index as u8));
        }
        Ok(Self {
            names: classes.into_iter().map(|class| class.name).collect(),
            of_sample,
            positive,
            is_positive_guessed,
        })
    }

    /// The number of samples in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.of_sample.iter().flatten().for_each(|&class| counts[class as usize] += 1);
        counts
    }
}

/// `--classes a,b` is a list, unless a class has that very name.
fn split_lists(options: &LabelOptions, label: &Annotation) -> LabelOptions {
    let is_class = |text: &str| label.values.iter().any(|cell| level_key(cell) == level_key(text));
    let lists = options
        .classes
        .iter()
        .map(|text| if is_class(text) { vec![text.as_str()] } else { text.split(',').collect() });
    LabelOptions { classes: lists.flatten().map(str::to_owned).collect(), ..options.clone() }
}

fn gather(column: &Annotation, notes: &mut Vec<Note>) -> ByKey {
    let mut spellings: BTreeMap<String, BTreeMap<&str, Vec<usize>>> = BTreeMap::new();
    let mut n_missing = 0;
    for (sample, cell) in column.values.iter().enumerate() {
        if is_missing(cell) {
            n_missing += 1;
        } else {
            spellings
                .entry(level_key(cell))
                .or_default()
                .entry(cell.trim())
                .or_default()
                .push(sample);
        }
    }
    if n_missing > 0 {
        notes.push(Note::warning(format!(
            "Left out for having no \"{}\": {n_missing} of {} samples.",
            column.name,
            column.values.len()
        )));
    }
    let mut classes = ByKey::new();
    for (key, forms) in spellings {
        let commonest = forms.iter().max_by_key(|(_, samples)| samples.len());
        let name =
            commonest.filter(|_| level_number(&key).is_none()).map_or(&*key, |(form, _)| form);
        let name: String = name.nfc().collect();
        if forms.len() > 1 {
            let forms = list_some(forms.keys());
            notes.push(Note::warning(format!(
                "The labels {forms} are read as one class, \"{name}\"."
            )));
        }
        classes.insert(key, Level { name, samples: forms.into_values().flatten().collect() });
    }
    classes
}

/// The key of the class that the user calls `name`.
fn find(classes: &ByKey, name: &str, option: &str) -> Result<String> {
    let key = level_key(name);
    if classes.contains_key(&key) {
        return Ok(key);
    }
    let names = || classes.values().map(|class| class.name.as_str());
    let (hint, all) = (did_you_mean(name, names()), list_some(names()));
    Err(Error::setting(
        option,
        format!("there is no class \"{name}\"{hint}; the classes are {all}"),
    ))
}

fn merge(classes: &mut ByKey, rule: &str) -> Result<()> {
    let Some((name, mut parts)) = rule.split_once('=').filter(|(name, _)| !is_missing(name)) else {
        return Err(Error::setting("merge", format!("write \"{rule}\" as NEW=A+B")));
    };
    let mut samples = Vec::new();
    loop {
        // Names such as "ER+" hold a plus themselves, so the longest name that exists is taken.
        let ends = || parts.match_indices('+').map(|(end, _)| end).chain([parts.len()]);
        let known = ends().rfind(|&end| classes.contains_key(&level_key(&parts[..end])));
        let end = known.or(ends().next()).unwrap_or_default();
        let key = find(classes, &parts[..end], "merge")?;
        samples.extend(classes.remove(&key).into_iter().flat_map(|class| class.samples));
        match parts.get(end + 1..) {
            Some(rest) => parts = rest,
            None => break,
        }
    }
    let new = Level { name: name.trim().to_owned(), samples: Vec::new() };
    classes.entry(level_key(name)).or_insert(new).samples.extend(samples);
    Ok(())
}

fn keep(classes: &mut ByKey, names: &[String], notes: &mut Vec<Note>) -> Result<()> {
    let kept =
        names.iter().map(|name| find(classes, name, "classes")).collect::<Result<Vec<_>>>()?;
    let others = classes.iter().filter(|(key, _)| !kept.contains(key)).map(|(_, class)| class);
    let n_left_out: usize = others.clone().map(|class| class.samples.len()).sum();
    if n_left_out > 0 {
        let others = list_some(others.map(|class| &class.name));
        notes.push(Note::info(format!(
            "Left out as asked: {others} ({n_left_out} of the samples)."
        )));
    }
    classes.retain(|key, _| kept.contains(key));
    Ok(())
}

/// Leaves out placeholders and quality controls, unless the user has made them a class.
fn leave_out_unreal(
    classes: &mut ByKey,
    options: &LabelOptions,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let merged = options.merge.iter().filter_map(|rule| Some(rule.split_once('=')?.0));
    let named: Vec<String> = merged.chain(options.positive.as_deref()).map(level_key).collect();
    let tests = [
        ("placeholders", is_placeholder as fn(&str) -> bool),
        ("quality controls", is_quality_control),
    ];
    for (what, test) in tests {
        let is_unreal = |key: &String, class: &Level| test(&class.name) && !named.contains(key);
        let unreal: Vec<&Level> = classes
            .iter()
            .filter(|(key, class)| is_unreal(key, class))
            .map(|(_, class)| class)
            .collect();
        if unreal.is_empty() {
            continue;
        }
        let (names, count) = (
            list_some(unreal.iter().map(|class| &class.name)),
            unreal.iter().map(|class| class.samples.len()).sum::<usize>(),
        );
        if classes.len() - unreal.len() < 2 {
            return Err(Error::Data(message![
                "the labels {names} look like {what}, and fewer than two classes are left; to keep them, name the classes with ",
                option("classes")
            ]));
        }
        notes.push(Note::Change(message![
            "Left out as {what}: {names} ({count} of the samples). ",
            option("classes"),
            " can name them as classes."
        ]));
        classes.retain(|key, class| !is_unreal(key, class));
    }
    Ok(())
}

fn check(label: &str, classes: &[Level]) -> Result<()> {
    let (n_classes, names) = (classes.len(), list_some(classes.iter().map(|class| &class.name)));
    let problem = if is_continuous(classes) {
        message!(
            "looks continuous, with {n_classes} different numbers ({names}). To predict the number, name the column with ",
            option("outcome"),
            "; for a time to an event, with ",
            option("time"),
            " and ",
            option("event")
        )
    } else {
        match n_classes {
            0 => "is empty for every sample".into(),
            1 => message!("has one class, {names}; at least two are needed"),
            2..=MAX_CLASSES => return Ok(()),
            _ => message!(
                "has {n_classes} classes ({names}), and the limit is {MAX_CLASSES}; \
                 is it a column of ids? If not, use ",
                option("classes"),
                " or ",
                option("merge")
            ),
        }
    };
    Err(Error::Data(message!["the label \"{label}\" ", problem]))
}

/// Numbers that code classes or doses are few, and each is shared by several samples.
fn is_continuous(classes: &[Level]) -> bool {
    let numbers = classes.iter().map(|class| level_number(&class.name.replacen(',', ".", 1)));
    let Some(numbers) = numbers.collect::<Option<Vec<f64>>>() else { return false };
    let n_samples: usize = classes.iter().map(|class| class.samples.len()).sum();
    let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
    match numbers.len() {
        0..=3 => false,
        n_values @ 4..=15 => n_samples < 2 * n_values,
        n_values => has_fractions || n_samples < 5 * n_values,
    }
}

fn default_positive(first: &Level, second: &Level) -> u8 {
    let standing = |class: &Level| {
        (claim(&class.name), level_number(&class.name), std::cmp::Reverse(class.samples.len()))
    };
    u8::from(standing(second) >= standing(first))
}

/// Whether the names of two classes leave no doubt of the positive one.
fn names_tell(first: &Level, second: &Level) -> bool {
    let claims = [first, second].map(|class| claim(&class.name));
    let are_numbers = [first, second].iter().all(|class| level_number(&class.name).is_some());
    are_numbers
        || claims[0] != claims[1]
            && claims.iter().any(|&claim| claim <= Claim::Control || claim == Claim::Case)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &str, options: &LabelOptions) -> Result<(Labels, Vec<Note>)> {
        let column =
            Annotation { name: "y".into(), values: cells.split(',').map(Into::into).collect() };
        let mut notes = Vec::new();
        Ok((Labels::new(&column, options, &mut notes)?, notes))
    }

    fn plain(cells: &str) -> Labels {
        read(cells, &LabelOptions::default()).unwrap().0
    }

    #[test]
    fn spellings_are_one_class_and_missing_labels_are_counted() {
        let (labels, notes) =
            read("Tumour, tumour ,NA,normal,Tumour,", &Default::default()).unwrap();
        assert_eq!(labels.names, ["normal", "Tumour"]);
        assert_eq!(labels.of_sample, [Some(1), Some(1), None, Some(0), Some(1), None]);
        assert!(matches!(&notes[..], [Note::Warning(missing), Note::Warning(joined)]
            if missing.to_string().contains("2 of 6") && joined.to_string().contains("\"tumour\"")));
        assert_eq!(plain("10,2.0,2,1e1,-0,0").names, ["0", "2", "10"]);
        assert_eq!(plain("contro\u{302}le,contrôle,x").names, ["contrôle", "x"]);
        assert_ne!(level_key("12345678901234567"), level_key("12345678901234568"));
    }

    #[test]
    fn the_positive_class_does_not_depend_on_order() {
        for (cells, expected) in [
            ("1,1,0", "1"),
            ("case,case,Control", "case"),
            ("b,b,a", "a"),
            ("a,b", "b"),
            ("Primary Tumor,Primary Tumor,Solid Tissue Normal", "Primary Tumor"),
            ("CRC,CRC,CTR", "CRC"),
            ("GC,GC,HE", "GC"),
            ("ER+,ER+,ER-", "ER+"),
            ("IBD,IBD,nonIBD", "IBD"),
        ] {
            let reversed = cells.rsplit(',').collect::<Vec<_>>().join(",");
            for labels in [plain(cells), plain(&reversed)] {
                assert_eq!(labels.names[labels.positive.unwrap() as usize], expected);
            }
        }
        assert_eq!(plain("a,b,c").positive, None);
    }

    #[test]
    fn classes_are_merged_then_kept() {
        let options = LabelOptions {
            merge: vec!["luminal=ER++pr+".into()],
            classes: vec!["luminal".into(), "basal".into()],
            positive: Some("Luminal".into()),
            ..LabelOptions::default()
        };
        let (labels, _) = read("ER+,PR+,basal,QC", &options).unwrap();
        assert_eq!(labels.names, ["basal", "luminal"]);
        assert_eq!(labels.of_sample, [Some(1), Some(1), Some(0), None]);
        assert_eq!(labels.positive, Some(1));
        let error = read("ER+,PR+,basel", &options).unwrap_err().to_string();
        assert!(error.starts_with("--classes") && error.contains("mean \"basel\""), "{error}");
    }

    #[test]
    fn what_is_not_a_set_of_classes_is_refused() {
        let ids = (0..300).map(|id| format!("s{id}")).collect::<Vec<_>>().join(",");
        for (cells, cause) in [
            ("0.1,2.5,3.1,7,8", "continuous"),
            ("a,A", "one class"),
            (",NA", "empty"),
            (&ids, "255"),
        ] {
            let error = read(cells, &Default::default()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(plain("0,0,0.5,0.5,1,1,2.5,2.5").names.len(), 4);
    }
}
